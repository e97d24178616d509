"""The first thing that a new user sees: ways to start, and the examples."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QPushButton, QScrollArea, QSizePolicy

from workbench.gui.files.menu import FileMenu
from workbench.gui.help.menu import HelpMenu
from workbench.gui.shared.widgets import Label, column, holding, row
from workbench.project.examples import GROUPS, example_description

_WIDTH, _ACROSS = 1040, 4


class Card(QPushButton):
    """A button with a title, and a few lines below it."""

    def __init__(self, title: str, text: str, action: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.setAutoDefault(True)  # So that Enter presses it.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        layout = column(_heading(title, 1.1, "blue"), Label(text), None, margin=12)
        layout.setSizeConstraints(
            QLayout.SizeConstraint.SetNoConstraint, QLayout.SizeConstraint.SetNoConstraint
        )
        self.setLayout(layout)
        self._action = action
        self.clicked.connect(self._act)

    @Slot()
    def _act(self) -> None:
        self._action()


class Welcome(QScrollArea):
    """The welcome page, with a card for each way to start and for each example."""

    def __init__(self, files: FileMenu, help_menu: HelpMenu) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        starts = [
            Card(
                "Tutorial",
                "From an empty project to a trained model, in ten minutes.",
                help_menu.show_tutorial,
            ),
            Card("New project", "A small model that already runs and learns.", files.new),
            Card("Open…", "A project, or an ACT-R model in a Lisp file.", files.choose_and_open),
            Card("Manual", "Everything else. It needs no network.", help_menu.show_manual),
        ]
        self.cards = {card.accessibleName(): card for card in starts}
        groups: list[Label | QGridLayout] = []
        for title, names in GROUPS.items():
            cards = [Card(n, example_description(n), partial(files.open, n)) for n in names]
            self.cards.update(zip(names, cards, strict=True))
            groups += _heading(title, 1.1, "muted"), _grid(cards)
        page = column(
            _heading("ACT-R Workbench", 2.0),
            Label(
                "Write an ACT-R model, see why each rule fires, and train an agent to order them.",
                "muted",
            ),
            _grid(starts),
            _heading("Examples", 1.35),
            *groups,
            None,
            margin=20,
        )
        page.setSpacing(10)
        page.setStretch(page.count() - 1, 1)
        content = holding(page)
        content.setMaximumWidth(_WIDTH)
        self.setWidget(holding(row(None, content, None, stretch=1)))
        self.setFocusProxy(starts[0])


def _heading(text: str, scale: float, colour: str = "text") -> Label:
    label = Label(text, colour)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(True)
    label.setFont(font)
    return label


def _grid(cards: list[Card]) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(10)
    for at, card in enumerate(cards):
        grid.addWidget(card, *divmod(at, _ACROSS))
    for across in range(_ACROSS):
        grid.setColumnStretch(across, 1)
    return grid
