"""Recall of hubs and of topic pages on a saved site.

    python benchmarks/page_types.py SITE.tar.xz

The archive holds HTML files under their URL paths, and a gold.json whose "page_type" maps paths to "hub" or "topic".
"""

import argparse
import json
import tarfile
import time
from collections import Counter
from pathlib import Path

from webclassify.page import read_page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", type=Path)
    with tarfile.open(parser.parse_args().site) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    gold = json.loads(files["gold.json"])["page_type"]

    started = time.process_time()
    found = {path: read_page(files[path], f"http://site.example/{path}").page_type for path in gold}
    seconds = time.process_time() - started

    pages, right = Counter(gold.values()), Counter(kind for path, kind in gold.items() if found[path] == kind)
    recalls = {f"{kind}_recall": round(right[kind] / count, 4) for kind, count in pages.items()}
    print(json.dumps({"pages": pages, **recalls, "cpu_ms_per_page": round(1000 * seconds / len(gold), 1)}))


if __name__ == "__main__":
    main()
