"""Mocks of the chat apps' group robots, which check a request by the rules of each app's public guide.

Each is a route of a test ``Site``. It answers as its app does, and keeps the texts that it took in ``texts``.
"""

import base64
import hashlib
import hmac
import json
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from tests.support.site import Reply

HOUR = 3600


@dataclass
class Robot:
    secret: str | None = None
    keyword: str = ""
    texts: list = field(default_factory=list)

    def __call__(self, hit):
        assert hit.headers["Content-Type"].startswith("application/json")
        code, words = self.answer(hit, json.loads(hit.body.decode("utf-8")))
        return Reply(json.dumps(dict(zip(self.fields, (code, words), strict=True))))

    def take(self, text):
        self.texts.append(text)
        return 0, "ok"


def signed(key, message):
    return base64.b64encode(hmac.new(key.encode(), message.encode(), hashlib.sha256).digest()).decode()


class DingTalk(Robot):
    """The query has the time in milliseconds, and the secret's signature of that time and the secret."""

    path, fields = "/robot/send?access_token=t0ken-of-the-robot", ("errcode", "errmsg")

    def answer(self, hit, body):
        query = dict(parse_qsl(urlsplit(hit.path).query))
        if self.secret:
            moment = query.get("timestamp", "0")
            is_timely = abs(int(moment) / 1000 - time.time()) < HOUR
            if not is_timely or query.get("sign") != signed(self.secret, f"{moment}\n{self.secret}"):
                return 310000, "sign not match"
        assert query["access_token"] and body["msgtype"] == "markdown" and body["markdown"]["title"]
        if self.keyword not in body["markdown"]["text"]:
            return 310000, "keywords not in content"
        return self.take(body["markdown"]["text"])


class WeCom(Robot):
    """It has no signature, and takes 4,096 bytes of markdown."""

    path, fields = "/cgi-bin/webhook/send?key=t0ken-of-the-robot", ("errcode", "errmsg")

    def answer(self, hit, body):
        assert hit.path == self.path and body["msgtype"] == "markdown"
        assert len(body["markdown"]["content"].encode()) <= 4096
        return self.take(body["markdown"]["content"])


class Feishu(Robot):
    """The body has the time in seconds, and a signature of nothing whose key is that time and the secret."""

    path, fields = "/open-apis/bot/v2/hook/t0ken-of-the-robot", ("code", "msg")

    def answer(self, hit, body):
        if self.secret:
            moment = body.get("timestamp", "0")
            if abs(int(moment) - time.time()) > HOUR or body.get("sign") != signed(f"{moment}\n{self.secret}", ""):
                return 19021, "sign match fail or timestamp is not within one hour from current time"
        assert len(hit.body) <= 20_000 and body["msg_type"] == "post"
        post = body["content"]["post"]["zh_cn"]
        nodes = [node for paragraph in post["content"] for node in paragraph]
        assert all(set(node) == {"text": {"tag", "text"}, "a": {"tag", "text", "href"}}[node["tag"]] for node in nodes)
        text = "\n".join([post["title"], *(node["text"] for node in nodes)])
        return self.take(text) if self.keyword in text else (19024, "Key Words Not Found")


ROBOTS = {"dingtalk": DingTalk, "wecom": WeCom, "feishu": Feishu}


class AnyQuery(dict):
    """As a ``Site``'s routes: a path is found whatever its query, which may hold a signature."""

    def get(self, path, default=None):
        return next((reply for known, reply in self.items() if urlsplit(known).path == urlsplit(path).path), default)
