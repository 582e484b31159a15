"""How much an occurrence of a term counts, by its field, its site and the term itself."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from webclassify.errors import UserError
from webclassify.files import read_text
from webclassify.text.segmenters import Segmenter

DEFAULT_FIELDS = {"title": 3.0, "meta": 1.5, "headings": 1.5, "emphasis": 0.5, "anchor": 2.0, "body": 1.0}
MAX_WEIGHT = 1000
_FORMAT = 1


@dataclass(frozen=True)
class Weights:
    """Changes to ``DEFAULT_FIELDS`` for all sites and for single ones, and factors for single terms."""

    fields: Mapping[str, float] = field(default_factory=dict)
    sites: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    terms: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path, segmenter: Segmenter) -> Self:
        """Read a file like ``weights.toml``. Its terms must be ones that ``segmenter`` can give."""
        try:
            config = tomllib.loads(read_text(path))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UserError(
                f'{path} is not valid TOML: {error}. Chinese keys and host names need quotes: "世界杯" = 2.'
            ) from error
        try:
            if config.pop("version", _FORMAT) != _FORMAT:
                raise ValueError(f"only version {_FORMAT} is known")
            _require_known(config, ("fields", "sites", "terms"), "section")
            sites = _section(config.get("sites", {}), "sites")
            terms = _numbers(config.get("terms", {}), "terms")
            return cls(
                _field_weights(config.get("fields", {}), "fields"),
                {site.lower(): _field_weights(table, f'sites."{site}"') for site, table in sites.items()},
                {_one_term(term, segmenter): weight for term, weight in terms.items()},
            )
        except ValueError as error:
            raise UserError(f"{path}: {error}.") from error

    def count(self, segmenter: Segmenter, fields: Mapping[str, str], site: str = "") -> dict[str, float]:
        """Return, for each term, ``term weight × Σ field weight × occurrences in the field``."""
        field_weights = self._for_site(site)
        counts: dict[str, float] = {}
        for name, text in fields.items():
            weight = field_weights.get(name, 1.0)
            if text and weight:
                for term, occurrences in segmenter.count(text):
                    counts[term] = counts.get(term, 0.0) + weight * occurrences
        for term in self.terms.keys() & counts.keys():
            counts[term] *= self.terms[term]
            if not counts[term]:
                del counts[term]
        return counts

    def _for_site(self, host: str) -> dict[str, float]:
        """A site's section holds for its subdomains too, and the most specific one wins."""
        weights = {**DEFAULT_FIELDS, **self.fields}
        if self.sites:
            parts = host.lower().partition(":")[0].split(".")
            for site in [*(".".join(parts[start:]) for start in reversed(range(len(parts)))), host.lower()]:
                weights.update(self.sites.get(site, {}))
        return weights


def _section(table: Any, name: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"{name} must be a section, written [{name}]")
    return table


def _numbers(table: Any, name: str) -> dict[str, float]:
    for key, value in _section(table, name).items():
        if isinstance(value, dict):
            raise ValueError(f"[{name}] has a key with a dot after {key!r}. Put the whole name in quotes")
        if type(value) not in (int, float) or math.isnan(value) or not 0 <= value <= MAX_WEIGHT:
            raise ValueError(f"{key} in [{name}] is {value!r}, but a weight is a number from 0 to {MAX_WEIGHT}")
    return {key: float(value) for key, value in table.items()}


def _field_weights(table: Any, name: str) -> dict[str, float]:
    weights = {key.lower(): weight for key, weight in _numbers(table, name).items()}
    _require_known(weights, tuple(DEFAULT_FIELDS), "field")
    return weights


def _one_term(written: str, segmenter: Segmenter) -> str:
    terms = segmenter.terms(written)
    if len(terms) != 1:
        fate = f"is cut into {' '.join(terms)}" if terms else "is dropped as a stop word"
        raise ValueError(f"the term {written!r} {fate}. Weight other terms, or train a model with it in --words")
    return terms[0]


def _require_known(table: Mapping[str, Any], known: tuple[str, ...], kind: str) -> None:
    for key in table:
        if key not in known:
            raise ValueError(f"there is no {kind} {key!r}. Choose from {', '.join(known)}")
