"""How well a run did, fetch by fetch."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from webclassify.errors import UserError
from webclassify.files import write_bytes
from webclassify.labelling.picture import check_drawable, font_for

MAX_POINTS = 500


class Point(NamedTuple):
    fetches: int
    precision: float  # the share of the fetches so far that brought an article on the topic
    information: float  # their summed relevance


@dataclass(frozen=True)
class Curve:
    name: str
    points: tuple[Point, ...]

    @classmethod
    def of(cls, name: str, fetches: Iterable[tuple[bool | None, float | None]]) -> Self:
        """From each fetch's verdict and relevance, in order. A long run is thinned out; its last point is kept."""
        points, step, hits, information, last = [], 1, 0, 0.0, None
        for count, (on_topic, relevance) in enumerate(fetches, 1):
            hits += bool(on_topic)
            information += relevance or 0.0
            last = Point(count, hits / count, information)
            if count % step == 0:
                points.append(last)
            if len(points) == MAX_POINTS:
                points, step = points[1::2], 2 * step
        return cls(name, (*points, last) if last and points[-1:] != [last] else tuple(points))

    @property
    def end(self) -> Point:
        return self.points[-1] if self.points else Point(0, 0.0, 0.0)


def check_picture(path: Path) -> None:
    """Raise now what drawing would raise after the crawls."""
    check_drawable(path, set())
    if not path.parent.is_dir():
        raise UserError(f"Cannot draw {path}: there is no folder {path.parent}.")


def draw_curves(curves: Sequence[Curve], path: Path) -> None:
    check_picture(path)
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties

    figure = Figure(figsize=(10, 4), layout="constrained")
    precision, information = figure.subplots(1, 2)
    lines = []
    for curve in curves:
        fetches = [point.fetches for point in curve.points]
        lines += precision.plot(fetches, [point.precision for point in curve.points])
        information.plot(fetches, [point.information for point in curve.points])
    precision.set(xlabel="Fetches", ylabel="Precision (harvest)", ylim=(0, 1))
    information.set(xlabel="Fetches", ylabel="Sum of information")
    names = [curve.name.replace("$", r"\$") for curve in curves]
    information.legend(lines, names, prop=FontProperties(fname=font_for("".join(names))))
    figure.savefig(picture := io.BytesIO(), format=path.suffix.lower()[1:], dpi=150)
    write_bytes(path, picture.getvalue())
