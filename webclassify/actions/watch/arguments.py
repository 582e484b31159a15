"""The arguments of the ``collect`` spider."""

from collections.abc import Mapping
from dataclasses import dataclass

from webclassify.actions.arguments import DatedArguments, argument, model_reference, page_count, word_list

_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "on", "是", "需要", "√", "✓"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "off", "否", "不", "不需要", "×"), False),
}
_MEDIA = {"attachments": "attachment", "images": "image", "audio": "audio", "video": "video"}
MAX_REREAD_DAYS = 36_500


def yes_or_no(text: str) -> bool:
    if text.lower() not in _ANSWERS:
        raise ValueError("yes or no")
    return _ANSWERS[text.lower()]


def day_count(text: str) -> int:
    if not text.isdecimal() or int(text) > MAX_REREAD_DAYS:
        raise ValueError(f"a number of days from 0 to {MAX_REREAD_DAYS:,}")
    return int(text)


def media_kinds(text: str) -> tuple[str, ...]:
    """From "images,audio" to the kinds of ``Page.media``."""
    words = [word.lower() for word in word_list(text) if word.lower() != "none"]
    if any(word not in (*_MEDIA, *_MEDIA.values()) for word in words):
        raise ValueError(f"some of {', '.join(_MEDIA)}, or none")
    return tuple(_MEDIA.get(word, word) for word in words)


@dataclass(frozen=True)
class CollectArguments(DatedArguments):
    max_pages: int | None = argument(page_count, about="Requests in this run. Default: no limit")
    template: str | None = argument(model_reference, about="A template's file or stored name")
    render: bool = argument(yes_or_no, False, about="yes to fetch with a browser")
    quick: bool = argument(yes_or_no, False, about="yes to stop at the first list page with nothing new")
    reread_days: int | None = argument(day_count, about="Re-read only the notices of this many days")
    media: tuple[str, ...] = argument(
        media_kinds,
        ("attachment", "image"),
        about="Some of attachments, images, audio, video; or none. Default: attachments,images",
    )

    def to_save(self, given: Mapping[str, str]) -> dict[str, str]:
        """``quick`` holds for one run: a plain run must not inherit it."""
        saved = super().to_save(given) | ({"template": self.template} if self.template else {})
        return {name: value for name, value in saved.items() if name != "quick"}
