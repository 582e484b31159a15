"""A server that others can reach. The private network is a site of the test's own, on loopback."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.support.columns import Column, title
from tests.support.crawling import NO_DELAY, TIME_LIMIT
from webclassify import settings
from webclassify.actions.running import digests, jobs, tasks
from webclassify.actions.running.delivery import posting, sending
from webclassify.crawling import confinement
from webclassify.entities import Digest, Task
from webclassify.errors import UserError
from webclassify.schedules import Schedule
from webclassify.store.database import Database
from webclassify.web.server import create_server

REFUSED = "private address"


class Visitor:
    def __init__(self, home, database):
        self.database, self._home, self._browser = database, home, build_opener(HTTPCookieProcessor)
        self._browser.addheaders = [("Accept-Language", "en")]
        self._token = re.search(r'name="csrf" value="([^"]+)"', self._open("sign-in"))[1]
        self.post("sign-in", password="口令")

    def post(self, path, **form):
        return self._open(path, urlencode({"csrf": self._token, **form}).encode())

    def last_job(self):
        return jobs.wait_for_job(self.database, jobs.list_jobs(self.database)[0].id)

    def _open(self, path, data=None):
        try:
            reply = self._browser.open(self._home + path, data, TIME_LIMIT)
        except HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.read().decode()


@pytest.fixture
def serve(sqlite_url):
    def start(**variables):
        command = [sys.executable, "-m", "webclassify", "serve", "--db", sqlite_url, "--port", "0", "--no-scheduler"]
        environment = os.environ | {"WEBCLASSIFY_PASSWORD": "口令", **variables}
        server = subprocess.Popen([*command, "--host-name", "crawl.example"], env=environment, stderr=subprocess.PIPE)
        running.enter_context(server)
        running.callback(server.terminate)
        return Visitor(re.search(r"http://\S+/", server.stderr.readline().decode())[0], database)

    with Database.open(sqlite_url) as database, ExitStack() as running:
        yield start


def test_visitor_reaches_no_private_address_by_preview_crawl_or_webhook(serve, site):
    visitor = serve()

    assert "private network" in visitor.post("watch/new", url=site.url())
    assert "private network" in visitor.post("watch/digests/", name="d", target=site.url("/hook"))
    for section in ("find/", "learn/"):
        visitor.post(section, seeds=site.url(), max_pages=5)
        assert REFUSED in visitor.last_job().problem
    # The operator's own process trusts seeds, but not those of a visitor's job.
    jobs.resume_job(visitor.database, visitor.last_job().id)
    assert REFUSED in visitor.last_job().problem
    assert site.hits == []


@pytest.mark.parametrize("opened", [{"WEBCLASSIFY_TRUST_SEEDS": "1"}, {"WEBCLASSIFY_ALLOWED_NETWORKS": "127.0.0.1"}])
def test_operator_can_open_the_network(serve, site, opened):
    column, site["/hook"], visitor = Column(site).add(*range(1, 6)), "ok", serve(**opened)

    assert title(3) in visitor.post("watch/new", url=column.url)
    visitor.post("watch/digests/", name="d", target=site.url("/hook"))
    assert "was delivered" in visitor.post("watch/digests/1/test")
    visitor.post("find/", seeds=site.url("/a/1.html"), max_pages=1)
    assert visitor.last_job().state == "finished"


def test_operators_task_is_open_on_a_shared_server_only_by_its_own_setting(serve, site):
    column, visitor = Column(site).add(1, 2), serve()
    for name, url, own in (("plain", site.url("/plain"), {}), ("opened", column.url, {"WEBCLASSIFY_TRUST_SEEDS": 1})):
        tasks.create_task(visitor.database, Task(name, Schedule.parse(), (url,), settings=NO_DELAY | own))

    visitor.post("watch/columns/1/run")
    assert (REFUSED in visitor.last_job().problem, site.hits) == (True, [])
    visitor.post("watch/columns/2/run")
    assert visitor.last_job().state == "finished"
    assert "no column can join it" in visitor.post("watch/columns/1/edit", name="甲", schedule="task-2")
    assert tasks.get_task(visitor.database, "opened").sources == (column.url,)


@pytest.mark.parametrize("exists", [False, True], ids=["new task", "operator's task"])
def test_imported_column_stays_closed_whoever_runs_its_task_later(client, site, monkeypatch, tmp_path, exists):
    if exists:
        tasks.create_task(client.database, Task("t", Schedule.parse()))
    (tmp_path / "t.csv").write_text(f"url\n{site.url()}\n")
    with monkeypatch.context() as shared, (tmp_path / "t.csv").open("rb") as sheet:
        shared.setenv("WEBCLASSIFY_TRUST_SEEDS", "0")
        client.post("/watch/import", data={"file": (sheet, "t.csv"), "schedule": "manual"})
    jobs.wait_for_job(client.database, 1)

    job = jobs.wait_for_job(client.database, tasks.run_task(client.database, "t").id)

    assert (REFUSED in job.problem, site.hits) == (True, [])


def test_visitors_webhook_is_checked_at_each_delivery_whoever_makes_it(client, site, monkeypatch):
    with monkeypatch.context() as shared:
        shared.setenv("WEBCLASSIFY_TRUST_SEEDS", "0")
        shared.setattr(settings, "WEBCLASSIFY_ALLOWED_NETWORKS", ["127.0.0.1"])
        client.post("/watch/digests/", data={"name": "d", "target": site.url("/hook")})
    digests.edit_digest(client.database, "d", lambda digest: digest)

    with pytest.raises(UserError, match=REFUSED):
        sending.send_trial(client.database, "d")
    assert site.hits == []


def test_webhook_whose_name_turns_private_after_its_look_up_gets_nothing(client, site, monkeypatch):
    async def unknown(_):
        return []

    monkeypatch.setenv("WEBCLASSIFY_TRUST_SEEDS", "0")
    monkeypatch.setattr(posting, "addresses_of", unknown)
    digests.create_digest(client.database, Digest("d", site.url("/hook")))

    with pytest.raises(UserError, match=REFUSED):
        sending.send_trial(client.database, "d")
    assert site.hits == []


def test_node_is_told_that_private_networks_are_closed(client, site, monkeypatch):
    site["/schedule.json"] = '{"status": "ok", "jobid": "1"}'
    monkeypatch.setenv("WEBCLASSIFY_NODES", site.origin)
    monkeypatch.setenv("WEBCLASSIFY_TRUST_SEEDS", "0")

    client.post("/find/", data={"seeds": site.url(), "max_pages": "5", "node": "1"})

    assert b"setting=WEBCLASSIFY_TRUST_SEEDS%3D0" in site.hits[0].body


@pytest.mark.parametrize(("host", "closed"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_only_a_server_off_loopback_is_closed(client, monkeypatch, host, closed):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(settings, "WEBCLASSIFY_TRUST_SEEDS", True)

    create_server(client.database, host, 0, "口令", ()).close()

    assert (confinement.is_closed(), not settings.WEBCLASSIFY_TRUST_SEEDS) == (closed, closed)
