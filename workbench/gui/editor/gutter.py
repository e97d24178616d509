"""Line numbers, with marks for problems and breakpoints, and a tick box for each condition."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.gui.editor.text_view import TextView
from workbench.gui.shared import theme

_BOX_COLUMN = 17


class Gutter(QWidget):
    """The margin to the left of the model's text."""

    rule_clicked = Signal(str)
    box_clicked = Signal(int, QPoint)  # The line, and where on the screen.
    asked = Signal(int, QPoint)  # For help on a line.

    def __init__(self, view: TextView) -> None:
        super().__init__(view)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._view = view
        self.marks: dict[int, str] = {}  # The severity, by line.
        self.breakpoints: frozenset[str] = frozenset()
        # Of the lines that are in sight: the rule that starts there, and which tests are in force.
        self.rules: dict[int, str] = {}
        self.boxes: dict[int, list[bool]] = {}
        self._followed: object = None
        self._pointed: tuple[int, bool] | None = None

    def follow_text(self) -> None:
        """Repaint, unless the lines in sight have the same numbers and marks as before."""
        view = self._view
        lines = view.firstVisibleBlock().blockNumber(), view.textCursor().blockNumber()
        if (state := (lines, view.blockCount(), self.rules, self.boxes)) != self._followed:
            self._followed = state
            self.update()

    def wanted_width(self) -> int:
        digits = max(2, len(str(self._view.blockCount())))
        return self.fontMetrics().horizontalAdvance("0" * (digits + 2)) + _BOX_COLUMN

    def _at(self, point: QPoint) -> tuple[int, bool]:
        """Return the line at a point (0 below the text), and whether it is among the boxes."""
        cursor = self._view.cursorForPosition(QPoint(0, point.y()))
        is_below = point.y() > self._view.cursorRect(cursor).bottom() + 1
        return 0 if is_below else cursor.blockNumber() + 1, point.x() > self.width() - _BOX_COLUMN

    def paintEvent(self, event: QPaintEvent) -> None:
        view, colours = self._view, theme.colours()
        painter, height = QPainter(self), self.fontMetrics().height()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(event.rect(), QColor(colours.stripe))
        offset, current = view.contentOffset(), view.textCursor().blockNumber() + 1
        for block in view.visible_blocks():
            top = view.blockBoundingGeometry(block).top() + offset.y()
            line = block.blockNumber() + 1
            cell = QRectF(3, top, self.width() - _BOX_COLUMN - 4, height)
            severity = self.marks.get(line)
            plain = colours.text if line == current else colours.muted
            pens = {"error": colours.red, "warning": colours.orange, None: plain}
            painter.setPen(QColor(pens[severity]))
            painter.drawText(cell, Qt.AlignmentFlag.AlignRight, str(line))
            is_set = self.rules.get(line) in self.breakpoints
            if is_set or (line in self.rules and self._pointed == (line, False)):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.translucent(colours.red, 1 if is_set else 0.35))
                painter.drawEllipse(QPointF(8, cell.center().y()), 5, 5)
            elif severity:
                painter.drawText(
                    cell, Qt.AlignmentFlag.AlignLeft, "✕" if severity == "error" else "!"
                )
            if line in self.boxes:
                box = QRectF(self.width() - _BOX_COLUMN + 4.5, round(cell.center().y()) - 4.5, 9, 9)
                self._draw_box(painter, box, line)

    def _draw_box(self, painter: QPainter, box: QRectF, line: int) -> None:
        colours, tested = theme.colours(), self.boxes[line]
        is_pointed = self._pointed == (line, True)
        edge = QColor(colours.blue) if is_pointed else theme.translucent(colours.muted, 0.6)
        painter.setPen(edge)
        painter.setBrush(QColor(colours.base))
        painter.drawRoundedRect(box, 2, 2)
        tick = [(2.2, 4.7), (3.9, 6.5), (6.9, 2.7)] if all(tested) else [(2.5, 4.5), (6.5, 4.5)]
        if any(tested):
            painter.setPen(QPen(QColor(colours.blue if is_pointed else colours.muted), 1.3))
            painter.drawPolyline([box.topLeft() + QPointF(*point) for point in tick])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointed = line, on_box = self._at(event.position().toPoint())
        acts = line in (self.boxes if on_box else self.rules)
        self.setCursor(Qt.CursorShape.PointingHandCursor if acts else Qt.CursorShape.ArrowCursor)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line, on_box = self._at(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if on_box and line in self.boxes:
            self.box_clicked.emit(line, event.globalPosition().toPoint())
        elif line in self.rules:
            self.rule_clicked.emit(self.rules[line])

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        line, on_box = self._at(event.pos())
        if on_box and line in self.boxes:
            text = (
                "Training tests this condition. Click to withhold it."
                if all(self.boxes[line])
                else "Withheld: in training, the agent has to learn this. Click to bring it back."
            )
        elif line in self.rules and line not in self.marks:
            text = "Click to pause when this rule fires, or to pause no longer (F9)."
        else:
            self.asked.emit(line, event.globalPos())
            return True
        QToolTip.showText(event.globalPos(), theme.tooltip(text), self)
        return True
