"""Which rule follows which: the rules in a column, with arrows down its two sides."""

from collections import Counter
from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPen, QPolygonF

from workbench.debugger.traces import START, transitions
from workbench.gui.debugger.picture import Picture
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Panel, scrolling
from workbench.tables import Table, make_table

_MOST_ARROWS = 1500  # On each side, the commonest.
_WIDEST_NAME = 220
_CENTRED = Qt.AlignmentFlag.AlignCenter


class Side(NamedTuple):
    """The arrows on one side of the graph: how often each rule followed each other."""

    title: str
    counts: Counter[tuple[str, str]]


class RuleGraph(Picture):
    """Draws the rules in a column, with an arrow from each to those that fired next."""

    rule_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__("Rule graph")
        self.sides: tuple[Side, ...] = ()
        self.rows: dict[str, int] = {}
        self._compares, self._box_width = False, 0
        self.exports.add_table("Transitions", "transitions", self._table)

    def show_sides(self, first: Side, second: Side | None) -> None:
        """Show two runs side by side, or one with backward arrows left and forward ones right."""
        shown = [first] if second is None else [second, first]
        names = (name for side in shown for pair in side.counts for name in pair)
        self.rows = rows = {name: at for at, name in enumerate(dict.fromkeys(names))}
        self._compares = second is not None
        if second is None:
            back = Counter({p: n for p, n in first.counts.items() if rows[p[1]] <= rows[p[0]]})
            first, second = Side("back", back), Side("onward", first.counts - back)
        self.sides = first, second
        widths = map(self.fontMetrics().horizontalAdvance, ["start", *rows])
        self._box_width = min(_WIDEST_NAME, max(widths)) + 20
        self.setMinimumHeight((len(rows) + 1) * (self.fontMetrics().height() + 7))
        self.update()

    def _box(self, rule: str) -> QRectF:
        line = self.fontMetrics().height()
        pitch = min(3.0 * line, (self.height() - line - 6) / len(self.rows))
        box = QRectF(0, 0, self._box_width, line + 3)
        box.moveCenter(QPointF(self.width() / 2, line + 4 + pitch * (self.rows[rule] + 0.5)))
        return box

    def draw(self, painter: QPainter, colours: theme.Colours, area: QRect) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        half, line = (self.width() - self._box_width) / 2, self.fontMetrics().height()
        for side, other, outward in zip(self.sides, self.sides[::-1], (-1, 1), strict=False):
            own = [pair for pair in side.counts if self._compares and pair not in other.counts]
            note = f" ({len(own)} of its own, dashed)" if own else ""
            painter.setPen(QColor(colours.muted))
            left = 0 if outward < 0 else self.width() - half
            painter.drawText(QRectF(left, 2, half, line), _CENTRED, side.title + note)
            for pair, count in side.counts.most_common(_MOST_ARROWS):
                start, end = map(self._box, pair)
                if start.united(end).adjusted(-half, -line, half, line).intersects(QRectF(area)):
                    differs = self._compares and pair not in other.counts
                    pen = QPen(QColor(colours.red if differs else colours.blue))
                    pen.setWidthF(min(3.0, 1 + log2(count) / 3))
                    pen.setStyle(Qt.PenStyle.DashLine if differs else Qt.PenStyle.SolidLine)
                    self._draw_arrow(painter, pen, start, end, outward, count)
        for rule in self.rows:
            if (box := self._box(rule)).intersects(QRectF(area)):
                painter.setPen(QColor(colours.muted))
                painter.setBrush(QColor(colours.base if rule == START else colours.window))
                painter.drawRoundedRect(box, 5, 5)
                painter.setPen(QColor(colours.muted if rule == START else colours.text))
                name = self.fontMetrics().elidedText(
                    rule, Qt.TextElideMode.ElideRight, _WIDEST_NAME
                )
                painter.drawText(box, _CENTRED, name or "start")

    def _draw_arrow(
        self, painter: QPainter, pen: QPen, source: QRectF, target: QRectF, outward: int, count: int
    ) -> None:
        """Draw an arrow between two rules' boxes. The further apart, the wider its bow."""
        edge = source.center().x() + outward * source.width() / 2
        start, end = QPointF(edge, source.center().y() + 4), QPointF(edge, target.center().y() - 4)
        distance, room = abs(end.y() - start.y()), (self.width() - source.width()) / 2 - 30
        bow = QPointF(outward * (24 + room * distance / (distance + 110)), 0)
        path = QPainterPath(start)
        path.cubicTo(start + bow, end + bow, end + QPointF(outward * 6, 0))
        painter.strokePath(path, pen)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(pen.color())
        barbs = (end + QPointF(outward * 8, side * 3.5) for side in (-1, 1))
        painter.drawPolygon(QPolygonF([end, *barbs]))
        if count > 1:
            painter.setPen(pen.color())
            text = f"{count:,}"
            box = QRectF(0, 0, self.fontMetrics().horizontalAdvance(text) + 8, source.height())
            box.moveCenter(path.pointAtPercent(0.5) + QPointF(outward * box.width() / 2, 0))
            painter.drawText(box, _CENTRED, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for rule in self.rows:
            if rule != START and self._box(rule).contains(event.position()):
                self.rule_chosen.emit(rule)

    def _table(self) -> Table:
        rows = [
            (side.title if self._compares else "run", *pair, count)
            for side in self.sides
            for pair, count in side.counts.items()
        ]
        return make_table(("policy", "rule", "next_rule", "count"), rows)


class RuleGraphPanel(Panel):
    """The Rule graph panel."""

    def __init__(self) -> None:
        self.graph = RuleGraph()
        placeholder = "Press Run or Train to see which rule follows which."
        super().__init__(placeholder, scrolling(self.graph), "workflow")
        self._shown: tuple[object, ...] = ()

    def clear(self) -> None:
        self._shown = ()
        self.set_filled(False)

    def show_firings(
        self, firings: Sequence[str], reference: Sequence[str] | None = None, title: str = "learned"
    ) -> None:
        if (firings, reference, title) != self._shown:
            self._shown = firings, reference, title
            beside = None if reference is None else Side("reference", transitions(reference))
            self.set_filled(bool(firings or reference))
            if firings or reference:
                self.graph.show_sides(Side(title, transitions(firings)), beside)
