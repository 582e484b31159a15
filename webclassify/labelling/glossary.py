"""Reading labels' typical words."""

import re
from pathlib import Path

from webclassify.errors import UserError
from webclassify.files import is_table, read_text
from webclassify.labelling.corpus import read_corpus
from webclassify.text.segmenters import listed_words

_LINE_FORMS = [re.compile(form) for form in (r"(.*?)[:：]?\t(.*)", r"(.*?)[:：](.*)", r"([^\s,，;；、]*)(.*)")]


def read_glossary(path: Path) -> dict[str, str]:
    """Read lines as ``parse_glossary`` does, or a table or folder: a corpus whose texts are lists of words."""
    if path.is_dir() or is_table(path):
        return _joined([(text.label, f"{text.title} {text.body}") for text in read_corpus(path)])
    if not (typed := read_text(path)).strip():
        raise UserError(f"{path} is empty. Write a label, a colon and a few words on each line.")
    try:
        return parse_glossary(typed)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def parse_glossary(typed: str) -> dict[str, str]:
    """Each line is a label and its words, if any. The label ends at a tab or a colon, or else it is the first word."""
    entries = []
    for number, line in enumerate(typed.split("\n"), 1):
        if line := line.strip():
            parts = next(found for form in _LINE_FORMS if (found := form.match(line)))
            if not parts[1]:
                raise UserError(
                    f"Line {number} should be a label, a colon and a few words, such as: tenders: bid contract."
                )
            entries.append((parts[1].strip(), parts[2]))
    return _joined(entries)


def _joined(entries: list[tuple[str, str]]) -> dict[str, str]:
    words: dict[str, list[str]] = {}
    for label, listed in entries:
        words.setdefault(label, []).extend(listed_words(listed))
    return {label: " ".join(dict.fromkeys(listed)) for label, listed in words.items()}
