"""A confusion matrix as a picture."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from webclassify.errors import UserError
from webclassify.files import write_bytes
from webclassify.labelling.evaluation import Confusion

_FORMATS = ("png", "svg", "pdf")
_MAX_LABELS = 100


def check_drawable(path: Path, labels: set[str]) -> None:
    """Raise now what drawing would raise after the long work."""
    if path.suffix.lower()[1:] not in _FORMATS:
        raise UserError(f"Cannot draw {path}: its name must end in .{', .'.join(_FORMATS)}.")
    if len(labels) > _MAX_LABELS:
        raise UserError(f"Cannot draw {len(labels)} labels: the limit is {_MAX_LABELS}.")
    font_for("".join(labels))


def draw_confusion(confusion: Confusion, title: str, path: Path) -> None:
    """Draw true labels down and answers across, shaded by each cell's share of its row."""
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties

    rows = confusion.labels
    others = {answer for _, answer in confusion.counts}.difference(rows)
    columns = [*rows, *sorted(others, key=lambda answer: (answer is None, answer))]
    names = [answer or "(null)" for answer in columns]
    counts = np.array([[confusion.counts[truth, answer] for answer in columns] for truth in rows])
    shares = counts / counts.sum(axis=1, keepdims=True)
    font = font_for("".join(names))
    plain: dict[str, Any] = {"fontproperties": FontProperties(fname=font), "parse_math": False}

    figure = Figure(figsize=(3 + 0.45 * len(columns), 2 + 0.45 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(columns)), names, rotation=45, ha="right", rotation_mode="anchor", **plain)
    axes.set_yticks(range(len(rows)), rows, **plain)
    axes.set(xlabel="Answer", ylabel="True label")
    axes.set_title(title, fontsize=10)
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, fontsize=8)
    figure.savefig(picture := io.BytesIO(), format=path.suffix.lower()[1:], dpi=150)
    write_bytes(path, picture.getvalue())


def font_for(text: str) -> str:
    """Return the file of an installed font that has every character of ``text``."""
    try:
        from matplotlib import font_manager
    except ImportError as error:
        raise UserError("Pictures need matplotlib. Install webclassify's 'plots' extra.") from error
    wanted = {ord(character) for character in text if character.isprintable()}
    # matplotlib's own list of fonts is cached, and misses one installed since.
    for path in [font_manager.findfont("DejaVu Sans"), *sorted(font_manager.findSystemFonts())]:
        try:
            if wanted <= font_manager.get_font(path).get_charmap().keys():
                return str(path)
        except (OSError, RuntimeError):  # a bitmap or damaged font
            continue
    raise UserError(
        "No installed font has the labels' characters. Install a Chinese one, such as Noto Sans CJK; "
        "on Debian or Ubuntu: apt-get install fonts-wqy-microhei"
    )
