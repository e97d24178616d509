"""The screen that a person sees, and the keys and clicks that come from it."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from workbench.gui.shared import theme
from workbench.gui.training.screen import draw, extent_of
from workbench.tasks.scene import PersonResponse, Scene

TIMING = (
    "Times are counted from when a screen has been drawn until this program hears of the response."
    " It usually adds a few milliseconds. Your screen and keyboard may add tens of"
    " milliseconds, which it cannot measure. So compare conditions, and do not rely on screens"
    " shorter than 100 ms."
)
SOUNDS = "No sound can be played: each is written at the top. Type what you would say, then Enter."

_KEY_NAMES = {
    Qt.Key.Key_Space: "space",
    Qt.Key.Key_Return: "return",
    Qt.Key.Key_Enter: "enter",
    Qt.Key.Key_Tab: "tab",
    Qt.Key.Key_Backspace: "delete",
    Qt.Key.Key_Left: "left-arrow",
    Qt.Key.Key_Right: "right-arrow",
    Qt.Key.Key_Up: "up-arrow",
    Qt.Key.Key_Down: "down-arrow",
}
_LARGEST_SCALE, _MARGIN = 3.0, 10


class Stage(QWidget):
    """Draws a scene as large as fits. The area only grows, so that the picture holds still."""

    responded = Signal(object)  # A `PersonResponse`.

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The task's screen")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(480, 360)
        self.scene, self.area, self.footnote = Scene(), QRectF(), ""

    def present(self, scene: Scene) -> bool:
        """Draw a scene at once. Return whether it differs from the last."""
        if scene == self.scene:
            return False
        self.scene = scene
        for frame in scene.frames:
            self.area |= QRectF(*frame)
        for drawing in scene.drawings:
            if not self.area.contains(extent_of([drawing], 0).center()):
                self.area |= extent_of([drawing], _MARGIN)
        self.repaint()
        return True

    def show_footnote(self, text: str) -> None:
        if text != self.footnote:
            self.footnote = text
            self.update()

    def to_pixels(self) -> QTransform:
        """Return the map from the task's places to those of this widget."""
        area = self.area if self.area.isValid() else QRectF(self.rect())
        scale = min(_LARGEST_SCALE, self.width() / area.width(), self.height() / area.height())
        view = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(scale, scale)
        return view.translate(-area.center().x(), -area.center().y())

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), Qt.GlobalColor.white)  # As the model sees it, in any theme.
        edge, flags = self.rect().adjusted(0, theme.PAD, 0, -theme.PAD), Qt.AlignmentFlag
        font = self.font()
        font.setPointSizeF(1.6 * font.pointSizeF())
        painter.setFont(font)
        painter.setPen(QColor(theme.LIGHT.muted))
        if self.scene.sounds:
            heard = f"Sound: {', '.join(self.scene.sounds)}"
            painter.drawText(edge, flags.AlignHCenter | flags.AlignTop, heard)
        painter.drawText(edge, flags.AlignHCenter | flags.AlignBottom, self.footnote)
        painter.setTransform(self.to_pixels())
        for drawing in self.scene.drawings:
            draw(painter, drawing)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return False  # Tab is a response.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = _KEY_NAMES.get(Qt.Key(event.key())) or event.text().lower()
        if not (name and name.isprintable()):
            event.ignore()
        elif not event.isAutoRepeat():
            self.responded.emit(PersonResponse("key", name))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            place = self.to_pixels().inverted()[0].map(event.position()).toPoint()
            self.responded.emit(PersonResponse("click", place=(place.x(), place.y())))
