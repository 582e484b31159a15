"""The arguments of the ``topic`` spider."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from webclassify.crawling.arguments import DatedArguments, argument, media_kinds, one_of, page_count, word_list
from webclassify.crawling.seeds import named_file
from webclassify.entities import Subject
from webclassify.errors import UserError
from webclassify.files import read_text
from webclassify.files.paths import typed_path
from webclassify.find.focus.policy import PARTS, STRATEGIES, Policy
from webclassify.find.focus.taxonomy import open_taxonomy
from webclassify.find.focus.topic import Topic
from webclassify.labelling import Model
from webclassify.page import read_page
from webclassify.text.query import words_of

_WEB_PAGES = (".html", ".htm")
_SAMPLE_SUFFIXES = (".txt", ".md", *_WEB_PAGES)
_BETWEEN_SAMPLES = "\f"


def read_samples(text: str) -> tuple[str, ...]:
    """The text itself, or that of the file or of the folder's files that it names."""
    if not (path := named_file(text, _SAMPLE_SUFFIXES)):
        return tuple(sample.strip() for sample in text.split(_BETWEEN_SAMPLES))
    files = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in _SAMPLE_SUFFIXES]
    texts = (
        read_page(file.read_bytes()).text if file.suffix.lower() in _WEB_PAGES else read_text(file)
        for file in (files if path.is_dir() else [path])
    )
    if not (samples := tuple(filter(None, (text.replace(_BETWEEN_SAMPLES, "\n").strip() for text in texts)))):
        raise UserError(f"{path} holds no sample text. describe reads {', '.join(_SAMPLE_SUFFIXES)} files.")
    return samples


def part_list(text: str) -> tuple[str, ...]:
    parts = word_list(text.lower())
    if not set(parts) <= set(PARTS):
        raise ValueError(f"some of {', '.join(PARTS)}")
    return parts


@dataclass(frozen=True)
class TopicArguments(DatedArguments):
    IDENTITY = ("topic", "keywords", "describe", "exclude", "strategy", "scope")

    topic: tuple[str, ...] = argument(word_list, (), about="Labels or concepts from `webclassify topic list`")
    keywords: tuple[str, ...] = argument(word_list, (), about="Words that describe the topic, separated by commas")
    describe: tuple[str, ...] = argument(read_samples, (), about="A sample text, or a file or folder of them")
    exclude: tuple[str, ...] = argument(word_list, (), about="Words that put a page off the topic")
    subject: str | None = argument(str, about="A stored subject, in place of the four above")
    taxonomy: str | None = argument(lambda text: str(typed_path(text).resolve()), about="A file of concepts")
    strategy: str = argument(one_of(*STRATEGIES), "best-first", about="best-first, bfs or dfs")
    scope: str = argument(one_of("web", "site"), "web", about="web, or site to stay on the seeds' domains")
    keep: str | None = argument(one_of("topic", "all"), about="topic, or all for every article")
    media: tuple[str, ...] = argument(media_kinds, (), about="Download some of attachments, images, audio, video")
    using: tuple[str, ...] = argument(part_list, (), about="Parts of best-first to switch on")
    without: tuple[str, ...] = argument(part_list, (), about="Parts of best-first to switch off")
    tunnel_depth: int = argument(page_count, Policy.tunnel_depth, about="Off-topic pages to cross in a row")
    tunnel_width: int = argument(
        page_count, Policy.tunnel_width, about="Links of a site that may wait behind off-topic pages"
    )

    def default_name(self, spider: str) -> str:
        """The subject's name counts, and not its words: a crawl goes on when they are edited."""
        name = super().default_name(spider)
        return f"{name}-{self.subject}" if self.subject else name

    def steered_by(self, subject: Subject) -> Self:
        if self.names_a_topic or self.exclude:
            raise UserError("Give either a subject, or topic, keywords, describe and exclude.")
        wanted, ruled_out = (tuple(words_of(subject.query, wanted=wanted)) for wanted in (True, False))
        examples = tuple(subject.examples.values())
        return replace(self, topic=tuple(subject.labels), keywords=wanted, describe=examples, exclude=ruled_out)

    @property
    def names_a_topic(self) -> bool:
        return bool(self.topic or self.keywords or self.describe)

    @property
    def keeps_all(self) -> bool:
        return self.keep == "all" if self.keep else not self.names_a_topic

    @property
    def policy(self) -> Policy:
        return Policy(
            Policy.parts.union(self.using).difference(self.without),
            self.tunnel_depth,
            self.tunnel_width,
            self.keeps_all,
        )

    def given_topic(self, model: Model) -> Topic:
        taxonomy = open_taxonomy(Path(self.taxonomy)) if self.taxonomy else None
        return Topic.given(model, self.topic, self.keywords, self.describe, self.exclude, taxonomy)

    def to_save(self, given: Mapping[str, str]) -> dict[str, str]:
        whole = {"describe": _BETWEEN_SAMPLES.join(self.describe), "taxonomy": self.taxonomy}
        return super().to_save(given) | {name: text for name, text in whole.items() if text}
