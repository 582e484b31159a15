"""The digests against what really happened."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from statistics import mean

from benchmarks.year.simulation import round_of

_LASTING = 3  # rounds


@dataclass
class Score:
    """A delay counts the rounds in which the site was up and the crawl was not killed. The first such round is 1."""

    delays: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    lost: list[str] = field(default_factory=list)
    false: list[str] = field(default_factory=list)
    lasting_troubles: int = 0
    unreported: list[str] = field(default_factory=list)

    def longest(self, name):
        return max(self.delays[name], default=(0, ""))[0]


def score(history):
    found, entries = Score(), defaultdict(list)
    for _, message in history.told:
        for entry in message["entries"]:
            entries[entry["title"]].append((round_of(datetime.fromisoformat(entry["seen_at"])), entry["kind"]))
    for column in history.columns:
        bad_days = column.faults.keys() | history.killed
        for notice in column.notices:
            told = entries.pop(notice.title, [])
            _check_entries(found, notice, told)
            _check_events(found, notice, told, bad_days, len(history.requests))
        _check_troubles(found, history, column)
    found.false += [f"{title}: no such notice" for title in entries]
    return found


def figures(history, found):
    news = history.news.born
    return {
        "new notices": len(found.delays["new"]),
        "new notices lost": sum("new" in text for text in found.lost),
        "edits and withdrawals": len(found.delays["first week"]) + len(found.delays["later"]),
        "edits and withdrawals lost": sum("new" not in text for text in found.lost),
        "false entries": len(found.false),
        **{f"longest delay, {name}": found.longest(name) for name in ("new", "first week", "later")},
        "lasting troubles": found.lasting_troubles,
        "lasting troubles not reported": len(found.unreported),
        "requests a round for the large column": round(mean(history.requests[: history.rounds]), 1),
        "articles stored in two rounds": round(
            mean(history.stored_in.get(url, day + 2) < day + 2 for url, day in news.items()), 3
        ),
        "growth in the quiet rounds": round(history.sizes[-1] / history.sizes[0] - 1, 4),
        "tracebacks": len(history.tracebacks),
    }


def _check_entries(found, notice, told):
    """Each entry must be the difference between what was last told and how things stood when it was seen."""
    known = 0 if notice.born < 0 else None
    for day, kind in told:
        state = notice.state(day)
        due = "removed" if state == "gone" else "new" if known is None else "changed"
        if kind != due or state == known:
            found.false.append(f"{notice.title}: {kind} in round {day}")
        known = state


def _check_events(found, notice, told, bad_days, end):
    events = [("new", notice.born)] * (notice.born > 0) + [("edit", day) for day in notice.edits]
    for name, day in events + [("withdrawal", notice.withdrawn)] * (notice.withdrawn is not None):
        seen = next((seen for seen, _ in told if seen >= day), None)
        stage = "new" if name == "new" else "first week" if day - notice.born < 7 else "later"
        is_unknown = notice.born > 0 and not any(seen < day for seen, _ in told)
        # What was gone before any round could read it cannot be told.
        until = notice.withdrawn if is_unknown and notice.withdrawn is not None else end
        delay = sum(one not in bad_days for one in range(day, until if seen is None else seen + 1))
        about = f"{notice.title}: {name} of round {day}"
        if seen is not None:
            found.delays[stage].append((delay, about))
        elif delay > (30 if stage == "later" else 0):
            found.lost.append(about)


def _check_troubles(found, history, column):
    """One counts as reported if a message names the column before it is over. A webhook that is down takes none."""
    named = {day for day, message in history.told if any(one["url"] == column.url for one in message["broken"])}
    troubles = column.faults | dict.fromkeys(history.killed, "killed")
    for fault, days in groupby(range(len(history.requests)), troubles.get):
        open_days = [day for day in days if day not in history.webhook_down]
        if fault and len(open_days) >= _LASTING:
            found.lasting_troubles += 1
            if named.isdisjoint(open_days):
                found.unreported.append(f"{column.style.name}: {fault} from round {open_days[0]}")
