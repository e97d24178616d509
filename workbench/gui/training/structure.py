"""The model's stack and the tree that it is building, as they grow."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Panel
from workbench.learning.snapshot import Snapshot
from workbench.tasks.trees import Tree

_GAP = 14
_CENTRED = Qt.AlignmentFlag.AlignCenter


class StructureView(QWidget):
    """Draws the model's stack beside the trees that it has built."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Stack and tree")
        self.stack: tuple[str, ...] = ()
        self.trees: tuple[Tree, ...] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), QColor(theme.colours().base))
        left = self._paint_stack(painter) + 2 * _GAP
        if not self.trees:
            return
        line = self.fontMetrics().height()
        width = sum(map(self._width, self.trees))
        depth = max(map(_depth, self.trees))
        room = QRectF(self.rect()).adjusted(left, _GAP / 2, -_GAP, -_GAP / 2)
        level = max(1.6 * line, min(3 * line, (room.height() - line) / max(1, depth - 1)))
        scale = min(1, room.width() / width, room.height() / (level * (depth - 1) + line))
        painter.translate(room.center().x() - scale * width / 2, room.top())
        painter.scale(scale, scale)
        x = 0.0
        for tree in self.trees:
            self._paint_tree(painter, tree, x, 0, level)
            x += self._width(tree)

    def _paint_stack(self, painter: QPainter) -> float:
        """Draw the stack, and return its width."""
        colours, metrics = theme.colours(), self.fontMetrics()
        width = max(map(metrics.horizontalAdvance, ("stack empty", *self.stack))) + _GAP
        height = min(metrics.height() + 8, self.height() / (len(self.stack) + 2))
        cell = QRectF(_GAP, self.height() - height - 4, width, height)
        painter.setPen(QColor(colours.muted))
        painter.drawText(cell, _CENTRED, "stack" if self.stack else "stack empty")
        for below, entry in enumerate(reversed(self.stack), 1):
            cell.translate(0, -height)
            painter.setBrush(
                theme.translucent(colours.blue, 0.35 if below == len(self.stack) else 0.1)
            )
            painter.setPen(QColor(colours.muted))
            painter.drawRect(cell)
            painter.setPen(QColor(colours.text))
            painter.drawText(cell, _CENTRED, entry)
        return width

    def _width(self, tree: Tree) -> float:
        own = self.fontMetrics().horizontalAdvance(tree.label) + _GAP
        return max(own, sum(map(self._width, tree.children)))

    def _paint_tree(self, painter: QPainter, tree: Tree, x: float, y: float, level: float) -> float:
        """Draw a tree, and return the x of the middle of its root."""
        colours, line, width = theme.colours(), self.fontMetrics().height(), self._width(tree)
        start = x + (width - sum(map(self._width, tree.children))) / 2
        tops = []
        for child in tree.children:
            tops.append(self._paint_tree(painter, child, start, y + level, level))
            start += self._width(child)
        middle = (tops[0] + tops[-1]) / 2 if tops else x + width / 2
        painter.setPen(QColor(colours.muted))
        for top in tops:
            painter.drawLine(QPointF(middle, y + line), QPointF(top, y + level))
        painter.setPen(QColor(colours.text if tops else colours.green))
        painter.drawText(QRectF(middle - width, y, 2 * width, line), _CENTRED, tree.label)
        return middle


def _depth(tree: Tree) -> int:
    return 1 + max(map(_depth, tree.children), default=0)


class StructurePanel(Panel):
    """The Stack and tree panel."""

    def __init__(self) -> None:
        self.view = StructureView()
        placeholder = "A model that keeps a stack or builds a tree, like the parser, is drawn here."
        super().__init__(placeholder, self.view)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.view.stack, self.view.trees = snapshot.stack, snapshot.trees
        self.view.update()
        if snapshot.stack or snapshot.trees:
            self.set_filled(True)
