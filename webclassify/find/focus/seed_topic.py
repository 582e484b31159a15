"""Take the topic from the seed pages."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from webclassify.find.focus.topic import Terms, Topic, blend, scaled, term_vector
from webclassify.find.focus.traps import shape_of
from webclassify.labelling import Model
from webclassify.page import Page
from webclassify.page.urls import site_of

MIN_HEADLINE_LENGTH = 6
MIN_HEADLINES = 3
MIN_SHARE_OF_HEADLINES = 0.4
SUBJECT_COUNT = 3  # a word of the site's name that the page uses this often is a subject too


@dataclass(frozen=True)
class Seed:
    """What one seed page says."""

    key: int
    site: str  # where it was found, which may be another domain than the one given
    label: str | None
    terms: Terms

    @classmethod
    def read(cls, key: int, page: Page, model: Model) -> Self:
        counts = _own_terms(page, model)
        if page.page_type == "hub":
            label = _label_of_list(model, page)
        else:
            label = model.predict(model.vectorise([counts]))[0].label
        return cls(key, site_of(page.url), label, term_vector(counts))


@dataclass(frozen=True)
class Seeds:
    """What the seed pages read so far say together. It is a guess, so a page may fit the labels or the terms."""

    keys: frozenset[int] = frozenset()
    sites: frozenset[str] = frozenset()
    topic: Topic = field(default_factory=Topic)

    def plus(self, seed: Seed) -> "Seeds":
        if seed.key in self.keys:
            return self
        labels = tuple(dict.fromkeys([*self.topic.labels, *filter(None, [seed.label])]))
        terms = blend([scaled(self.topic.terms, len(self.keys) ** 0.5), seed.terms])
        return Seeds(self.keys | {seed.key}, self.sites | {seed.site}, Topic(labels, terms, either=True))

    def state(self) -> dict[str, Any]:
        topic = {"labels": self.topic.labels, "terms": self.topic.terms}
        return {"seeds_read": sorted(self.keys), "sites": sorted(self.sites), "topic": topic}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        if "seeds_read" not in state:
            return cls()
        topic = Topic(tuple(state["topic"]["labels"]), state["topic"]["terms"], either=True)
        return cls(frozenset(state["seeds_read"]), frozenset(state["sites"]), topic)


def _own_terms(page: Page, model: Model) -> dict[str, float]:
    """Without the site's name, which is in the meta tags, a home page's title, the source and the links home."""
    homes = [link for link in page.links if shape_of(link.url) == "/" and site_of(link.url) == site_of(page.url)]
    names = [link.anchor for link in homes] + [page.source or ""]
    if page.page_type == "hub" and shape_of(page.url) == "/":
        names.append(page.title)
    in_body = Counter(model.segmenter.terms(page.fields["body"]))
    of_name = {term for term in model.segmenter.terms("\n".join(names)) if in_body[term] < SUBJECT_COUNT}
    counts = model.segment({**page.fields, "meta": ""})
    return {term: count for term, count in counts.items() if term not in of_name}


def _label_of_list(model: Model, hub: Page) -> str | None:
    """The headlines vote: read as one text, a portal's mixed front page would get some label too."""
    own_lists = hub.fields.get("body", "")
    anchors = (link.anchor for link in hub.links)
    headlines = [anchor for anchor in anchors if len(anchor) >= MIN_HEADLINE_LENGTH and anchor in own_lists]
    if len(headlines) < MIN_HEADLINES:
        return None
    vectors = model.vectorise([model.segment({"body": headline}) for headline in headlines])
    voters = model.affinities(vectors)[vectors.getnnz(axis=1) > 0]
    for winner, votes in Counter(voters.argmax(axis=1).tolist()).most_common(1):
        if votes >= MIN_SHARE_OF_HEADLINES * len(headlines):
            return str(model.labels[winner])
    return None
