from tests.support.county import collect_county
from tests.support.crawling import wait_until
from webclassify.actions.running.scheduling import Scheduler
from webclassify.web.app import create_app


def test_pages_changes_columns_and_runs(client, site):
    collect_county(client.database, site, is_second_day=False)
    found = client.get("/api/pages?words=彩超 OR 课桌椅&budget_over=50万&originals=true").json
    assert (found["total"], found["pages"][0]["facts"]["budget"]) == (1, 2_400_000)
    assert client.get("/api/page", query_string={"url": found["pages"][0]["url"]}).json["attachments"] == []

    seen, answer = [], {"cursor": 0, "has_more": True}
    while answer["has_more"]:
        answer = client.get(f"/api/changes?limit=4&cursor={answer['cursor']}").json
        seen += [change["id"] for change in answer["changes"]]
    assert seen == list(range(1, 10))
    assert [column["needs_attention"] for column in client.get("/api/columns").json["columns"]] == [False] * 3
    assert [(run["spider"], run["verdict"]) for run in client.get("/api/runs").json["runs"]] == [
        ("collect", "complete")
    ]
    assert "/api/pages" in client.get("/api/openapi.json").json["paths"]


def test_mistakes_are_json_errors(client):
    refused = {
        "pages?lable=a": 400,
        "pages?limit=999": 400,
        "pages?words=a&words=b": 400,
        "pages?since=x": 400,
        "page?url=http://a.example": 404,
        "page": 400,
        "x": 404,
    }
    replies = {path: client.get(f"/api/{path}") for path in refused}
    assert {path: reply.status_code for path, reply in replies.items() if reply.json["error"]} == refused
    assert client.delete("/api/runs").status_code == 405


def test_health_knows_whether_a_scheduler_lives(client):
    assert client.get("/health").json["scheduler_alive"] is False
    with Scheduler(client.database):
        wait_until(lambda: client.get("/health").json["ok"])


def test_token_opens_the_api_alone_and_guessing_is_slowed(client):
    client = create_app(client.database, password="pass", token="t0ken").test_client()

    def status(path, secret, address="127.0.0.1"):
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        return client.get(path, headers=headers, environ_base={"REMOTE_ADDR": address}).status_code

    assert [status("/api/runs", secret) for secret in (None, "t0ken", "pass")] == [401, 200, 200]
    assert (client.get("/health", auth=("any", "pass")).status_code, status("/results/", "t0ken")) == (200, 302)
    assert (status("/health", "wrong", "127.0.0.2"), status("/health", "t0ken")) == (401, 200)
