"""Every link that a crawl has met: queued, leased to a worker, then done or failed."""

import math
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from datetime import timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from webclassify.crawling.hosts import Hosts
from webclassify.crawling.lead import SEED_PRIORITY, Change, Lead
from webclassify.crawling.outcomes import Kind, Outcome
from webclassify.crawling.visit import Visit
from webclassify.page.urls import host_of, url_key
from webclassify.store.attachments import Attachment
from webclassify.store.database import updated_rows, upsert
from webclassify.store.runs import Run
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import frontier

REMEMBERED_LINKS = 200_000
FILE_PATIENCE = timedelta(days=30)  # for so long a page is fetched again in each run, for a file that it lacks

_ALIAS = Outcome(Kind.ALIAS)
_LEAD_FIELDS = [field.name for field in fields(Lead)]
_OF_CRAWL = frontier.c.crawl_id == sa.bindparam("crawl")
_NOW = sa.bindparam("now", type_=frontier.c.settled_at.type)
_INSERT = frontier.insert()
_CHANGE = frontier.update().where(_OF_CRAWL, frontier.c.key == sa.bindparam("link"))
_LOOK_UP = sa.select(*frontier.c["key", "state", "priority", "run_id", "host", "lease"]).where(
    _OF_CRAWL, frontier.c.key.in_(sa.bindparam("keys", expanding=True))
)
_SETTLE = _CHANGE.values(
    worker_id=None,
    lease=None,
    so_far=None,
    owed_since=sa.case(
        (sa.bindparam("is_owed", type_=sa.Boolean), sa.func.coalesce(frontier.c.owed_since, _NOW)), else_=sa.null()
    ),
    settled_at=_NOW,
)
_STILL_QUEUED = _OF_CRAWL & (frontier.c.key == sa.bindparam("link")) & (frontier.c.state == "queued")
_STILL_QUEUED &= frontier.c.priority <= SEED_PRIORITY  # what a person has put before the seeds keeps its place
_RESCORE = frontier.update().where(_STILL_QUEUED)
_WITHDRAW = frontier.delete().where(_STILL_QUEUED)
_HEADS = (
    sa.select(frontier.c.id, frontier.c.priority)
    .where(_OF_CRAWL, frontier.c.state == "queued", frontier.c.host == sa.bindparam("of_host"))
    .order_by(frontier.c.priority.desc(), frontier.c.id)
    .limit(sa.bindparam("count", type_=sa.Integer))
)
_LEASE = (
    frontier.update()
    .where(frontier.c.id.in_(sa.bindparam("ids", expanding=True)))
    .values(state="leased", worker_id=sa.bindparam("worker"), lease=sa.bindparam("token"))
    .returning(*frontier.c["id", "host", "so_far", "owed_since"], *(frontier.c[name] for name in _LEAD_FIELDS))
)


class Head(NamedTuple):
    """A link near the head of its host's queue."""

    id: int
    priority: float


class Frontier:
    """One worker's handle on a crawl's links. Its methods work inside ``transaction()``."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.hosts = Hosts(run.crawl_id)
        # Most links repeat on every page of a site. Key -> the priority that a new sighting must beat.
        self._to_beat: dict[int, float] = {}

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self.run.transaction() as connection:
                yield connection
        except BaseException:
            self._to_beat.clear()  # it may know links that were rolled back
            raise

    def add(self, connection: sa.Connection, leads: Sequence[Lead]) -> list[Lead]:
        """Queue the links not seen before, and return them. One that is still queued keeps its best priority."""
        if len(self._to_beat) > REMEMBERED_LINKS:
            self._to_beat.clear()
        contenders: dict[int, Lead] = {}
        for lead in leads:
            if lead.priority > self._to_beat.get(lead.key, -math.inf):
                self._to_beat[lead.key] = lead.priority
                contenders[lead.key] = lead
        if not contenders:
            return []
        raised, changed_hosts = [], set()
        for key, state, priority, _, host, _ in self._look_up(connection, contenders):
            lead = contenders.pop(key)
            if state == "queued" and lead.priority > priority:
                raised.append(self._row(lead) | {"crawl": self.run.crawl_id, "link": key})
                changed_hosts.add(host)
            else:
                self._to_beat[key] = priority if state == "queued" else math.inf
        new = [self._row(lead) for lead in contenders.values()]
        if raised:
            connection.execute(_CHANGE, raised)
        if new:
            connection.execute(_INSERT, new)
        self.hosts.refresh(connection, changed_hosts | {row["host"] for row in raised + new})
        return list(contenders.values())

    def revisit(self, connection: sa.Connection, leads: Sequence[Lead]) -> list[Lead]:
        """Like ``add``, but queue again what an earlier run fetched. Return the links that are now due."""
        by_key = {lead.key: lead for lead in leads}
        stale = [
            by_key[row.key]
            for row in self._look_up(connection, by_key)
            if row.state in ("done", "failed") and row.run_id != self.run.id
        ]
        self._put(connection, stale)
        return stale + self.add(connection, leads)

    def heads(self, connection: sa.Connection, host: str, count: int) -> list[Head]:
        """The host's best links; among equals, the oldest first."""
        rows = connection.execute(_HEADS, {"crawl": self.run.crawl_id, "of_host": host, "count": count})
        return [Head(*row) for row in rows.all()]

    def lease(self, connection: sa.Connection, ids: Sequence[int], token: int) -> list[Visit]:
        """Take links that ``heads`` gave in this transaction."""
        leased = updated_rows(connection, _LEASE, ids=ids, worker=self.run.worker_id, token=token)
        rows = {row.id: row for row in leased}
        self.hosts.refresh(connection, {row.host for row in rows.values()})
        visits = [Visit(Lead(*rows[link][4:]), token, [rows[link].key]) for link in ids]
        for visit, link in zip(visits, ids, strict=True):
            visit.was_owed = rows[link].owed_since is not None
            if so_far := rows[link].so_far:
                files, visit.missing, visit.owes_files = so_far
                visit.files = [Attachment(*file) for file in files]
        return visits

    def best_queued(self, connection: sa.Connection, count: int | None) -> list[Lead]:
        """A look at the head of the queue. It sorts the whole of it."""
        query = sa.select(*(frontier.c[name] for name in _LEAD_FIELDS)).where(_OF_CRAWL, frontier.c.state == "queued")
        rows = connection.execute(query.order_by(frontier.c.priority.desc()).limit(count), {"crawl": self.run.crawl_id})
        return [Lead(*row) for row in rows]

    def any_queued(self, connection: sa.Connection, leads: Sequence[Lead]) -> bool:
        return any(row.state == "queued" for row in list(self._look_up(connection, [lead.key for lead in leads])))

    def queued_after(self, connection: sa.Connection, place: int, span: int) -> tuple[list[Lead], int]:
        """The queued links among the ``span`` rows after ``place``, and the next place: a walk round the table."""
        start = connection.scalar(sa.select(sa.func.min(frontier.c.id)).where(frontier.c.id > place))
        if start is None:
            return [], 0
        # The crawl and state are not in the query, where they would make it scan the queue's index.
        columns = (frontier.c.crawl_id, frontier.c.state, *(frontier.c[name] for name in _LEAD_FIELDS))
        rows = connection.execute(sa.select(*columns).where(frontier.c.id.between(start, start + span - 1)))
        return [Lead(*row[2:]) for row in rows if row[:2] == (self.run.crawl_id, "queued")], start + span - 1

    def settled_keys(self, connection: sa.Connection, count: int) -> Sequence[int]:
        query = sa.select(frontier.c.key).where(_OF_CRAWL, frontier.c.state.in_(["done", "failed"]))
        return connection.scalars(query.limit(count), {"crawl": self.run.crawl_id}).all()

    def rescore(self, connection: sa.Connection, changes: Sequence[Change]) -> None:
        """Give new priorities to those of the links that are still queued. Priority 0 takes a link out."""
        kept, withdrawn = [], []
        for change in changes:
            self._to_beat.pop(change.key, None)
            where = {"crawl": self.run.crawl_id, "link": change.key}
            if change.priority:
                kept.append(where | {"priority": change.priority, "context": change.context})
            else:
                withdrawn.append(where)
        for statement, rows in ((_RESCORE, kept), (_WITHDRAW, withdrawn)):
            if rows:
                connection.execute(statement, rows)
        self.hosts.refresh(connection, {change.host for change in changes})

    def lease_target(self, connection: sa.Connection, lead: Lead, token: int, *, again: bool = False) -> bool:
        """Take this very link, as a redirect does, unless it is taken or done.

        With ``again``, what an earlier run did with it does not count.
        """
        for row in self._look_up(connection, [lead.key]):
            if row.state == "leased" or (row.state != "queued" and (not again or row.run_id == self.run.id)):
                return False
        self._put(connection, [lead], state="leased", worker_id=self.run.worker_id, lease=token)
        return True

    def held(self, connection: sa.Connection, visits: Sequence[Visit]) -> list[Visit]:
        """Those whose leases have not passed to another. What the rest still hold is queued again."""
        rows = self._look_up(connection, [visit.lead.key for visit in visits])
        leases = {(row.key, row.lease) for row in rows if row.state == "leased"}
        for visit in visits:
            if (visit.lead.key, visit.token) not in leases:
                self._release(connection, visit)
        return [visit for visit in visits if (visit.lead.key, visit.token) in leases]

    def settle(
        self, connection: sa.Connection, ended: Sequence[tuple[Visit, Outcome]], led_to: Iterable[tuple[int, int]] = ()
    ) -> None:
        """Mark the links of visits that are ``held``. ``led_to`` pairs a link with one that was redirected to it."""
        rows = []
        for visit, outcome in ended:
            lead, keys, controls = visit.lead, visit.keys, outcome.controls
            if outcome.kind is Kind.RELEASED:
                self._release(connection, visit)
                continue
            main: int | None = outcome.page_key if outcome.page_key in keys else lead.key
            if outcome.kind is Kind.LEFT_ALONE:
                main, controls = None, {lead.url: lead.anchor}
            if outcome.is_failure:  # so do the links that were sent here meanwhile, as a firewall does with many
                also = [source for target, source in led_to if target in keys]
                rows += [self._mark(key, outcome) for key in {*keys, *also}]
                continue
            marks = {key: self._mark(key, outcome if key == main else _ALIAS) for key in keys}
            if self._note_missing(connection, visit):
                marks[lead.key]["due_at"] = now()
            rows += marks.values()
            self._leave_alone(connection, lead.url, controls)
        if rows:
            self._to_beat.update((row["link"], math.inf) for row in rows)
            connection.execute(_SETTLE, rows)

    def refuse(self, connection: sa.Connection, leads: Sequence[Lead], reason: str) -> None:
        """Record links as failed without fetching them."""
        self._put(connection, leads, state="failed", outcome=reason, run_id=self.run.id, settled_at=now())

    def set_aside(self, connection: sa.Connection, leads: Sequence[Lead]) -> list[Lead]:
        """Keep links that the rules refuse, and return those not met lately.

        Each is kept under its key's complement, as an alias of its URL may be allowed.
        """
        fresh = list({lead.key: lead for lead in leads if ~lead.key not in self._to_beat}.values())
        self._to_beat.update((~lead.key, math.inf) for lead in fresh)
        self._put(connection, [replace(lead, key=~lead.key) for lead in fresh], state="denied", run_id=self.run.id)
        return fresh

    def readmit(self, connection: sa.Connection, set_aside: Sequence[Lead]) -> None:
        self.forget(connection, set_aside)
        self.add(connection, [replace(lead, key=~lead.key) for lead in set_aside])

    def forget(self, connection: sa.Connection, leads: Sequence[Lead]) -> None:
        """Take out some of the links that ``walk`` gave."""
        if leads:
            keys = [lead.key for lead in leads]
            connection.execute(
                frontier.delete().where(_OF_CRAWL, frontier.c.key.in_(keys)), {"crawl": self.run.crawl_id}
            )
            self.hosts.refresh(connection, {host_of(lead.url) for lead in leads})

    def walk(self, connection: sa.Connection, state: str) -> Iterator[list[Lead]]:
        """All the links in this state, some at a time, so that they can be changed on the way."""
        in_state = sa.select(frontier.c.id).where(_OF_CRAWL, frontier.c.state == state)
        ids = array("q", connection.scalars(in_state, {"crawl": self.run.crawl_id}))
        leads = sa.select(*(frontier.c[name] for name in _LEAD_FIELDS)).order_by(frontier.c.id)
        for start in range(0, len(ids), 5000):
            rows = connection.execute(leads.where(frontier.c.id.in_(ids[start : start + 5000].tolist())))
            yield [Lead(*row) for row in rows]

    def requeue_due(self, connection: sa.Connection) -> None:
        """Queue again what earlier runs fetched and set a time for."""
        is_due = _OF_CRAWL & (frontier.c.due_at <= now()) & (frontier.c.run_id != self.run.id)
        requeue = frontier.update().where(is_due, frontier.c.state == "done").values(state="queued", due_at=None)
        self.hosts.requeue(connection, requeue, crawl=self.run.crawl_id)

    def reclaim(self, connection: sa.Connection) -> None:
        """Queue again the links of workers that have left or died."""
        self._requeue(connection, frontier.c.worker_id.not_in(self.run.living_workers(connection)))

    def leased_elsewhere(self, connection: sa.Connection) -> bool:
        """Whether another worker holds a link, and so may yet find more."""
        held = sa.select(frontier.c.id).where(self._leased(), frontier.c.worker_id != self.run.worker_id).limit(1)
        return connection.scalar(held) is not None

    def _leased(self) -> sa.ColumnElement[bool]:
        return (frontier.c.crawl_id == self.run.crawl_id) & (frontier.c.state == "leased")

    def _requeue(self, connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
        requeue = frontier.update().where(self._leased(), which).values(state="queued", worker_id=None, lease=None)
        self.hosts.requeue(connection, requeue)

    def _release(self, connection: sa.Connection, visit: Visit) -> None:
        own = frontier.c.key.in_(visit.keys) & (frontier.c.lease == visit.token)
        if visit.files or visit.missing:  # or a page with more files than a run's budget would never be whole
            keep = frontier.update().where(self._leased(), own, frontier.c.key == visit.lead.key)
            connection.execute(keep.values(so_far=(visit.files, visit.missing, visit.owes_files)))
        self._requeue(connection, own)

    def _mark(self, key: int, outcome: Outcome) -> dict[str, Any]:
        return {
            **{"crawl": self.run.crawl_id, "link": key, "run_id": self.run.id, "now": now()},
            **{"state": "failed" if outcome.is_failure else "done", "outcome": outcome.reason or outcome.kind.value},
            **{"relevance": outcome.relevance, "on_topic": outcome.on_topic, "is_owed": outcome.kind is Kind.TRY_LATER},
            "due_at": outcome.due_at,
        }

    def _note_missing(self, connection: sa.Connection, visit: Visit) -> bool:
        """Keep a row for each file or part that the page lacks. Return whether the next run is to try again."""
        had = [attached_key(file.url) for file in visit.files] + [attached_key(part.url) for part in visit.bodies[1:]]
        if had:
            had.append(attached_key(visit.unlinked_url))
            connection.execute(
                frontier.delete().where(_OF_CRAWL, frontier.c.key.in_(had)), {"crawl": self.run.crawl_id}
            )
        if not visit.missing:
            return False
        keys = [attached_key(url) for url in visit.missing]
        first = sa.select(sa.func.min(frontier.c.owed_since)).where(_OF_CRAWL, frontier.c.key.in_(keys))
        since = connection.scalar(first, {"crawl": self.run.crawl_id}) or now()
        is_owed = visit.owes_files and now() - since < FILE_PATIENCE
        for key, (url, reason) in zip(keys, visit.missing.items(), strict=True):
            values = {
                "outcome": reason,
                "run_id": self.run.id,
                "settled_at": now(),
                "owed_since": since if is_owed else None,
            }
            self._put(connection, [Lead(url, key, 0, parent_url=visit.lead.url)], state="missing", **values)
        return is_owed

    def _leave_alone(self, connection: sa.Connection, page_url: str, controls: Mapping[str, str]) -> None:
        """For the run's report. Under keys of their own, as another page may link to one of these URLs as to a page."""
        leads = [Lead(url, url_key(f"control {url}"), 0, 0, label, page_url) for url, label in controls.items()]
        fresh = [lead for lead in leads if self._to_beat.get(lead.key) != math.inf]
        self._to_beat.update((lead.key, math.inf) for lead in fresh)
        self._put(connection, fresh, state="skipped", run_id=self.run.id, settled_at=now())

    def _put(self, connection: sa.Connection, leads: Sequence[Lead], **values: Any) -> None:
        """Write these links whether they are known or not."""
        if not leads:
            return
        rows = list({lead.key: self._row(lead) | values for lead in leads}.values())
        insert = upsert(connection, frontier)
        changed = {name: insert.excluded[name] for name in rows[0]}
        connection.execute(insert.on_conflict_do_update(index_elements=["crawl_id", "key"], set_=changed), rows)
        self.hosts.refresh(connection, {row["host"] for row in rows})

    def _look_up(self, connection: sa.Connection, keys: Collection[int]) -> Iterator[sa.Row[*tuple[Any, ...]]]:
        listed = list(keys)
        for start in range(0, len(listed), 5000):  # both databases limit a statement's parameters
            yield from connection.execute(_LOOK_UP, {"crawl": self.run.crawl_id, "keys": listed[start : start + 5000]})

    def _row(self, lead: Lead) -> dict[str, Any]:
        row = {name: getattr(lead, name) for name in _LEAD_FIELDS}
        return row | {"crawl_id": self.run.crawl_id, "host": host_of(lead.url), "state": "queued"}


def attached_key(url: str) -> int:
    """Of a page's file or later part, apart from that of the same URL as a page."""
    return url_key(f"file {url}")
