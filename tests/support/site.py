"""A web site on loopback that a test fills with pages, and that logs what it is asked for."""

import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from webclassify.demo.site import articles

STORIES = articles()


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Hit:
    path: str
    at: float
    headers: dict
    body: bytes = b""


class Site:
    """``site[path] =`` HTML, a ``Reply``, or a function from the ``Hit`` to either. Other paths answer 404."""

    def __init__(self, address="127.0.0.1"):
        self.routes = {}
        self.hits = []
        self._server = ThreadingHTTPServer((address, 0), self._handler())
        self._server.handle_error = lambda *_: None  # a crawler may hang up
        self.origin = f"http://{address}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __setitem__(self, path, reply):
        self.routes[path] = reply

    def url(self, path="/"):
        return self.origin + path

    @property
    def fetched(self):
        """The paths asked for, in order, without robots.txt."""
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def heard(self, secret):
        """The paths whose requests had it in their headers."""
        return {hit.path for hit in self.hits if secret in str(hit.headers)}

    def publish(self, stories, at="/"):
        """Add the stories, and a list of them."""
        for story in stories:
            self[story.path] = article(story)
        self[at] = hub({story.path: story.title for story in stories})

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _handler(self):
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                hit = Hit(self.path, time.monotonic(), dict(self.headers), sent)
                site.hits.append(hit)
                reply = site.routes.get(self.path, Reply(status=404))
                reply = reply(hit) if callable(reply) else reply
                reply = reply if isinstance(reply, Reply) else Reply(reply)
                body = reply.body.encode() if isinstance(reply.body, str) else reply.body
                time.sleep(reply.delay)
                self.send_response(reply.status)
                for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | reply.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        return Handler


def stories(*channels):
    return [story for story in STORIES if story.channel in channels]


def document(title, body, head=""):
    return f'<html><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>{body}</body></html>'


def listing(links):
    """``links`` maps each href to its anchor, or lists hrefs."""
    anchors = links if isinstance(links, dict) else dict.fromkeys(links, "一条等待打开的链接")
    return "<ul>" + "".join(f'<li><a href="{href}">{anchor}</a></li>' for href, anchor in anchors.items()) + "</ul>"


def hub(links):
    return document("列表", listing(links))


def article(story, after="", head=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in story.paragraphs)
    main = f"<article><h1>{story.title}</h1><div>发布时间：{story.date}</div><div>{body}</div></article>"
    return document(story.title, main + after, head)


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})
