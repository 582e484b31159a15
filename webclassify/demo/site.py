"""The demo site's pages, and a loopback server for them."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

from webclassify.errors import UserError

_SITE_NAME = "示例新闻网"


@dataclass(frozen=True)
class Article:
    path: str
    channel: str
    date: str
    title: str
    paragraphs: tuple[str, ...]


def articles() -> list[Article]:
    found = []
    entries = files(__package__).joinpath("articles.txt").read_text(encoding="utf-8").strip().split("\n\n")
    for number, entry in enumerate(entries, 1):
        head, *paragraphs = entry.splitlines()
        channel, date, title = head.split(" | ")
        found.append(Article(f"/news/{number}.html", channel, date, title, tuple(paragraphs)))
    return found


def pages() -> dict[str, str]:
    """Path to HTML: a home page, a list for each channel, the articles, and a repost of one."""
    stories = articles()
    first = stories[0]
    stories.append(replace(first, path="/news/repost.html", title=f"转载：{first.title}", date=stories[-1].date))
    channels = list(dict.fromkeys(story.channel for story in stories))
    lists = {f"/channel{number}/": channel for number, channel in enumerate(channels, 1)}
    menu = " ".join(f'<a href="{path}">{name}</a>' for path, name in {"/": "首页", **lists}.items())

    def page(title: str, main: str) -> str:
        return (
            f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}_{_SITE_NAME}</title></head><body>'
            f"<nav>{menu}</nav><main>{main}</main><footer>{_SITE_NAME} 内容均为虚构</footer></body></html>"
        )

    in_channel = {name: [story for story in stories if story.channel == name] for name in channels}
    site = {"/": page("首页", "".join(_listing(name, in_channel[name][:3]) for name in channels))}
    site |= {path: page(name, _listing(name, in_channel[name])) for path, name in lists.items()}
    for story in stories:
        body = "".join(f"<p>{paragraph}</p>" for paragraph in story.paragraphs)
        main = f"<article><h1>{story.title}</h1><div>发布时间：{story.date}</div><div>{body}</div></article>"
        site[story.path] = page(story.title, main)
    return site


def _listing(heading: str, stories: Sequence[Article]) -> str:
    rows = "".join(f'<li><a href="{story.path}">{story.title}</a> {story.date}</li>' for story in stories)
    return f"<section><h2>{heading}</h2><ul>{rows}</ul></section>"


@contextmanager
def serving(port: int, other: Mapping[str, str] | None = None) -> Iterator[str]:
    """Serve the site, or ``other`` pages, on loopback, and yield the home page's URL."""
    site = other or pages()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if self.path in site else 404)
            body = site.get(self.path, "").encode()
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """The crawl's log tells enough."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise UserError(f"Cannot serve the demo on port {port}: {error.strerror}. Choose one with --port.") from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/"
    finally:
        server.shutdown()
        server.server_close()
