"""Time and memory of each export, and of ``import``, at ten times the pages.

    python benchmarks/exports.py 5000

The pages are those of scale.py's generated site. They get into the database by ``webclassify import``.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measuring import measure
from scale import EndlessSite

from webclassify.files.warc import Capture, write_warc

EXPORTS = {
    "parquet": ["a.parquet"],
    "jsonl.gz": ["a.jsonl.gz"],
    "warc.gz": ["a.warc.gz"],
    "markdown": ["markdown", "--markdown"],
}


def costs_at(pages: int) -> dict[str, dict[str, float]]:
    site, program = EndlessSite(), [sys.executable, "-m", "webclassify"]
    with tempfile.TemporaryDirectory() as folder:
        archive, db = Path(folder, "in.warc.gz"), ["--db", f"sqlite:///{folder}/a.db"]
        site.port = 80
        write_warc(archive, (Capture(site.url(n), None, "text/html", site.page(n)) for n in range(pages)))
        costs = {"import": measure([*program, "import", archive, *db])}
        for name, (file, *options) in EXPORTS.items():
            costs[name] = measure([*program, "export", Path(folder, file), *options, *db])
        return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=int)
    pages = parser.parse_args().pages
    few, many = costs_at(pages), costs_at(10 * pages)
    for name in few:
        units = ("seconds", "cpu_seconds", "peak_mib")
        row = {
            unit: [few[name][unit], many[name][unit], round(many[name][unit] / few[name][unit], 2)] for unit in units
        }
        print(json.dumps({"command": name} | row))


if __name__ == "__main__":
    main()
