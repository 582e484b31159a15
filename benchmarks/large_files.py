"""The peak memory of a crawl that fetches large attachments: its own, and with the processes that read them.

    python -m benchmarks.large_files [COUNT [MEGABYTES]]

A column has a notice for each file. The files are by turns a PDF, a zip, a text and bytes of no known kind.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from io import BytesIO

import psutil

from tests.support.attachments import pdf
from tests.support.columns import Column
from tests.support.crawling import NO_DELAY_OPTIONS, Crawls
from tests.support.site import Reply, Site

KINDS = ("pdf", "zip", "txt", "rar")


def large_file(number: int, size: int) -> Reply:
    kind, filler = KINDS[number % len(KINDS)], random.Random(number).randbytes(size)
    if kind == "pdf":
        body = pdf([f"第{number}号附件"]).replace(
            b"trailer", b"99 0 obj\n<</Length %d>>stream\n%s\nendstream\nendobj\ntrailer" % (size, filler)
        )
    elif kind == "zip":
        with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
            archive.writestr("说明.txt", "图纸见附件。")
            archive.writestr("图纸.dwg", filler)
        body = buffer.getvalue()
    else:
        body = f"第{number:02}号附件的一行文字。\n".encode() * (size // 33) if kind == "txt" else filler
    return Reply(body, headers={"Content-Type": "application/octet-stream"})


def main(count: int = 24, megabytes: int = 60) -> None:
    site = Site()
    column = Column(site).add(*range(1, count + 1))
    for number in column.notices:
        path = f"/files/{number}.{KINDS[number % len(KINDS)]}"
        column.notices[number] += f'<p><a href="{path}">申报材料</a></p>'
        site[path] = lambda _, number=number: large_file(number, megabytes * 10**6)
    with tempfile.TemporaryDirectory() as folder:
        crawls, own, together = Crawls(f"sqlite:///{folder}/large.db"), 0, 0
        # Started from nothing: one that is forked as the tests do would count their imports.
        words = ["collect", "-a", f"seeds={column.url}", "-a", f"db={crawls.db}", *NO_DELAY_OPTIONS]
        process = subprocess.Popen([sys.executable, "-m", "webclassify", "crawl", *words], stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                crawl = psutil.Process(process.pid)
                readers = [child for child in crawl.children(recursive=True) if child.cmdline() != crawl.cmdline()]
                sizes = [each.memory_info().rss for each in [crawl, *readers]]
                own, together = max(own, sizes[0]), max(together, sum(sizes))
            time.sleep(0.02)
        [(whole,)] = crawls.rows(f"SELECT count(*) FROM attachments WHERE size > {0.99e6 * megabytes}")
    print(json.dumps({"files_kept_whole": whole, "crawl_mb": own // 10**6, "with_readers_mb": together // 10**6}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
