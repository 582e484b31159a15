"""Building and checking a training corpus."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median_low
from typing import Any

from webclassify.dedup import Sketch, is_duplicate
from webclassify.errors import UserError
from webclassify.files import write_bytes
from webclassify.labelling import Recipe
from webclassify.labelling.corpus import Text, read_corpus, read_texts
from webclassify.labelling.layouts import text_files
from webclassify.progress import Track, untracked

_FOLDER_NAME = re.compile(r'[^./\\:*?"<>|\x00-\x1f][^/\\:*?"<>|\x00-\x1f]{0,59}')
_MAX_CANDIDATES_A_BAND = 50  # texts made from one form share bands without being duplicates
_SURE = 0.5


def import_texts(
    source: Path, folder: Path, label: str | None = None, track: Track = untracked
) -> list[dict[str, Any]]:
    """Add a corpus in any layout to ``folder``, or with ``label``, any texts under that label."""
    if label is None:
        return add_texts(read_corpus(source, track), folder, track)
    return add_texts([replace(text, label=label.strip()) for text in read_texts(source)], folder, track)


def add_texts(texts: Sequence[Text], folder: Path, track: Track = untracked) -> list[dict[str, Any]]:
    """Write each text to ``folder/label/``, and count by label. One that is there already is skipped."""
    labels = sorted({text.label for text in texts})
    for label in labels:
        if not _FOLDER_NAME.fullmatch(label) or not label.isprintable():
            raise UserError(f"The label {label[:80]!r} cannot be a folder's name. Rename it.")
    present = {
        label: {_content(text) for text in read_texts(folder / label)}
        if (folder / label).is_dir() and text_files(folder / label)
        else set()
        for label in labels
    }
    added: Counter[str] = Counter()
    for text in track(texts, "Writing"):
        content = _content(text)
        path = folder / text.label / f"{hashlib.sha256(content).hexdigest()[:16]}.txt"
        if content.strip() and content not in present[text.label] and not path.exists():
            write_bytes(path, content)
            added[text.label] += 1
    offered = Counter(text.label for text in texts)
    return [{"label": label, "added": added[label], "skipped": offered[label] - added[label]} for label in labels]


def label_sizes(texts: Iterable[Text]) -> list[dict[str, Any]]:
    lengths = defaultdict(list)
    for text in texts:
        lengths[text.label].append(len(text.title) + len(text.body))
    return [
        {"label": label, "texts": len(found), "median_length": median_low(found)}
        for label, found in sorted(lengths.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]


def find_duplicates(texts: Sequence[Text], track: Track = untracked) -> Iterator[dict[str, Any]]:
    """Yield each text that repeats an earlier one, as a crawl would judge it."""
    for position, first in enumerate(first_copies(texts, track)):
        if first != position:
            yield _described(texts[position]) | {"duplicate_of": texts[first].id, "its_label": texts[first].label}


def first_copies(texts: Sequence[Text], track: Track = untracked) -> list[int]:
    """For each text, the position of the earlier one that it repeats, or else its own."""
    firsts = []
    by_band: defaultdict[int, list[int]] = defaultdict(list)
    for position, text in enumerate(track(texts, "Comparing")):
        sketch = _sketch(text)
        earlier = sorted({other for band in sketch.bands for other in by_band[band][-_MAX_CANDIDATES_A_BAND:]})
        firsts.append(next((other for other in earlier if is_duplicate(sketch, _sketch(texts[other]))), position))
        if firsts[-1] == position:
            for band in sketch.bands:
                by_band[band].append(position)
    return firsts


def find_suspects(texts: Sequence[Text], track: Track = untracked) -> list[dict[str, Any]]:
    """Return the texts that a model trained on the others is sure belong elsewhere, surest first."""
    from webclassify.actions.labelling.evaluate import Trial, compare  # scikit-learn is slow to import

    [evaluation] = compare(Trial.cross_validation(texts, 5), [Recipe(background=False)], track=track)
    suspects = [
        _described(text) | {"suggested": verdict.best_label, "score": round(verdict.score, 4)}
        for text, verdict in evaluation.results
        if verdict.best_label != text.label and verdict.score >= _SURE
    ]
    return sorted(suspects, key=lambda suspect: -suspect["score"])


def _content(text: Text) -> bytes:
    return f"{' '.join(text.title.split())}\n{text.body}\n".encode(errors="replace")


def _sketch(text: Text) -> Sketch:
    return Sketch(text.title, text.body or text.title)


def _described(text: Text) -> dict[str, Any]:
    return {"id": text.id, "label": text.label, "title": text.caption}
