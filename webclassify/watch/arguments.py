"""The arguments of the ``collect`` spider."""

from collections.abc import Mapping
from dataclasses import dataclass

from webclassify.crawling.arguments import DatedArguments, argument, media_kinds, model_reference, page_count, yes_or_no
from webclassify.entities import ALL_DAYS


def day_count(text: str) -> int:
    if not text.isdecimal() or int(text) > ALL_DAYS:
        raise ValueError(f"a number of days from 0 to {ALL_DAYS:,}")
    return int(text)


@dataclass(frozen=True)
class CollectArguments(DatedArguments):
    max_pages: int | None = argument(page_count, about="Requests in this run. Default: no limit")
    template: str | None = argument(model_reference, about="A template's file or stored name")
    quick: bool = argument(yes_or_no, False, about="yes to stop at the first list page with nothing new")
    scheduled: bool = argument(yes_or_no, False, about="yes to re-read only the notices whose turn it is")
    reread_days: int | None = argument(day_count, about="Re-read only the notices of this many days")
    media: tuple[str, ...] = argument(
        media_kinds,
        ("attachment", "image"),
        about="Some of attachments, images, audio, video; or none. Default: attachments,images",
    )

    def to_save(self, given: Mapping[str, str]) -> dict[str, str]:
        """``quick`` and ``scheduled`` hold for one run: a plain run must not inherit them."""
        saved = super().to_save(given) | ({"template": self.template} if self.template else {})
        return {name: value for name, value in saved.items() if name not in ("quick", "scheduled")}
