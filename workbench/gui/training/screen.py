"""What the model sees and hears, where it attends and points, and what it has typed and said."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from workbench.engine.vision.features import font_metrics
from workbench.engine.vision.items import Drawing
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, Panel, column, container, row
from workbench.learning.snapshot import Snapshot

_Mark = tuple[float, float] | None

# The corners of each polygon, as shares of its width and height.
_POLYGONS = {
    "square": ((0, 0), (1, 0), (1, 1), (0, 1)),
    "triangle": ((0.5, 0), (1, 1), (0, 1)),
    "diamond": ((0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)),
}
_SMALLEST_TEXT = 9  # Pixels.
_ARROW = ((0, 0), (0, 15), (3.5, 11.5), (6, 17), (8.5, 16), (6, 10.5), (11, 10.5))


def extent_of(drawings: Iterable[Drawing], margin: int) -> QRectF:
    """Return the smallest rectangle that holds the drawings, with a margin around each."""
    extent = QRectF()
    for drawing in drawings:
        extent |= _box(drawing).normalized().adjusted(-margin, -margin, margin, margin)
    return extent


def _box(drawing: Drawing) -> QRectF:
    return QRectF(drawing.x, drawing.y, drawing.width, drawing.height)


class ScreenView(QWidget):
    """Draws the screen, with the model's attention and its mouse."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The model's screen")
        self.setMinimumSize(120, 30)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.items: tuple[Drawing, ...] = ()
        self._marks: tuple[_Mark, _Mark, _Mark] = None, None, None  # Attention, cursor and click.
        self.extent = QRectF()  # It only grows during a run, so that the picture holds still.

    def show_screen(self, snapshot: Snapshot) -> None:
        marks = snapshot.focus, snapshot.cursor, snapshot.click
        if (snapshot.screen, marks) == (self.items, self._marks) and self.extent.isValid():
            return
        self.items, self._marks = snapshot.screen, marks
        self.extent |= extent_of(self.items, 10)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), Qt.GlobalColor.white)  # As the model sees it, in any theme.
        painter.setPen(QColor(theme.colours().border))
        painter.drawRect(self.rect())
        painter.setPen(QColor(theme.LIGHT.muted))
        if not self.extent.isValid():
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "blank")
            return
        scale = min(2.4, self.width() / self.extent.width(), self.height() / self.extent.height())
        centre = self.extent.center()
        view = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(scale, scale)
        painter.setTransform(view.translate(-centre.x(), -centre.y()))
        for drawing in self.items:
            draw(painter, drawing)
        focus, cursor, click = self._marks
        if focus:
            painter.setPen(QPen(theme.translucent("#0072b2", 0.55), 1))
            painter.setBrush(theme.translucent("#56b4e9", 0.18))
            painter.drawEllipse(QPointF(*focus), 11, 11)
        painter.resetTransform()  # The mouse keeps its size, however small the picture is.
        if click:
            painter.setPen(QPen(QColor("#d55e00"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(view.map(QPointF(*click)), 7, 7)
        if cursor:
            tip = view.map(QPointF(*cursor))
            painter.setPen(QPen(Qt.GlobalColor.black, 1))
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(QPolygonF([tip + QPointF(*corner) for corner in _ARROW]))


def draw(painter: QPainter, drawing: Drawing) -> None:
    """Paint one item, at its place in the task's own pixels."""
    box, shape = _box(drawing), drawing.shape
    name = drawing.color.replace("dark-yellow", "olive").replace("-", "")
    ink = colour = QColor(name if QColor.isValidColorName(name) else "black")
    painter.setPen(QPen(colour.darker(140), 1))
    painter.setBrush(colour)
    if shape == "line":
        painter.setPen(QPen(colour, 2))
        painter.drawLine(box.topLeft(), box.bottomRight())
    elif shape == "button":
        painter.setBrush(theme.translucent(colour.name(), 0.3))
        painter.drawRoundedRect(box, 4, 4)
        ink = QColor("black")
    elif shape == "circle":
        painter.drawEllipse(box)
    elif shape in _POLYGONS:
        corners = [QPointF(x * box.width(), y * box.height()) for x, y in _POLYGONS[shape]]
        painter.drawPolygon(QPolygonF(corners).translated(box.topLeft()))
    elif shape != "text":  # An image, or a feature of the task's own.
        painter.setPen(QPen(colour, 1, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)
    if drawing.text:
        _write(painter, drawing, ink)


def _write(painter: QPainter, drawing: Drawing, ink: QColor) -> None:
    """Write each line where the model finds it: from the left edge, or centred on a shape."""
    font = theme.code_font()
    legible = round(_SMALLEST_TEXT / painter.transform().m11())  # In a picture that is shrunk.
    font.setPixelSize(max(1, drawing.font_size, min(legible, 3 * drawing.font_size)))
    painter.setFont(font)
    painter.setPen(ink)
    step, _, line_height = font_metrics(drawing.font_size)
    lines = drawing.text.split("\n")
    top = drawing.y + (drawing.height - line_height * len(lines)) / 2
    for at, line in enumerate(lines):
        width = step * len(line)
        indent = 1 if drawing.shape == "text" and len(lines) > 1 else (drawing.width - width) / 2
        cell = QRectF(drawing.x + indent, top + line_height * at, width, line_height)
        painter.drawText(cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, line)


class ScreenPanel(Panel):
    """The Screen panel: the picture, and below it the time, the responses and the next choice."""

    def __init__(self) -> None:
        self.view = ScreenView()
        self.time, self.choice = Label(colour="muted", wrap=False), Label(wrap=False)
        self.said = Label(colour="muted", wrap=False)
        self.heard = Label(colour="muted", wrap=False)
        self.said.hide()
        self.heard.hide()
        lines = self.heard, self.said, row(self.time, self.choice)
        content = container(column(self.view, *lines, margin=2, stretch=0, spacing=1))
        super().__init__("The model's screen appears here.", content, "monitor")

    def restart(self) -> None:
        """Forget the size of the last run's picture, as another begins."""
        self.view.extent = QRectF()
        self.said.hide()
        self.heard.hide()

    def clear(self) -> None:
        self.restart()
        self.set_filled(False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.view.show_screen(snapshot)
        keys = f"   keys: {' '.join(snapshot.keys[-3:])}" if snapshot.keys else ""
        self.time.setText(f"{snapshot.seconds:.3f} s{keys}" if snapshot.has_clock else "observed")
        for label, title, words in (
            (self.heard, "sound", snapshot.sounds),
            (self.said, "said", snapshot.said),
        ):
            if words or not label.isHidden():  # It stays, so that the picture holds still.
                label.say(f"{title}: {', '.join(words[-3:])}" if words else " ")
        self.choice.setText(f"Next: {snapshot.choice}" if snapshot.choice else "")
        self.set_filled(True)
