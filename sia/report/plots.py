"""Plots as inline SVG. The style sheet colours them, so they follow light and dark."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from sia.report.markup import Element, percent, tag
from sia_shared.wire.evaluation import Curve, ReliabilityBin

LEFT, RIGHT, TOP, BOTTOM = 56, 440, 14, 270
TICKS = 5
COLOURS = 10


@dataclass(frozen=True)
class Axes:
    """Two rates, each from 0 to its `most`."""

    x_title: str
    y_title: str
    x_most: float = 1
    y_most: float = 1

    def x(self, rate: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * rate / self.x_most, 1)

    def y(self, rate: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * rate / self.y_most, 1)

    def line(self, points: Sequence[tuple[float, float]], kind: str) -> Element:
        path = " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)
        return tag("polyline", points=path, kind=kind)

    def dot(self, x: float, y: float, radius: float, tip: str) -> Element:
        return tag("circle", tag("title", tip), cx=self.x(x), cy=self.y(y), r=round(radius, 1))

    def draw(self, *marks: Element) -> Element:
        svg = tag("svg", viewBox="0 0 460 316", role="img")
        svg.set("aria-label", f"{self.y_title} against {self.x_title}")
        for tick in range(TICKS + 1):
            x, y = self.x_most * tick / TICKS, self.y_most * tick / TICKS
            svg.append(self.line([(0, y), (self.x_most, y)], "grid"))
            svg.append(tag("text", f"{x:.0%}", x=self.x(x), y=BOTTOM + 18))
            svg.append(tag("text", f"{y:.0%}", x=LEFT - 8, y=self.y(y) + 4, kind="left"))
        svg.append(tag("text", self.x_title, x=(LEFT + RIGHT) / 2, y=BOTTOM + 40))
        svg.append(tag("text", self.y_title, x=-(TOP + BOTTOM) / 2, y=11, transform="rotate(-90)"))
        svg.extend(marks)
        return svg


def reliability(bins: Sequence[ReliabilityBin]) -> Element:
    axes = Axes("Stated probability", "Share right")
    filled = [each for each in bins if each.count]
    fullest = max((each.count for each in filled), default=1)
    marks = tag("g", kind="series colour-0")
    marks.append(axes.line([(each.confidence, each.accuracy) for each in filled], "curve"))
    for each in filled:
        tip = f"{each.count} photos: said {each.confidence:.0%}, right {each.accuracy:.0%}"
        radius = 2.5 + 8 * sqrt(each.count / fullest)
        marks.append(axes.dot(each.confidence, each.accuracy, radius, tip))
    return axes.draw(axes.line([(0, 0), (1, 1)], "ideal"), marks)


def precision_recall(curves: Sequence[Curve]) -> Element:
    recall = _ceiling([rate for curve in curves for rate in curve.recall])
    precision = _ceiling([rate for curve in curves for rate in curve.precision])
    axes = Axes("Recall", "Precision", recall, precision)
    legend, series = tag("ul", kind="legend"), []
    for number, curve in enumerate(curves):
        colour = f"colour-{number % COLOURS}"
        points = list(zip(curve.recall, curve.precision, strict=True))
        marks = tag("g", axes.line(points, "curve"), kind=f"series {colour}")
        for answers, (x, y) in enumerate(points, 1):
            tip = f"{curve.name}, nearest {answers}: precision {percent(y)}, recall {percent(x)}"
            marks.append(axes.dot(x, y, 2.2, tip))
        series.append(marks)
        legend.append(tag("li", curve.name, kind=colour))
    return tag("figure", axes.draw(*series), legend)


def _ceiling(rates: list[float]) -> float:
    """The lowest end of an axis that holds every rate and has round ticks."""
    return next((end for end in (0.05, 0.1, 0.25, 0.5, 0.75) if max(rates, default=0) <= end), 1)
