"""``extract`` on a WARC of real pages, beside trafilatura on as many cores.

    python benchmarks/extract_warc.py PEER_PYTHON 10000 PAGES.tar.xz...

PEER_PYTHON is a Python that has trafilatura and warcio. The WARC is made of the archives' HTML files, drawn at random
and each once. A tenth of it is read too, to show that memory is flat. Start-up counts, and so does every process.
"""

import argparse
import json
import random
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import measure

from webclassify.files.warc import Capture, write_warc

PEER = """
import json, multiprocessing, sys
import trafilatura
from warcio.archiveiterator import ArchiveIterator

def pages():
    for record in ArchiveIterator(open(sys.argv[1], "rb")):
        if record.rec_type == "response":
            yield record.content_stream().read()

def read(data):
    page = trafilatura.bare_extraction(data, with_metadata=True)
    return json.dumps({"title": page.title, "text": page.text, "date": page.date} if page else {})

if __name__ == "__main__":
    with multiprocessing.Pool() as pool:
        for line in pool.imap(read, pages(), 20):
            print(line)
"""


def real_pages(archives: list[Path]) -> Iterator[Capture]:
    for number, path in enumerate(archives):
        with tarfile.open(path) as archive:
            for entry in archive:
                if entry.name.endswith((".html", ".htm")) and (file := archive.extractfile(entry)):
                    yield Capture(f"http://site{number}.example/{entry.name}", None, "text/html", file.read())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer")
    parser.add_argument("pages", type=int)
    parser.add_argument("archives", type=Path, nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        whole, tenth, peer = (Path(folder, name) for name in ("whole.warc.gz", "tenth.warc.gz", "peer.py"))
        pages = random.Random(0).sample(list(real_pages(options.archives)), options.pages)
        write_warc(whole, pages)
        write_warc(tenth, pages[: len(pages) // 10])
        print(json.dumps({"pages": len(pages), "mean_kib": sum(len(page.data) for page in pages) // len(pages) >> 10}))
        del pages
        peer.write_text(PEER)
        for archive in (tenth, whole):
            ours = measure([sys.executable, "-m", "webclassify", "extract", archive])
            print(json.dumps({"webclassify": ours}), flush=True)
            theirs = measure([options.peer, peer, archive])
            times = {unit: round(theirs[unit] / ours[unit], 1) for unit in ("seconds", "cpu_seconds")}
            print(json.dumps({"trafilatura": theirs, "times_as_fast": times}), flush=True)


if __name__ == "__main__":
    main()
