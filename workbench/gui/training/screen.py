"""What the model sees, where it attends, and what it has typed and said."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from workbench.engine.vision.features import CHARACTER_WIDTH, LINE_HEIGHT
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, Panel, column, holding
from workbench.learning.snapshot import Snapshot


class ScreenView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The model's screen")
        self.setMinimumSize(120, 50)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.items: tuple[tuple[str, int, int, str], ...] = ()
        self._focus: tuple[float, float] | None = None
        self.extent = QRectF()  # It only grows during a run, so that the picture holds still.

    def show_screen(self, snapshot: Snapshot) -> None:
        if (snapshot.screen, snapshot.focus) == (self.items, self._focus) and self.extent.isValid():
            return
        self.items, self._focus = snapshot.screen, snapshot.focus
        for text, x, y, _ in self.items:
            lines = text.split("\n")
            size = CHARACTER_WIDTH * max(map(len, lines)), LINE_HEIGHT * len(lines)
            self.extent |= QRectF(x, y, *size).adjusted(-10, -10, 10, 10)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), Qt.GlobalColor.white)  # As the model sees it, in any theme.
        painter.setPen(QColor(theme.colours().muted))
        painter.drawRect(self.rect())
        if not self.extent.isValid():
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "blank")
            return
        scale = min(2.0, self.width() / self.extent.width(), self.height() / self.extent.height())
        centre = self.extent.center()
        view = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(scale, scale)
        painter.setTransform(view.translate(-centre.x(), -centre.y()))
        if self._focus:
            painter.setPen(QPen(theme.translucent("#0072b2", 0.55), 1))
            painter.setBrush(theme.translucent("#56b4e9", 0.18))
            painter.drawEllipse(QPointF(*self._focus), 11, 11)
        font = theme.code_font()
        font.setPixelSize(12)
        painter.setFont(font)
        for text, x, y, colour in self.items:
            painter.setPen(QColor(colour.replace("-", "")))
            for row, line in enumerate(text.split("\n")):
                cell = QRectF(
                    x + 1, y + LINE_HEIGHT * row, CHARACTER_WIDTH * len(line), LINE_HEIGHT
                )
                painter.drawText(
                    cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, line
                )


class ScreenPanel(Panel):
    def __init__(self) -> None:
        self.view = ScreenView()
        self.time, self.choice = Label(colour="muted", wrap=False), Label(wrap=False)
        self.said = Label(colour="muted", wrap=False)
        self.said.hide()
        content = holding(column(self.view, self.time, self.said, self.choice, margin=2))
        super().__init__("What the model sees will appear here when you run or train it.", content)

    def clear(self) -> None:
        self.view.extent = QRectF()
        self.said.hide()
        self.set_filled(False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.view.show_screen(snapshot)
        keys = f"   keys: {' '.join(snapshot.keys[-6:])}" if snapshot.keys else ""
        has_clock = snapshot.has_clock
        self.time.setText(
            f"{snapshot.seconds:.3f} s{keys}" if has_clock else "the last observation"
        )
        if snapshot.said or not self.said.isHidden():  # It stays, so that the picture holds still.
            self.said.say(f"said: {', '.join(snapshot.said[-3:])}" if snapshot.said else " ")
        self.choice.setText(f"Next: {snapshot.choice}" if snapshot.choice else " ")
        self.set_filled(True)
