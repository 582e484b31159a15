"""The form that starts a crawl, for Find and for Learn. It also edits one, and takes back one that could not begin."""

import os
from collections.abc import Mapping
from functools import cached_property, partial

from flask import abort, flash, redirect, request
from flask.typing import ResponseReturnValue

from webclassify.actions.results.deleting import carry_out, plan_deletion
from webclassify.actions.running import crawls
from webclassify.actions.running.jobs import arguments_class
from webclassify.actions.running.live import ROWS_SHOWN, Standing, failed_links, latest_standings, standing_of
from webclassify.actions.running.nodes import Node
from webclassify.crawling.arguments import page_count
from webclassify.crawling.host_secrets import HostSecrets
from webclassify.crawling.seeds import read_seeds
from webclassify.entities import Job, State
from webclassify.errors import UserError
from webclassify.web.language import _, explain, told
from webclassify.web.paging import paged
from webclassify.web.screens import database, error_beside, form_page
from webclassify.web.screens.crawls import job_path, known_crawls

CRAWLS_SHOWN = 30
_DAYS = ("since", "until")


class CrawlForm:
    """``errors`` are by field. ``earlier`` is the crawl that the form would go on with, when the user must choose."""

    def __init__(self, spider: str) -> None:
        self.spider, self.errors = spider, dict[str, str]()
        self.earlier: Standing | None = None
        if request.method == "GET" and self.edited and self.edited.state is State.FAILED:
            self._tell_failure(self.edited)

    @cached_property
    def edited(self) -> Standing | None:
        if not (crawl := known_crawls().get(request.args.get("edit", ""))):
            return None
        if crawl.spider != self.spider or crawl.task:
            abort(404)
        return standing_of(database(), crawl)

    @cached_property
    def filled(self) -> dict[str, str]:
        """What the fields hold before anything is typed."""
        if not (edited := self.edited):
            return {}
        node = next((number for number, url in _nodes().items() if edited.job and url == edited.job.node), "")
        arguments = arguments_class(self.spider).parse({"render": edited.crawl.arguments.get("render", "no")})
        own = {"title": edited.crawl.given_title or "", "node": node, "render": "yes" * arguments.render}
        return edited.crawl.arguments | own

    @property
    def nodes(self) -> list[tuple[str, str]]:
        """A form names a node by its number, so that it can neither show a password nor name another server."""
        return [("", _("This machine")), *((number, repr(Node(url))) for number, url in _nodes().items())]

    def respond(self, template: str, arguments: Mapping[str, str], **values: object) -> ResponseReturnValue:
        """Start the crawl, or show the form. ``arguments`` are the spider's own, each from the field of its name."""
        if request.method == "POST" and (job := self._submit(arguments)):
            return redirect(job_path(job))
        own = [crawl for crawl in known_crawls().values() if crawl.spider == self.spider]
        listed = paged(partial(latest_standings, database(), own), CRAWLS_SHOWN, total=len(own))
        page, status = form_page(template, self.errors, form=self, crawls=listed, **values)
        return page, status if request.method == "POST" else 200

    def _submit(self, arguments: Mapping[str, str]) -> Job | None:
        changes = self._checked({**arguments, "render": request.form.get("render", "")})
        with error_beside(self.errors, "form"):
            return None if self.errors else self._start(changes)
        return None

    def _checked(self, given: Mapping[str, str]) -> dict[str, str]:
        kind, seeds, changes = arguments_class(self.spider), request.form.get("seeds", ""), dict(given)
        try:
            # With a line break it is never taken for the name of a file on the server.
            changes["seeds"] = "\n".join(read_seeds(seeds + "\n"))
        except UserError as error:
            self.errors["seeds"] = told(error) if seeds.strip() else _("Enter a URL.")
        try:
            changes["max_pages"] = str(page_count(request.form.get("max_pages", "").strip()))
        except ValueError:
            self.errors["max_pages"] = _("Enter a whole number above 0.")
        with error_beside(self.errors, "cookies"):
            changes |= _sent_cookies(changes["seeds"].splitlines()) if "seeds" in changes else {}
        days: dict[str, str] = {}
        for name, text in given.items():
            try:
                parsed = kind.parse({name: text} if text.strip() else {})
            except UserError as error:
                self.errors[name] = _("Write a date such as 2024-03-05.") if name in _DAYS else told(error)
            else:
                days |= {name: getattr(parsed, name)} if name in _DAYS and text.strip() else {}
        if days.get("since", "") > days.get("until", "9"):
            self.errors["until"] = _("The last day is before the first.")
        if request.form.get("node", "") not in dict(self.nodes):
            self.errors["node"] = _("Choose one from the list.")
        return changes

    def _start(self, changes: dict[str, str]) -> Job | None:
        edited, choice = self.edited.crawl if self.edited else None, request.form.get("start")
        node = _nodes().get(request.form.get("node", ""))
        same = crawls.same_crawl(database(), self.spider, crawls.edited(edited, changes), edited)
        if same and crawls.is_running(database(), same):
            self.earlier = standing_of(database(), same)
            self.errors["seeds"] = _("“{}” is crawling these already. Wait for it, or stop it.").format(same.title)
            return None
        if same and same != edited and not choice and crawls.has_begun(database(), same):
            self.earlier = standing_of(database(), same)
            return None
        like, same = edited or same, None if choice == "afresh" else same
        replaced = edited if edited and edited != same and not crawls.has_begun(database(), edited) else None
        try:
            title = crawls.checked_title(database(), request.form.get("title", ""), same, replaced)
        except UserError as error:
            self.errors["title"] = told(error)
            return None
        # Read before that crawl is replaced. One that goes on reads its own.
        settings = crawls.inherited_settings(database(), like, changes) if like and not same else {}
        if replaced:
            carry_out(database(), plan_deletion(database(), crawl=replaced.name))
        if same:
            job = crawls.go_on(database(), same, changes, node)
        else:
            job = crawls.start_afresh(database(), self.spider, crawls.edited(like, changes), settings, node)
        if title or same == edited:
            crawls.rename_crawl(database(), job.crawl, title or "")
        if edited and not (same or replaced):
            flash(_("This is a new crawl. “{}” stays as it was.").format(edited.title))
        return job

    def _tell_failure(self, failed: Standing) -> None:
        if failed.failures and failed.run and failed.problem == failed.run.problem:
            links = failed_links(database(), failed.crawl, ROWS_SHOWN)
            told_of = (_("{}: {}").format(link.url, explain(link.reason)) for link in links)
            self.errors["seeds"] = " ".join(told_of)
        else:
            was_turned_away = failed.job and failed.job.node and not failed.job.handle
            self.errors["node" if was_turned_away and _nodes() else "form"] = told(failed.problem or "")


def _sent_cookies(seeds: list[str]) -> dict[str, str]:
    """Sealed at once, so that they are never taken for a file on the server. An empty field changes none."""
    if not (typed := request.form.get("cookies", "").strip()):
        return {"cookies": ""} if "forget_cookies" in request.form else {}
    cookies = HostSecrets("cookies", typed)
    cookies.by_url(seeds)  # refuses what cannot be sent
    return {"cookies": cookies.sealed(seeds)}


def _nodes() -> dict[str, str]:
    urls = os.environ.get("WEBCLASSIFY_NODES", "").replace(",", " ").split()
    return {str(number): url for number, url in enumerate(urls, 1)}
