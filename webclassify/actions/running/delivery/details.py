"""What an entry says below its headline: its facts, one telling sentence, and what changed."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import sqlalchemy as sa

from webclassify.actions.results.story import story_of
from webclassify.actions.running.delivery.report import Entry, one_line
from webclassify.facts import Facts
from webclassify.facts.stories import Change, changes_between
from webclassify.page.sentences import ends_as_sentence, letters, sentences
from webclassify.store.facts import load_facts
from webclassify.store.selection import read_attachments, read_pages
from webclassify.store.stories import read_version
from webclassify.text.snippets import WIDTH, mark, snippet
from webclassify.watch.notices.diff import Edit, Version, compare
from webclassify.watch.queries.tracking import versions_around

_AT_ONCE = 500
_MOST_EDITS, _AROUND_AN_EDIT, _LONGEST_PIECE = 3, 16, 60
_CLAUSE_END = re.compile("[，。；！？（）]")
_SEARCHED = 5000  # characters, for a whole sentence
_SHORTEST_SENTENCE = 8  # letters


def with_facts(connection: sa.Connection, entries: Sequence[Entry]) -> list[Entry]:
    ids, read = [entry.page_id for entry in entries if entry.page_id], dict[int | None, Facts]()
    for start in range(0, len(ids), _AT_ONCE):
        read.update(load_facts(connection, ids[start : start + _AT_ONCE]).items())
    return [replace(entry, facts=read[entry.page_id].values) if entry.page_id in read else entry for entry in entries]


def with_details(connection: sa.Connection, entry: Entry, words: Sequence[str]) -> Entry:
    if entry.kind == "changed":
        return _with_edits(connection, entry)
    if entry.kind != "new" or not entry.page_id:
        return entry
    story = story_of(connection, entry.page_id) if "project_number" in entry.facts else None
    sentence = _sentence(connection, entry, entry.page_id, words)
    return replace(entry, sentence=sentence, changes=story.own.changes if story else ())


def _sentence(connection: sa.Connection, entry: Entry, page_id: int, words: Sequence[str]) -> str:
    """One that shows why the entry is here, from the page or else from a file. Otherwise the summary's first."""
    text = "".join(page["text"] for pages in read_pages(connection, np.array([page_id])) for page in pages)
    said = [one for one in sentences(text[:_SEARCHED]) if letters(one) not in letters(entry.title)]
    whole = [one for one in said if ends_as_sentence(one) and len(letters(one)) >= _SHORTEST_SENTENCE]
    if found := next((one for one in (*whole, *said) if mark(one, words).spans), None) if words else None:
        return snippet(found, words)[0].text
    if words and not mark(entry.title, words).spans:
        files = read_attachments(connection, [page_id]).get(page_id, [])
        for name, body in [("", text), *((f"{file['name']}: ", file["text"]) for file in files)]:
            passage, count = snippet(body, words)
            if count:
                return name + passage.text
    return one_line(next((one for one in whole if one in entry.summary), "".join(whole[:1])), WIDTH)


def _with_edits(connection: sa.Connection, entry: Entry) -> Entry:
    before, after = versions_around(connection, entry.id) or (None, None)
    if not before or not after:
        return entry
    changes, edits = changes_between(_facts(connection, before), _facts(connection, after)), compare(before, after)
    edits = [edit for edit in edits if not any(_is_told_by(change, edit) for change in changes)]
    more = [f"… +{len(edits) - _MOST_EDITS}"] * (len(edits) > _MOST_EDITS)
    return replace(entry, changes=changes, edits=[*map(_in_short, edits[:_MOST_EDITS]), *more])


def _is_told_by(change: Change, edit: Edit) -> bool:
    """Whether the edit only brings in numbers of the fact's new value, which a notice may state several times."""
    inserted = "".join(f"{text} " for kind, text in edit.pieces if kind == "inserted")
    value = f"{change.after:.0f}" if isinstance(change.after, float) else str(change.after)
    numbers = re.findall(r"[1-9]\d*", inserted)
    return bool(numbers) and not any(map(str.isalpha, inserted)) and all(number in value for number in numbers)


def _facts(connection: sa.Connection, version: Version) -> Facts:
    files = [(file.name, file.sha256) for file in version.files]
    return read_version(connection, files, title=version.title, text=version.text, published_at=version.published_at)


def _in_short(edit: Edit) -> str:
    """The clauses of a line from its first difference to its last, as it was and as it is."""
    places = [place for place, (kind, _) in enumerate(edit.pieces) if kind != "same"]
    first, end = (places[0], places[-1] + 1) if places else (0, 0)
    lead = _CLAUSE_END.split("".join(text for _, text in edit.pieces[:first]))[-1][-_AROUND_AN_EDIT:]
    rest = _CLAUSE_END.split("".join(text for _, text in edit.pieces[end:]))[0][:_AROUND_AN_EDIT]
    was, now = ("".join(text for kind, text in edit.pieces[first:end] if kind != no) for no in ("inserted", "deleted"))
    was, now = (one_line(f"{lead}{text}{rest}", _LONGEST_PIECE) for text in (was, now))
    return f"{was} → {now}" if was and now else f"＋ {now}" if now else f"－ {was}"
