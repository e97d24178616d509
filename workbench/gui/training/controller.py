"""The dual-policy agent's controller as a graph, beside its belief over the regions."""

from collections import defaultdict
from math import cos, hypot, pi, sin
from operator import attrgetter

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.gui.shared import theme
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Panel
from workbench.learning.controller import Controller, Edge, Region

_CENTRED = Qt.AlignmentFlag.AlignCenter
_LONGEST_LABEL = 130  # Pixels. The table has every edge in full.
_LABEL_PLACES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78)  # Along its arrow.
_FIRST = attrgetter("first")


class ControllerView(QWidget):
    """Draws the controller's regions in a ring, with arrows for its transitions."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Controller")
        self.controller = Controller((), (), ())

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), QColor(theme.colours().base))
        regions = self.controller.regions
        if not regions:
            painter.drawText(self.rect(), _CENTRED, "Nothing has been learned yet.")
            return
        left = self._paint_belief(painter)
        area = QRectF(self.rect()).adjusted(left + 70, 26, -70, -26)
        angles = (pi + 2 * pi * at / len(regions) for at in range(len(regions)))
        places = {
            region.number: area.center()
            + QPointF(area.width() * cos(a), area.height() * sin(a)) / 2
            for region, a in zip(_in_order_of_use(self.controller), angles, strict=True)
        }
        boxes = {r.number: self._box(r, places[r.number]) for r in regions}
        between: defaultdict[tuple[int, int], list[Edge]] = defaultdict(list)
        for edge in self.controller.edges:
            between[edge.source, edge.target].append(edge)
        paths = [self._paint_edge(painter, boxes[a], boxes[b]) for a, b in between]
        taken = list(boxes.values())
        for path, edges in zip(paths, between.values(), strict=True):
            self._paint_label(painter, path, edges, taken)
        for region in regions:
            self._paint_region(painter, region, boxes[region.number])

    def _paint_belief(self, painter: QPainter) -> float:
        """Draw bars of each region's belief and exploration, and return their width."""
        colours, regions = theme.colours(), self.controller.regions
        line = min(self.fontMetrics().height() + 3, self.height() / (len(regions) + 1.5))
        painter.setPen(QColor(colours.muted))
        painter.drawText(QRectF(24, 2, 56, line), _CENTRED, "belief")
        painter.drawText(QRectF(84, 2, 60, line), _CENTRED, "explores")
        for at, region in enumerate(regions, 1):
            top = 4 + at * line
            painter.drawText(QRectF(0, top, 22, line), _CENTRED, str(region.number))
            for x, share, colour in (
                (24, region.belief, colours.blue),
                (86, region.explores, colours.orange),
            ):
                painter.fillRect(QRectF(x, top + 2, 56, line - 4), QColor(colours.window))
                painter.fillRect(QRectF(x, top + 2, 56 * share, line - 4), QColor(colour))
        return 146

    def _title(self, region: Region) -> str:
        chance = max(region.actions)
        action = self.controller.actions[region.actions.index(chance)]
        start = "▸ " * (region is max(self.controller.regions, key=_FIRST))
        return f"{start}{region.number}: {action}" + (f" {chance:.0%}" if chance < 0.95 else "")

    def _box(self, region: Region, centre: QPointF) -> QRectF:
        metrics = self.fontMetrics()
        box = QRectF(
            0, 0, metrics.horizontalAdvance(self._title(region)) + 14, metrics.height() + 6
        )
        box.moveCenter(centre)
        return box

    def _paint_region(self, painter: QPainter, region: Region, box: QRectF) -> None:
        colours = theme.colours()
        painter.setPen(QPen(QColor(colours.blue), 1.5))
        painter.setBrush(theme.blend(colours.base, colours.blue, 0.08 + 0.4 * region.belief))
        painter.drawRoundedRect(box, 8, 8)
        painter.setPen(QColor(colours.text))
        painter.drawText(box, _CENTRED, self._title(region))

    def _paint_edge(self, painter: QPainter, source: QRectF, target: QRectF) -> QPainterPath:
        start, end = source.center(), target.center()
        path = QPainterPath(start)
        if source is target:
            rise = 44 if start.y() > self.height() / 2 else -44
            path.cubicTo(start + QPointF(-34, -rise), start + QPointF(34, -rise), end)
        else:
            way = end - start
            path.quadTo(
                start + way / 2 + QPointF(-way.y(), way.x()) * 30 / hypot(way.x(), way.y()), end
            )
        shares = (n / 100 for n in range(99, 50, -1))
        share = next((s for s in shares if not target.contains(path.pointAtPercent(s))), 0.5)
        tip = path.pointAtPercent(share)
        back = path.pointAtPercent(share - 0.02) - tip
        back *= 9 / (hypot(back.x(), back.y()) or 1)
        side = QPointF(-back.y(), back.x()) * 0.4
        colour = QColor(theme.colours().muted)
        painter.strokePath(path, QPen(colour, 1))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([tip, tip + back + side, tip + back - side]))
        return path

    def _paint_label(
        self, painter: QPainter, path: QPainterPath, edges: list[Edge], taken: list[QRectF]
    ) -> None:
        """Label an arrow, unless the label would cover something wherever it stood."""
        colours, metrics = theme.colours(), self.fontMetrics()
        seen = " / ".join(dict.fromkeys(edge.observation for edge in edges))
        text = metrics.elidedText(seen, Qt.TextElideMode.ElideRight, _LONGEST_LABEL)
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, metrics.height())
        for place in _LABEL_PLACES:
            box.moveCenter(path.pointAtPercent(place))
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                painter.fillRect(box, theme.translucent(colours.base, 0.85))
                painter.setPen(QColor(colours.green))
                painter.drawText(box, _CENTRED, text)
                return


def _in_order_of_use(controller: Controller) -> list[Region]:
    """Follow the most used edges from the start, so that the usual way runs round the ring."""
    left = {region.number: region for region in sorted(controller.regions, key=_FIRST)[::-1]}
    ring: list[Region] = []
    while left:
        onward = (e.target for e in controller.edges if ring and e.source == ring[-1].number)
        ring.append(left.pop(next((n for n in onward if n in left), next(iter(left)))))
    return ring


class ControllerPanel(Panel):
    """The Controller panel, which shows the controller as a graph and as a table."""

    def __init__(self) -> None:
        self.view = ControllerView()
        self.table = TextTable(
            ("In region", "It does", "And observes", "Goes to", "Chance"), wide=2
        )
        views = QTabWidget(tabPosition=QTabWidget.TabPosition.South, documentMode=True)
        views.addTab(self.view, "Graph")
        views.addTab(self.table, "Table")
        super().__init__("The dual-policy agent's controller and belief are drawn here.", views)

    def show_controller(self, controller: Controller) -> None:
        if controller.edges != self.view.controller.edges:
            edges = sorted(controller.edges, key=attrgetter("source"))
            self.table.show_rows(
                [
                    (e.source, e.action, e.observation, e.target, f"{e.probability:.0%}")
                    for e in edges
                ]
            )
        self.view.controller = controller
        self.view.update()
        self.set_filled(True)
