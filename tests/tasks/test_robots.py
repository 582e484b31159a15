"""Each chat app's format and signature, against a mock that checks them as the app does."""

import re
from dataclasses import replace

import pytest

from tests.support.news import find
from tests.support.robots import ROBOTS, AnyQuery
from webclassify.actions.running import digests
from webclassify.actions.running.delivery import sending
from webclassify.actions.running.delivery.messages import WEBHOOKS
from webclassify.actions.running.delivery.report import DeliveryError
from webclassify.entities import Digest

SECRET = "SEC0a1b+/=密钥"


@pytest.fixture
def robot_for(db, site, monkeypatch):
    def set_up(form, name, given, **its_rules):
        monkeypatch.setattr(WEBHOOKS[form], "pause_seconds", 0)
        robot = ROBOTS[form](**its_rules)
        site.routes = AnyQuery({robot.path: robot})
        digests.create_digest(db, Digest(name, site.url(robot.path), form, given))
        return robot

    return set_up


@pytest.mark.parametrize(("form", "secret"), [("dingtalk", SECRET), ("feishu", SECRET), ("wecom", None)])
def test_robot_takes_every_part_of_a_long_digest_and_each_entry_once(db, robot_for, form, secret):
    robot = robot_for(form, "招标日报", secret, secret=secret, keyword="日报")
    find(db, *(f"第{n}号公告{'：关于开展验收工作的通知' * 8}" for n in range(60)))

    assert sending.send_digest(db, "招标日报") == 60
    assert len(robot.texts) > 1
    assert sorted(map(int, re.findall(r"第(\d+)号", "".join(robot.texts)))) == list(range(60))


@pytest.mark.parametrize(
    ("form", "wrong", "said"),
    [
        ("dingtalk", {"secret": "SECother"}, "sign not match"),
        ("dingtalk", {"secret": None}, "sign not match"),
        ("dingtalk", {"name": "招标"}, "keywords not in content"),
        ("feishu", {"secret": "other"}, "19021"),
        ("feishu", {"secret": None}, "19021"),
        ("feishu", {"name": "招标"}, "19024"),
    ],
)
def test_wrong_secret_or_keyword_is_told_and_the_entries_go_out_once_it_is_right(db, robot_for, form, wrong, said):
    right = {"name": "招标日报", "secret": SECRET}
    name, secret = (right | wrong).values()
    robot = robot_for(form, name, secret, secret=SECRET, keyword="日报")
    find(db, "第1号公告")

    with pytest.raises(DeliveryError, match=said):
        sending.send_digest(db, name)
    digests.edit_digest(db, name, lambda digest: replace(digest, **right))

    assert (sending.send_digest(db, "招标日报"), len(robot.texts)) == (1, 1)
