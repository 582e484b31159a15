"""Take the topic from the seed pages."""

from collections import Counter
from collections.abc import Mapping

from webclassify.focus.topic import Topic, blend, term_vector
from webclassify.labelling import Model
from webclassify.page import Page

MIN_HEADLINE_LENGTH = 6
MIN_HEADLINES = 3
MIN_SHARE_OF_HEADLINES = 0.4


def widen(topic: Topic, seeds_seen: int, model: Model, seed: Page, counts: Mapping[str, float]) -> Topic:
    """Add one more seed page to a topic taken from ``seeds_seen`` others."""
    label = _label_of_list(model, seed) if seed.page_type == "hub" else _label_of_article(model, counts)
    labels = tuple(dict.fromkeys([*topic.labels, *filter(None, [label])]))
    so_far = {term: weight * seeds_seen**0.5 for term, weight in topic.terms.items()}
    return Topic(labels, blend([so_far, term_vector(counts)]), from_seeds=True)


def _label_of_article(model: Model, counts: Mapping[str, float]) -> str | None:
    return model.predict(model.vectorise([counts]))[0].label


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
