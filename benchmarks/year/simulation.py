"""Daily rounds of the real scheduler, spiders and digests, on sites whose history is known."""

import json
import random
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.year.clock import Clock
from benchmarks.year.columns import Column, Style
from benchmarks.year.news import A_DAY, TOPIC, News
from tests.support.crawling import NO_DELAY
from tests.support.site import Reply, Site
from webclassify.actions.running.digests import create_digest
from webclassify.actions.running.jobs import list_jobs
from webclassify.actions.running.scheduling import Scheduler
from webclassify.actions.running.tasks import create_task
from webclassify.entities import Digest, Task
from webclassify.schedules import Schedule
from webclassify.store.database import Database
from webclassify.store.digests import due_digest_names, select_digests
from webclassify.store.tables.base import now
from webclassify.store.tasks import due_task_ids

START = datetime(2031, 3, 3, 2, tzinfo=UTC)
LARGE = Style("枫桥县", archive=500, rate=1, page_size=20, is_calm=True)
STYLES = (
    Style("青禾县", rate=1),
    Style("临溪区", is_dated=False),
    Style("云岭市", is_signed=True, rate=0.3),
    Style("白沙县", is_pinned=True),
    Style("东港区", has_files=True),
    Style("松原镇", archive=12, rate=0.1),
    Style("南屏市", archive=60, rate=2, page_size=15),
    Style("西岭县", archive=20, rate=0.2, page_size=5),
    Style("北川镇", archive=40, rate=0.3, is_dated=False, is_pinned=True),
    LARGE,
)
_TICK = 0.2


@dataclass
class History:
    rounds: int
    columns: list[Column]
    news: News
    told: list[tuple[int, dict]] = field(default_factory=list)  # each message that the webhook took, with its round
    killed: set[int] = field(default_factory=set)  # rounds in which every attempt to collect was killed
    webhook_down: set[int] = field(default_factory=set)
    requests: list[int] = field(default_factory=list)  # of the last column, in each round
    stored_in: dict[str, int] = field(default_factory=dict)  # the round, by URL
    sizes: list[int] = field(default_factory=list)  # of the database, before and after the quiet rounds
    tracebacks: list[str] = field(default_factory=list)


def round_of(moment):
    return (moment - START + timedelta(hours=1)).days


class Simulation:
    """``liveliness`` multiplies the odds of every event, so that a short run meets them too."""

    def __init__(self, folder: Path, *, seed=1, rounds=365, quiet_rounds=50, styles=STYLES, liveliness=1.0):
        self._path, self._quiet_rounds, self._liveliness = folder / "year.db", quiet_rounds, liveliness
        self._random, self._clock, self._webhook = random.Random(seed), Clock(), Site()
        columns = [Column(style, seed, START.date(), liveliness) for style in styles]
        self.history = History(rounds, columns, News(seed, START.date()))
        self._day = self._kills = self._until_kill = 0
        self._webhook["/"] = self._receive
        for column in columns:
            column.on_request = self._kill_in_time

    def run(self, on_round=lambda day: None):
        history = self.history
        with self._clock.running(START), Database.open(f"sqlite:///{self._path}") as database:
            self._set_up(database)
            for day in range(history.rounds + self._quiet_rounds):
                self._day = day
                if day == history.rounds:
                    history.sizes.append(self._size())
                self._live(day)
                asked = len(history.columns[-1].site.fetched)
                self._clock.move_to(START + timedelta(day, minutes=1))
                with Scheduler(database, tick_seconds=_TICK):
                    while _is_busy(database):
                        time.sleep(_TICK)
                history.requests.append(len(history.columns[-1].site.fetched) - asked)
                on_round(day)
        history.sizes.append(self._size())
        for url, moment in self._query("SELECT url, fetched_at FROM pages"):
            history.stored_in[url] = round_of(datetime.fromisoformat(moment).replace(tzinfo=UTC))
        history.tracebacks = [log for (log,) in self._query("SELECT log FROM jobs WHERE log LIKE '%Traceback%'")]
        for site in (self._webhook, history.news.site, *(column.site for column in history.columns)):
            site.close()
        return history

    def _set_up(self, database):
        daily, urls = Schedule.parse(every="1d"), tuple(column.url for column in self.history.columns)
        self._collecting = create_task(database, Task("通知", daily, urls, settings=NO_DELAY))
        arguments = {"seeds": self.history.news.site.url(), "topic": TOPIC, "max_pages": str(3 * A_DAY + 20)}
        create_task(database, Task(TOPIC, daily, spider="topic", arguments=arguments, settings=NO_DELAY))
        create_digest(database, Digest("简报", self._webhook.url(), "json", task_ids=[self._collecting.id]))

    def _live(self, day):
        history, self._kills = self.history, 0
        for column in history.columns:
            column.day = day
        if not 0 < day < history.rounds:
            return
        for site in (*history.columns, history.news):
            site.live(day)
        for days, odds, lengths in ((history.killed, 0.004, (1, 3)), (history.webhook_down, 0.02, (1, 2, 4))):
            if self._random.random() < odds * self._liveliness:
                days.update(range(day, day + self._random.choice(lengths)))
        self._kills = 9 if day in history.killed else int(self._random.random() < 0.04 * self._liveliness)
        self._until_kill = self._random.randrange(1, 3 * len(history.columns))

    def _kill_in_time(self):
        self._until_kill -= 1
        if self._kills and self._until_kill < 0:
            self._kills, self._until_kill = self._kills - 1, len(self.history.columns) // 2
            for command, crawl in self._clock.crawls:
                with suppress(ProcessLookupError):
                    if "collect" in command:
                        crawl.kill()

    def _receive(self, hit):
        if self._day in self.history.webhook_down:
            return Reply(status=400) if self._day % 2 else "<html><body>请先登录</body></html>"
        self.history.told.append((self._day, json.loads(hit.body)))
        return Reply("{}", headers={"Content-Type": "application/json"})

    def _size(self):
        return self._query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]

    def _query(self, statement):
        with closing(sqlite3.connect(self._path)) as connection:
            return connection.execute(statement).fetchall()


def _is_busy(database):
    """Asked in the order in which work moves on, and twice, as a job that is killed makes its task due again."""
    for _ in range(2):
        with database.read() as connection:
            if due_task_ids(connection, now()):
                return True
        if list_jobs(database, active=True):
            return True
        with database.read() as connection:
            if due_digest_names(connection) or any(digest.busy_until for digest in select_digests(connection)):
                return True
    return False
