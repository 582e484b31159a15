"""A report in its reader's language and time zone, for every format that a person reads."""

from datetime import datetime
from typing import NamedTuple

from webclassify.actions.running.delivery.report import Entry, Report, Trouble, one_line
from webclassify.actions.running.problems import in_plain_words
from webclassify.facts.deadlines import due_at
from webclassify.facts.stories import shown
from webclassify.translation import translate

_MOST_SOURCES = 5
_LINE_FACTS = ("deadline", "budget", "purchaser", "winner", "award", "doc_number", "issuer")
_WORDS = {
    "new": "New",
    "changed": "Changed",
    "removed": "Withdrawn",
    "unsteady": "Unsteady",
    "due": "Due soon",
    "broken": "Trouble",
    "recovered": "Recovered",
    "troubles": "Columns and tasks",
    "tender": "Tenders",
    "correction": "Corrections",
    "award": "Awards",
    "policy": "Documents",
    "other": "Other notices",
    "doc_number": "Number",
    "issuer": "Issuer",
    "issued_on": "Issued",
    "project_number": "Project",
    "purchaser": "Purchaser",
    "winner": "Winner",
    "budget": "Budget",
    "award_amount": "Award",
    "deadline": "Deadline",
    "untitled": "(no title)",
    "also": "Also at",
    "nothing": "Nothing new.",
}


class Wording(NamedTuple):
    report: Report

    @property
    def is_chinese(self) -> bool:
        return self.report.language == "zh"

    def word(self, name: str) -> str:
        return self._told(_WORDS[name])

    def fact_name(self, name: str) -> str:
        return self.word("award_amount" if name == "award" else name)

    def mark(self, item: Entry | Trouble) -> str:
        if isinstance(item, Trouble):
            return self.word("recovered" if item.has_ended else "broken")
        return self.word("unsteady" if item.unsteady else item.kind)

    def origin(self, entry: Entry) -> str:
        return f"{entry.source} {(entry.published_at or '')[:10]}".strip()

    def facts(self, entry: Entry) -> str:
        values = {name: shown(name, entry.facts[name]) for name in _LINE_FACTS if name in entry.facts}
        values |= {"deadline": self.deadline(entry.facts["deadline"])} if "deadline" in values else {}
        return " · ".join(f"{self.fact_name(name)} {one_line(value, 40)}" for name, value in values.items())

    def changes(self, entry: Entry) -> list[str]:
        return [*(self._told(change.told()) for change in entry.changes), *entry.edits]

    def also(self, entry: Entry) -> str:
        names = list(dict.fromkeys(repost.source for repost in entry.also))
        more = f" +{len(names) - _MOST_SOURCES}" if len(names) > _MOST_SOURCES else ""
        comma = "、" if self.is_chinese else ", "
        return f"{self.word('also')} {comma.join(names[:_MOST_SOURCES])}{more}" if names else ""

    def details(self, entry: Entry) -> list[str]:
        """The lines under its headline."""
        return list(filter(None, [self.facts(entry), *self.changes(entry), entry.sentence, self.also(entry)]))

    def note(self, trouble: Trouble) -> str:
        if trouble.has_ended:
            return self._told(f"Well again (was: {trouble.status})")
        problem = in_plain_words(trouble.problem) if self.is_chinese else trouble.problem
        return f"{self._told(trouble.status)}: {self._told(problem)}"

    def deadline(self, stated: str) -> str:
        """As the notice states it, which is in China's time; for a reader elsewhere, also in theirs."""
        due = due_at(stated)
        local = due.astimezone(self.report.zone)
        theirs = f" ({local:%m-%d %H:%M %Z})" if "T" in stated and local.utcoffset() != due.utcoffset() else ""
        return stated.replace("T", " ") + theirs

    def moment(self, when: datetime) -> str:
        return f"{when.astimezone(self.report.zone):%m-%d %H:%M}"

    def health(self) -> str:
        if not (health := self.report.health):
            return ""
        total, since = health.well + health.troubled + health.unchecked + health.paused, health.checked_at
        when = self.moment(since) if since else ""
        parts = {
            f"{health.well} well, read since {when}": health.well,
            f"{health.troubled} need attention": health.troubled,
            f"{health.unchecked} not checked": health.unchecked,
            f"{health.paused} paused": health.paused,
        }
        states = "; ".join(text for text, count in parts.items() if count)
        sentences = [f"Watching {total}: {states}." if total else "Nothing is being watched."]
        sentences += [f"Reposts of earlier entries: {health.repeats}."] * bool(health.repeats)
        sentences += [f"New columns on offer: {health.offers}."] * bool(health.offers)
        return self._told(" ".join(sentences))

    def _told(self, message: str) -> str:
        return translate(message, self.report.language)
