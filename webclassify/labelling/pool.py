"""Unlabelled texts to learn from."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from webclassify.labelling.corpus import Text

MAX_TEXTS = 20_000
MAX_CHARACTERS = 4000


@dataclass(frozen=True)
class Pool:
    """A sample of unlabelled texts, in random order. ``sources`` says how many different texts each source had."""

    texts: Sequence[Text] = ()
    sources: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, sources: Mapping[str, Iterable[Text]], labelled: Sequence[Text] = ()) -> Self:
        """Leave out blank texts, repeats and copies of the ``labelled``. Only the sample is held in memory.

        It is the ``MAX_TEXTS`` with the lowest hashes, so the order in which the texts come does not matter.
        """
        seen, sizes = {_hash(text) for text in labelled}, dict.fromkeys(sources, 0)

        def different() -> Iterator[tuple[bytes, Text]]:
            for source, texts in sources.items():
                for text in texts:
                    if (text.title or text.body).strip() and (key := _hash(text)) not in seen:
                        seen.add(key)
                        sizes[source] += 1
                        yield key, replace(text, label="", fields=_shortened(text.fields))

        return cls([text for _, text in heapq.nsmallest(MAX_TEXTS, different())], sizes)


def _hash(text: Text) -> bytes:
    return hashlib.blake2b((text.body or text.title).strip().encode(errors="replace"), digest_size=8).digest()


def _shortened(fields: Mapping[str, str]) -> dict[str, str]:
    return {name: value[:MAX_CHARACTERS] for name, value in fields.items()}
