"""Cost per page and peak memory as a crawl grows, on a generated site whose frontier reaches a million links.

    python benchmarks/scale.py 10000 100000

Each article is 300 words drawn from jieba's dictionary, and links to 11 pages that no other links to.
"""

import argparse
import asyncio
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing

from webclassify.text.lexicon import jieba_table

HOSTS, NEW_LINKS, VOCABULARY = 32, 11, 30_000


class EndlessSite:
    def __init__(self) -> None:
        common = sorted(jieba_table("analyse/idf.txt"), key=lambda entry: float(entry[1]))[:VOCABULARY]
        self._words = [word for word, _ in common]
        self.port = 0
        self.first_request_at: float | None = None

    def url(self, number: int) -> str:
        return f"http://127.0.4.{number % HOSTS + 1}:{self.port}/news/{number}.html"

    def page(self, number: int) -> bytes:
        chance = random.Random(number)

        def words(count: int) -> str:
            return "".join(chance.choices(self._words, k=count))

        text = "".join(f"<p>{words(15)}，{words(15)}。</p>" for _ in range(10))
        children = range(NEW_LINKS * number + 1, NEW_LINKS * (number + 1) + 1)
        links = "".join(f'<li><a href="{self.url(child)}">{words(6)}</a></li>' for child in children)
        title = words(7)
        return f"<title>{title}</title><h1>{title}</h1><div>{text}</div><h3>相关阅读</h3><ul>{links}</ul>".encode()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            while line := await reader.readline():
                await reader.readuntil(b"\r\n\r\n")
                self.first_request_at = self.first_request_at or time.monotonic()
                name = line.split()[1].removeprefix(b"/news/").removesuffix(b".html")
                body = self.page(int(name)) if name.isdigit() else b""
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(body) + body
                )

    def start(self) -> None:
        loop = asyncio.new_event_loop()
        for host in range(HOSTS):
            server = loop.run_until_complete(asyncio.start_server(self.serve, f"127.0.4.{host + 1}", self.port))
            self.port = server.sockets[0].getsockname()[1]
        threading.Thread(target=loop.run_forever, daemon=True).start()


def crawl(site: EndlessSite, pages: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "webclassify", "crawl", "topic", "-L", "WARNING"]
        for argument in (f"seeds={site.url(0)}", f"max_pages={pages}", "topic=体育", "keep=all"):
            command += ["-a", argument]
        command += ["-a", f"db=sqlite:///{folder}/scale.db", "-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
        started, site.first_request_at = time.monotonic(), None
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        if status or not site.first_request_at:
            sys.exit("The crawl failed.")
        with closing(sqlite3.connect(f"{folder}/scale.db")) as connection:
            rows, links = (
                connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ("documents", "frontier")
            )
        return {
            "pages": pages,
            "rows": rows,
            "links": links,
            "ms_per_page": round(1000 * (usage.ru_utime + usage.ru_stime) / pages, 2),
            "peak_mib": round(usage.ru_maxrss / 1024),
            "seconds_to_first_request": round(site.first_request_at - started, 2),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=int, nargs="+")
    site = EndlessSite()
    sizes = parser.parse_args().pages
    site.start()
    for pages in sizes:
        print(json.dumps(crawl(site, pages)), flush=True)


if __name__ == "__main__":
    main()
