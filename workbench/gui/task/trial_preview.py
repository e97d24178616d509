"""The screens of one trial, side by side, as the model would be shown them."""

from PySide6.QtCore import QRectF, Qt, Signal, Slot
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from workbench.engine import Parameters
from workbench.engine.vision.features import eye_distance
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, Panel, column, container, row, scrolling
from workbench.gui.training.screen import ScreenView, extent_of
from workbench.tasks.pages import ANY_KEY, Page, Pages
from workbench.tasks.screens import Screen, Trial
from workbench.tasks.task import ModelTask

_MOST = 60  # Screens.
_SIZE = 168, 74


def pages_of(task: ModelTask, shown: Screen) -> list[Page]:
    """Return the pages of one trial or closing screen, as the task would show it."""
    lists: dict[str, object] = dict.fromkeys(("trials", "held_out", "screens", "blocks"), ())
    if isinstance(shown, Trial):
        lists["trials"] = (shown.model_copy(update={"copies": 1, "block": ""}),)
    else:
        lists["screens"] = (shown,)
    alone = task.model_copy(update=lists | {"repeat": 1, "draw": None})
    return Pages(alone, eye_distance(Parameters())).episode()


def _captions(page: Page, is_if_wrong: bool) -> tuple[str, str]:
    """Return a page's captions: what it is, and what ends it."""
    what: str = page.kind if page.kind != "screen" else ""
    if page.screen.say:
        what = f"correct words: {page.screen.say}"
    elif page.screen.click:
        what = f"correct click: {page.screen.click}"
    elif page.is_scored:
        what = f"correct key: {page.expected}" if page.expected else "no response is right"
    elif page.if_wrong or is_if_wrong:
        what = f"feedback if {'wrong' if is_if_wrong else 'right'}"
    key = _turning_response(page)
    time = f"{page.timeout_ms / 1000:g} s" if page.timeout_ms else ""
    ends = " or ".join(filter(None, [key, time]))
    if page.screen.sound:
        what = ", ".join(filter(None, [f"plays {page.screen.sound}", what]))
    return what or "not scored", f"until {ends}" if key else f"for {ends}" if ends else "stays up"


def _turning_response(page: Page) -> str:
    if page.turned_by and page.screen.click:
        return "a click" if page.turned_by == ANY_KEY else "clicked"
    if page.turned_by == ANY_KEY:
        return "speech" if page.screen.say else "a response" if page.hears else "any key"
    if page.turned_by is None:
        return ""
    return "said" if page.screen.say else f"key {page.turned_by}"


class _Frame(QWidget):
    clicked = Signal(object)  # The frame.

    def __init__(self) -> None:
        super().__init__()
        self.view = ScreenView()
        self.view.setFixedSize(*_SIZE)
        self.setFixedWidth(_SIZE[0])
        self.what, self.until = Label(wrap=False), Label(colour="muted", wrap=False)
        self.setLayout(column(self.view, self.what, self.until, None, spacing=1))
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self)


class TrialPreview(Panel):
    """A strip of small screens. One of them is also shown large: at first, the scored one."""

    enlarged = Signal(object, QRectF, str)  # Its items, its extent and its caption.

    def __init__(self) -> None:
        self.frames: list[_Frame] = []
        self._strip = row(None, margin=4, spacing=8)
        area = scrolling(container(self._strip))
        area.setAccessibleName("The screens of the chosen row")
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        super().__init__("The screens of the chosen row will appear here.", area)
        bar = area.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(_SIZE[1] + 2 * self.fontMetrics().height() + bar + 12)

    def show_row(self, task: ModelTask, shown: Screen | None) -> None:
        found = pages_of(task, shown) if shown else []
        pages = [
            (each, each is not page) for page in found for each in (page, page.if_wrong) if each
        ]
        layouts = [tuple(item.drawing() for item in page.items) for page, _ in pages[:_MOST]]
        extent = QRectF(task.centre_x - 55, task.centre_y - 22, 110, 44)  # The same for them all.
        extent |= extent_of((item for layout in layouts for item in layout), 6)
        while len(self.frames) < len(layouts):
            self.frames.append(_Frame())
            self.frames[-1].clicked.connect(self._enlarge)
            self._strip.insertWidget(len(self.frames) - 1, self.frames[-1])
        width = min(max(_SIZE[0], round(extent.width())), 3 * _SIZE[0])
        for at, frame in enumerate(self.frames):
            frame.setVisible(at < len(layouts))
            if at < len(layouts):
                frame.setFixedWidth(width)
                frame.view.setFixedWidth(width)
                frame.view.items, frame.view.extent = layouts[at], extent
                frame.view.update()
                parts = pages[at][0].screen.description()
                frame.setToolTip(theme.tooltip("\n".join(part[:200] for part in parts)))
                for label, text in zip(
                    (frame.what, frame.until), _captions(*pages[at]), strict=True
                ):
                    label.setText(text)
        self.set_filled(bool(pages))
        if pages:
            scored = (at for at, (page, _) in enumerate(pages[:_MOST]) if page.is_scored)
            self._enlarge(self.frames[next(scored, 0)])

    @Slot(object)
    def _enlarge(self, frame: _Frame) -> None:
        caption = f"{frame.what.text()}; {frame.until.text()}"
        self.enlarged.emit(frame.view.items, frame.view.extent, caption)
