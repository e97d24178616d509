"""The gallery that a new user sees first: ways to start, templates and examples."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer, Slot
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from workbench.engine.vision.items import Drawing
from workbench.gui.files.menu import FileMenu
from workbench.gui.help.menu import HelpMenu
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import IconLabel, Label, button, column, container, row
from workbench.gui.task.trial_preview import pages_of
from workbench.gui.training.screen import ScreenView, extent_of
from workbench.project import open_project
from workbench.project.examples import GROUPS, example_description, example_title
from workbench.tasks.task import ModelTask

_WIDTH, _ACROSS = 1240, 5
_FRAMES = 3  # The most screens in a picture.


def _sample_screens(task: ModelTask) -> list[tuple[Drawing, ...]]:
    """Return a few different screens, from trials that are spread over the task."""
    shown = task.trials[:: max(1, len(task.trials) // _FRAMES + 1)] or task.screens
    pages = (page for each in shown[:_FRAMES] for page in pages_of(task, each))
    screens = (tuple(item.drawing() for item in page.items) for page in pages if page.items)
    return list(dict.fromkeys(screens))[:_FRAMES]


class Thumbnail(QFrame):
    """Some of an example's screens in a cascade, as a paper's figure of a task has them."""

    def __init__(self, example: str) -> None:
        super().__init__()
        self._example = example
        self.screens: list[ScreenView] = []
        self._is_read = False
        self.setFixedHeight(round(6.5 * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._is_read:  # Only examples that come into sight are opened.
            self._is_read = True
            QTimer.singleShot(0, self, self._read)

    @Slot()
    def _read(self) -> None:
        screens = _sample_screens(open_project(self._example).model_task)
        for drawings in screens:
            self.screens.append(view := ScreenView())
            view.setParent(self)
            view.setMinimumSize(0, 0)
            view.items, view.extent = drawings, extent_of(drawings, 8)
            # A single letter must not fill its screen.
            view.extent |= QRectF(-24, -14, 48, 28).translated(view.extent.center())
            view.show()
        if not screens:
            self.setLayout(row(None, IconLabel(theme.icon("workflow", "blue"), 40), None))
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        room = self.rect().adjusted(theme.GAP, theme.GAP, -theme.GAP, -theme.GAP)
        width, height = room.width() // max(2, len(self.screens)), round(room.height() * 0.66)
        steps = len(self.screens) - 1
        for at, view in enumerate(self.screens):
            share = at / steps if steps else 0.5
            left = room.left() + round(share * (room.width() - width))
            view.setGeometry(
                left, room.top() + round(share * (room.height() - height)), width, height
            )


class ExampleTile(QPushButton):
    """A button with an example's picture, title and description."""

    def __init__(self, example: str, action: Callable[[], object]) -> None:
        super().__init__(autoDefault=True)  # So that Enter presses it.
        title, text = example_title(example), example_description(example)
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.thumbnail = Thumbnail(example)
        words = Label(title, role="heading"), Label(text, "muted")
        layout = column(self.thumbnail, *words, None, margin=theme.GAP)
        free = QLayout.SizeConstraint.SetNoConstraint
        layout.setSizeConstraints(free, free)
        self.setLayout(layout)
        self._action = action
        self.clicked.connect(self._act)

    @Slot()
    def _act(self) -> None:
        self._action()


class Welcome(QScrollArea):
    """The welcome page, with a button for each way to start and a tile for each example."""

    def __init__(self, files: FileMenu, help_menu: HelpMenu) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        starts = (
            button("Tutorial", help_menu.show_tutorial, "graduation-cap"),
            button("New Project", files.new, "file-plus"),
            button("Open…", files.choose_and_open, "folder-open"),
            button("Manual", help_menu.show_manual, "book-open"),
        )
        self.cards: dict[str, QPushButton] = {each.text(): each for each in starts}
        purpose = "Write an ACT-R model, let it learn when each rule fires, and fit it to people."
        title = column(Label("ACT-R Workbench", role="title"), Label(purpose, "muted"))
        page = column(row(title, *starts, stretch=0, spacing=theme.GAP), margin=theme.WIDE)
        for heading, names in GROUPS.items():
            tiles = [ExampleTile(name, partial(files.open, name)) for name in names]
            self.cards.update(zip(names, tiles, strict=True))
            page.addSpacing(theme.PAD + theme.TIGHT)
            page.addWidget(Label(heading, role="headline"))
            page.addLayout(_grid(tiles))
        page.addStretch(1)
        content = container(page)
        content.setMaximumWidth(_WIDTH)
        self.setWidget(container(row(None, content, None, stretch=1)))
        self.setFocusProxy(starts[0])


def _grid(tiles: list[ExampleTile]) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(theme.PAD)
    fillers = [QWidget() for _ in range(-len(tiles) % _ACROSS)]  # Or a short row would be wider.
    for at, tile in enumerate([*tiles, *fillers]):
        grid.addWidget(tile, *divmod(at, _ACROSS))
    for across in range(_ACROSS):
        grid.setColumnStretch(across, 1)
    return grid
