"""A line chart for data that grows while it is watched, and a legend that switches its lines.

A plotting library repaints all of a plot for each new point, which at 30 frames a second takes
half of a training's time in a large window. This chart repaints only the strip that has changed.
"""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, QSize, Qt, Signal, Slot
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from workbench.gui.shared import theme

Numbers = NDArray[Any]
_HUES = ("blue", "orange", "green", "purple", "muted", "red")
_REACH = 4  # Pixels: how far a line's ink can lie from its points.
_ROOM_FOR_UNIT = 13  # Lines of text. A narrower axis needs all its room for numbers.
_Align = Qt.AlignmentFlag


class Stroke(NamedTuple):
    """How a line or a band is drawn."""

    hue: str  # A field of the theme's colours.
    width: float = 1.0  # With 0 it is a band.
    opacity: float = 1.0
    is_dashed: bool = False

    @property
    def colour(self) -> QColor:
        return theme.translucent(getattr(theme.colours(), self.hue), self.opacity)

    @property
    def pen(self) -> QPen:
        if self.is_dashed:
            return QPen(self.colour, self.width, Qt.PenStyle.DashLine)
        return QPen(self.colour, self.width, c=Qt.PenCapStyle.FlatCap)


LEVEL = Stroke("text", 1, 0.7, is_dashed=True)


def numbered_stroke(number: int, width: float) -> Stroke:
    """Return the stroke of a seed or a rule. After six, the hues return paler."""
    return Stroke(_HUES[number % len(_HUES)], width, 0.5 if number // len(_HUES) % 2 else 1)


class Line(NamedTuple):
    """A line through points in the order of `x`, or with `low`, the band from there to `y`."""

    stroke: Stroke
    x: Numbers
    y: Numbers
    low: Numbers | None = None


class Axes(NamedTuple):
    """A chart's ranges, and what is drawn behind its lines."""

    x: tuple[float, float] = 0, 1
    y: tuple[float, float] = 0, 1
    is_log: bool = False  # Of x.
    is_share: bool = False  # Of y.
    level: float | None = None  # A dashed horizontal line.
    mark: tuple[float, str] | None = None  # A vertical line, and its label.


def ticks(low: float, high: float, most: float) -> list[float]:
    """Return round numbers within a range, about so many and at least two."""
    rough = (high - low) / max(1.5, most)
    unit = 10 ** floor(log10(rough))
    steps = [unit * n for n in (10, 5, 2, 1, 0.5, 0.2) if unit * n <= rough * 1.6]
    step = next((each for each in steps if floor(high / each) > ceil(low / each)), steps[-1])
    return [round(n * step, 12) for n in range(ceil(low / step), floor(high / step + 1e-9) + 1)]


def range_of(values: Sequence[Numbers]) -> tuple[float, float]:
    """Return a range that holds the values, with a margin."""
    joined = np.concatenate([[], *values])
    joined = joined[np.isfinite(joined)]
    low, high = (float(joined.min()), float(joined.max())) if joined.size else (0.0, 1.0)
    margin = 0.08 * (high - low) if high - low > 1e-9 * abs(high) else max(0.5, abs(high) / 10)
    return low - margin, high + margin


class Chart(QWidget):
    """A line chart with a title. `unit` names the numbers along the x axis."""

    def __init__(self, title: str, unit: str, mark_hue: str = "text") -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(120, 100)
        self.title, self._unit, self._mark_hue = title, unit, mark_hue
        self.lines: Sequence[Line] = ()
        self.axes = Axes()

    def plot(self, lines: Sequence[Line], axes: Axes) -> None:
        """Show these lines in place of the last."""
        before, self.lines = self.lines, lines
        if axes != self.axes or [n.stroke for n in lines] != [n.stroke for n in before]:
            self.axes = axes
            self.update()
        elif spans := list(filter(None, map(_changed_span, before, lines))):
            area = self._area()
            for left, right in self._across(np.array(spans), area).astype(int).tolist():
                strip = QRect(left - _REACH, area.top(), right - left + 2 * _REACH, area.height())
                self.update(strip & area)

    def _area(self) -> QRect:
        line = self.fontMetrics().height()
        return self.rect().adjusted(round(2.6 * line), line + 10, -theme.PAD, -line - 6)

    def _across(self, x: Numbers, area: QRect) -> Numbers:
        low, high = self.axes.x
        if self.axes.is_log:
            x, low, high = np.log10(np.maximum(x, low)), log10(low), log10(high)
        return area.left() + (x - low) * ((area.width() - 2) / (high - low))

    def _down(self, y: Numbers, area: QRect) -> Numbers:
        low, high = self.axes.y
        pixels = area.bottom() - (y - low) * (area.height() / (high - low))
        return np.minimum(np.maximum(pixels, -1e4), 1e4)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, colours, dirty = self._area(), theme.colours(), event.rect()
        with QPainter(self) as painter:
            painter.fillRect(dirty, QColor(colours.base))
            self._draw_axes(painter, area, with_words=not area.contains(dirty))
            painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
            for line in self.lines:
                self._draw_line(painter, line, area, dirty)
            self._draw_guides(painter, area)

    def _draw_axes(self, painter: QPainter, area: QRect, with_words: bool) -> None:
        axes, colours, metrics = self.axes, theme.colours(), self.fontMetrics()
        line, levels = metrics.height(), ticks(*axes.y, area.height() / metrics.height() / 2)
        heights = self._down(np.array(levels), area).round().tolist()
        painter.setPen(QColor(colours.line))
        painter.drawLines([QLineF(area.left(), y, area.right(), y) for y in heights])
        painter.setPen(QColor(colours.border))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        if not with_words:
            return
        painter.setPen(QColor(colours.text))
        title = metrics.elidedText(
            self.title, Qt.TextElideMode.ElideRight, self.width() - theme.GAP
        )
        left = min(area.left(), self.width() - metrics.horizontalAdvance(title) - 2)
        painter.drawText(QRect(left, 4, self.width(), line), _Align.AlignLeft, title)
        painter.setPen(QColor(colours.muted))
        for value, y in zip(levels, heights, strict=True):
            text = f"{value:.0%}" if axes.is_share else _number(value)
            painter.drawText(
                QRectF(0, y - line / 2, area.left() - 5, line), _Align.AlignRight, text
            )
        if axes.is_log:
            values = [10.0**n for n in range(floor(log10(axes.x[1])) + 1)]
        else:
            values = ticks(*axes.x, area.width() / line / 3.6)
        below = QRectF(area.left(), area.bottom() + 5, area.width() + theme.GAP, line)
        unit = self._unit if area.width() > _ROOM_FOR_UNIT * line else ""
        painter.drawText(below, _Align.AlignRight, unit)
        free = self.width() - metrics.horizontalAdvance(unit) - theme.GAP * bool(unit)
        for value, x in zip(values, self._across(np.array(values), area).tolist(), strict=True):
            if x + metrics.horizontalAdvance(text := _number(value)) / 2 < free:
                painter.drawLine(QLineF(x, area.bottom(), x, area.bottom() + 3))
                painter.drawText(QRectF(x - 50, below.top(), 100, line), _Align.AlignHCenter, text)

    def _draw_line(self, painter: QPainter, line: Line, area: QRect, dirty: QRect) -> None:
        across = self._across(line.x, area)
        first, last = across.searchsorted([dirty.left() - _REACH, dirty.right() + _REACH]).tolist()
        part = slice(max(0, first - 1), last + 1)
        xs = across[part].tolist()
        points = list(map(QPointF, xs, self._down(line.y[part], area).tolist()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, line.low is None)
        if line.low is not None:
            lows = list(map(QPointF, xs, self._down(line.low[part], area).tolist()))
            painter.setPen(line.stroke.colour)  # Or a band without height would not be seen.
            painter.setBrush(line.stroke.colour)
            painter.drawPolygon(points + lows[::-1])
        elif len(across) == 1:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(line.stroke.colour)
            painter.drawEllipse(points[0], 2.5, 2.5)
        else:  # Qt strokes separate segments many times faster than one wide path.
            painter.setPen(line.stroke.pen)
            painter.drawLines(list(map(QLineF, points, points[1:])))

    def _draw_guides(self, painter: QPainter, area: QRect) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if self.axes.level is not None:
            y = round(self._down(np.array(self.axes.level), area).item())
            painter.setPen(LEVEL.pen)
            painter.drawLine(area.left(), y, area.right(), y)
        if self.axes.mark:
            value, text = self.axes.mark
            x = round(self._across(np.array(value), area).item())
            painter.setPen(QColor(getattr(theme.colours(), self._mark_hue)))
            painter.drawLine(x, area.top(), x, area.bottom())
            box = self.fontMetrics().boundingRect(text).adjusted(-3, 0, 5, 0)
            box.moveTop(area.top())
            box.moveLeft(max(area.left(), min(x + 2, area.right() - box.width())))
            if text:
                painter.fillRect(box, theme.translucent(theme.colours().base, 0.8))
                painter.drawText(box, _Align.AlignCenter, text)


def _changed_span(old: Line, new: Line) -> tuple[float, float] | None:
    """Return the range of x in which two lines differ, if they do."""
    if old is new:
        return None
    size = min(len(old.x), len(new.x))
    differs = (old.x[:size] != new.x[:size]) | (old.y[:size] != new.y[:size])
    if old.low is not None and new.low is not None:
        differs |= old.low[:size] != new.low[:size]
    first = int(differs.argmax()) if differs.any() else size
    if first == len(old.x) == len(new.x):
        return None
    ends = [line.x for line in (old, new) if len(line.x)]
    return min(x[max(0, first - 1)] for x in ends), max(x[-1] for x in ends)


def _number(value: float) -> str:
    size, suffix = (1e6, "M") if abs(value) >= 1e6 else (1e3, "k") if abs(value) >= 1e3 else (1, "")
    return f"{value / size:.5g}{suffix}".replace("-", "\N{MINUS SIGN}")


class Legend(QListWidget):
    """Names the lines of some charts. Unticking a name hides its line."""

    switched = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Legend")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.hidden: set[str] = set()
        self.keys: dict[str, Stroke] = {}
        self.itemChanged.connect(self._switch)

    def show_keys(self, keys: dict[str, Stroke], tips: dict[str, str] | None = None) -> None:
        """List these names, each with a sample of its line. Those that were unticked stay so."""
        self.keys = keys
        self.clear()
        for name, stroke in keys.items():
            item = QListWidgetItem(_sample(stroke), name)
            item.setSizeHint(QSize(0, self.fontMetrics().height() + 3))
            item.setToolTip(theme.tooltip((tips or {}).get(name, name)))
            states = Qt.CheckState
            item.setCheckState(states.Unchecked if name in self.hidden else states.Checked)
            self.addItem(item)
        widest = max(map(self.fontMetrics().horizontalAdvance, keys), default=0)
        self.setFixedWidth(min(widest, 10 * self.fontMetrics().height()) + 76)

    @Slot(QListWidgetItem)
    def _switch(self, item: QListWidgetItem) -> None:
        is_shown = item.checkState() == Qt.CheckState.Checked
        self.hidden = self.hidden - {item.text()} if is_shown else self.hidden | {item.text()}
        self.switched.emit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():
            for at, stroke in enumerate(self.keys.values()):
                self.item(at).setIcon(_sample(stroke))


def _sample(stroke: Stroke) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setPen(stroke._replace(width=3 * stroke.width or 30).pen)
        painter.drawLine(0, 24, 48, 24)
    return QIcon(pixmap)
