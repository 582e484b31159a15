import re

import pytest

from webclassify.errors import UserError
from webclassify.web import safety
from webclassify.web.app import create_app
from webclassify.web.paths import local_path
from webclassify.web.server import create_server


def token_of(reply):
    return re.search(r'name="csrf" value="([^"]+)"', reply.text)[1]


@pytest.mark.parametrize(("host", "status"), [("localhost:1", 200), ("[::1]:1", 200), ("rebound.example", 400)])
def test_server_answers_only_to_its_own_names(client, host, status):
    assert client.get("/sign-in", headers={"Host": host}).status_code == status


def test_every_post_needs_the_token(client):
    stranger = client.application.test_client()
    rules = [rule for rule in client.application.url_map.iter_rules() if "POST" in rule.methods]

    replies = [stranger.post(re.sub(r"<[^>]+>", "1", rule.rule), headers={"Accept-Language": "en"}) for rule in rules]

    assert replies
    assert all(reply.status_code == 400 and "expired" in reply.text for reply in replies)


def test_password_opens_the_page_that_was_asked_for(client, monkeypatch):
    monkeypatch.setattr(safety, "SECONDS_PER_GUESS", 0)
    visitor = create_app(client.database, password="口令").test_client()
    sign_in = visitor.get("/results/?words=x").location
    token = token_of(visitor.get(sign_in))

    assert visitor.post(sign_in, data={"csrf": token, "password": "猜"}).status_code == 403
    assert visitor.get("/").location.startswith("/sign-in")
    assert visitor.post(sign_in, data={"csrf": token, "password": "口令"}).location == "/results/?words=x"
    assert visitor.get("/").location == "/find/"


@pytest.mark.parametrize(("host", "names"), [("0.0.0.0", ()), ("127.0.0.1", ("crawl.example",))])
def test_server_that_others_could_reach_does_not_start_without_a_password(client, host, names):
    with pytest.raises(UserError, match="WEBCLASSIFY_PASSWORD"):
        create_server(client.database, host, 0, None, names)


@pytest.mark.parametrize("wanted", ["//other.example", "/\\other.example", "https://other.example", "/\t/x", None])
def test_browser_is_never_sent_on_to_another_site(wanted):
    assert local_path(wanted) == "/"


def test_language_follows_the_browser_until_one_is_chosen(client):
    assert "There is no such page" in client.get("/absent").text
    client.get("/language/zh")
    assert "没有这个页面" in client.get("/absent").text
