"""The arguments of the ``collect`` spider."""

from collections.abc import Mapping
from dataclasses import dataclass

from webclassify.actions.arguments import DatedArguments, argument, model_reference, page_count, word_list

_MEDIA = {"attachments": "attachment", "images": "image", "audio": "audio", "video": "video"}
_MAX_DAYS = 36_500


def yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "true", "1", "on", "是", "no", "false", "0", "off", "否"):
        raise ValueError("yes or no")
    return text.lower() in ("yes", "true", "1", "on", "是")


def day_count(text: str) -> int:
    if not text.isdecimal() or int(text) > _MAX_DAYS:
        raise ValueError(f"a number of days from 0 to {_MAX_DAYS:,}")
    return int(text)


def media_kinds(text: str) -> tuple[str, ...]:
    """From "images,audio" to the kinds of ``Page.media``."""
    words = [word.lower() for word in word_list(text) if word.lower() != "none"]
    if any(word not in (*_MEDIA, *_MEDIA.values()) for word in words):
        raise ValueError(f"some of {', '.join(_MEDIA)}, or none")
    return tuple(_MEDIA.get(word, word) for word in words)


@dataclass(frozen=True)
class CollectArguments(DatedArguments):
    max_pages: int | None = argument(page_count)
    template: str | None = argument(model_reference)
    render: bool = argument(yes_or_no, False)
    quick: bool = argument(yes_or_no, False)
    reread_days: int | None = argument(day_count)
    media: tuple[str, ...] = argument(media_kinds, ("attachment", "image"))

    def to_save(self, given: Mapping[str, str]) -> dict[str, str]:
        """``quick`` holds for one run: a plain run must not inherit it."""
        saved = super().to_save(given) | ({"template": self.template} if self.template else {})
        return {name: value for name, value in saved.items() if name != "quick"}
