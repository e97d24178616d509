"""What a workspace is made of: a toolbar, and decks of tabs between splitters."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar

from pydantic import BaseModel
from PySide6.QtCore import QByteArray, QPoint, QSize, Qt, Signal, Slot
from PySide6.QtGui import QAction, QContextMenuEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QSplitter, QStackedWidget, QTabBar, QWidget

from workbench.gui.shared import theme
from workbench.gui.shared.widgets import ActionButton, Card, Panel, column, container, row
from workbench.project import Project

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow


@dataclass(eq=False)
class Tab:
    """A panel's place in a workspace. Workspaces that share a panel give it the same title."""

    title: str
    source: QWidget | Callable[[], QWidget]  # A function is called when the panel is first needed.
    applies: Callable[[], bool] = lambda: True  # To the open project. If not, there is no tab.
    settings: Sequence[str] = ()  # Patterns of the keys that it edits, such as "rewards.*".
    caption: str = field(default="", init=False)  # What the tab says in place of its title.

    @property
    def panel(self) -> QWidget:
        if not isinstance(self.source, QWidget):
            self.source = self.source()
        return self.source

    def match(self, key: str) -> int:
        """Return the length of its longest pattern that matches a setting's key, or 0."""
        return max((len(each) for each in self.settings if fnmatchcase(key, each)), default=0)


class Deck(Card):
    """A card that shows one of its tabs. Without a frame, it is only the panel of its one tab."""

    menu_asked = Signal(object, QPoint)  # For a tab, and where on the screen.
    shown = Signal()
    enlarged = Signal(object)  # The deck, after a double click on a tab.

    def __init__(
        self, *tabs: Tab, tools: Sequence[QWidget] = (), framed: bool = True, titled: bool = True
    ) -> None:
        """If not `titled`, it hides the heading of a lone tab, whose menu a right click opens."""
        self._stack = QStackedWidget()
        super().__init__("", self._stack, *tools, margin=theme.TIGHT * framed)
        self.usual_tabs, self.framed, self._is_titled = tabs, framed, titled
        self.tabs: list[Tab] = []
        self._wanted: Tab | None = None  # It comes back to the front when it applies again.
        self.bar = QTabBar(expanding=False, elideMode=Qt.TextElideMode.ElideNone)
        self.bar.setAccessibleName(", ".join(tab.title for tab in tabs))
        self.bar.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.bar.customContextMenuRequested.connect(self._ask_for_menu)
        self.bar.currentChanged.connect(self._choose)
        self.bar.tabBarDoubleClicked.connect(self._enlarge)
        self.shown.connect(self._show_panel)
        self.set_heading(self.bar)
        self.header.setVisible(framed)
        self.setProperty("framed", framed)

    @property
    def current(self) -> Tab | None:
        return self.tabs[self.bar.currentIndex()] if self.tabs else None

    def set_tabs(self, tabs: list[Tab]) -> None:
        captions = [tab.caption or tab.title for tab in tabs]
        if (tabs, captions) == (self.tabs, list(map(self.bar.tabText, range(self.bar.count())))):
            return
        front = next((tab for tab in (self._wanted, self.current) if tab in tabs), None)
        self.bar.blockSignals(True)
        while self.bar.count():
            self.bar.removeTab(0)
        for caption in captions:
            self.bar.addTab(caption)
        self.tabs = tabs
        self.bar.setCurrentIndex(tabs.index(front) if front else 0)
        self.bar.blockSignals(False)
        self.bar.setFocusPolicy(
            Qt.FocusPolicy.TabFocus if len(tabs) > 1 else Qt.FocusPolicy.NoFocus
        )
        self.header.setVisible(self.framed and (self._is_titled or tabs != [*self.usual_tabs[:1]]))
        self._show_panel()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.current and not self._is_titled:
            self.menu_asked.emit(self.current, event.globalPos())

    def raise_tab(self, tab: Tab) -> None:
        self._wanted = tab
        if tab in self.tabs:
            self.bar.setCurrentIndex(self.tabs.index(tab))

    @Slot(int)
    def _choose(self, at: int) -> None:
        self._wanted = self.tabs[at]
        self._show_panel()

    @Slot()
    def _show_panel(self) -> None:
        """Build the front panel, or take it from another workspace, if the deck is in sight."""
        if self.isVisible() and self.current:
            panel = self.current.panel
            if self._stack.indexOf(panel) < 0:
                self._stack.addWidget(panel)
            self._stack.setCurrentWidget(panel)

    def showEvent(self, event: QShowEvent) -> None:
        self.shown.emit()  # An error in a slot is reported, where one in here would crash Qt.

    def minimumSizeHint(self) -> QSize:
        return QSize(140, 80)  # No panel may force the window past the screen's edge.

    @Slot()
    def _enlarge(self) -> None:
        self.enlarged.emit(self)

    @Slot(QPoint)
    def _ask_for_menu(self, point: QPoint) -> None:
        if (at := self.bar.tabAt(point)) >= 0:
            self.menu_asked.emit(self.tabs[at], self.bar.mapToGlobal(point))


class Layout(BaseModel):
    """How the user has rearranged a workspace."""

    usual: list[list[str]]  # The titles in each deck. If these change, the rest is void.
    splitters: list[str]  # Qt's state of each, in hexadecimal.
    closed: set[str] = set()
    moved: dict[str, int] = {}  # A title's deck.


class Workspace(QWidget):
    """One entry of the rail. A subclass gives its toolbar and arranges its panels."""

    TITLE: ClassVar[str]
    ICON: ClassVar[str]
    PURPOSE: ClassVar[str]

    float_asked = Signal(object)  # A tab.
    shown = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.main, self.document = window, window.document
        self.setAccessibleName(self.TITLE)
        self.floating: set[str] = set()  # Titles of the panels that have windows of their own.
        self.alone: Deck | None = None  # The deck that fills the workspace for now.
        self._buttons = row(spacing=6)
        self.bar = container(self._buttons)
        self.bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        body = self.arrange()
        self.setLayout(column(self.bar, body, margin=theme.GAP, stretch=1, spacing=theme.GAP))
        self.decks: list[Deck] = self.findChildren(Deck)
        self.tabs = {tab.title: tab for deck in self.decks for tab in deck.usual_tabs}
        self._splitters: list[QSplitter] = self.findChildren(QSplitter)
        self._layout = Layout(
            usual=[[tab.title for tab in deck.usual_tabs] for deck in self.decks], splitters=[]
        )
        self._usual = self.saved_layout()
        for deck in self.decks:
            deck.menu_asked.connect(self._pop_up)
            deck.enlarged.connect(self.enlarge)
        for tab in self.tabs.values():
            if isinstance(tab.source, Panel):  # It may apply only once it has something to show.
                tab.source.currentChanged.connect(self.refresh)
        self.document.changed.connect(self.refresh)
        self.document.reviewed.connect(self.refresh)  # For a large text, that comes later.
        self.shown.connect(self._fill_toolbar)

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        """Return the toolbar's parts. The first action is the main button, and None is space."""
        raise NotImplementedError

    def arrange(self) -> QWidget:
        """Return the decks, laid out, and connect signals. It must be quick: see `Tab.source`."""
        raise NotImplementedError

    def applies(self) -> bool:
        """Return whether the workspace is of any use to the open project."""
        return True

    def shows_change(self, before: Project) -> bool:
        """Return whether an undone change is in sight here, though no tab edits it."""
        return False

    @cached_property
    def _bar_parts(self) -> list[QWidget | None]:
        given, controls = list(self.toolbar()), self.main.controls
        first = next((part for part in given if isinstance(part, QAction)), None)
        parts = [ActionButton(p, p is first) if isinstance(p, QAction) else p for p in given]
        parts += [None] * (None not in given)
        if controls.stop not in given:  # A job can be stopped from anywhere.
            parts.append(ActionButton(controls.stop, hides=True))
        return parts

    def bar_parts(self) -> list[QWidget]:
        return [part for part in self._bar_parts if part]

    def showEvent(self, event: QShowEvent) -> None:
        self.shown.emit()

    @Slot()
    def _fill_toolbar(self) -> None:
        while self._buttons.takeAt(0):  # Another workspace may have taken some.
            pass
        for part in self._bar_parts:
            if part is None:
                self._buttons.addStretch()
            else:
                self._buttons.addWidget(part)
        self._fit_toolbar()
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_toolbar()

    def _fit_toolbar(self) -> None:
        """Leave out the buttons' words if there is no room for them, as with large text."""
        for with_words in (True, False):
            for button in self.bar.findChildren(ActionButton):
                button.show_words(with_words)
            self._buttons.invalidate()
            if self._buttons.sizeHint().width() <= self.width() - 2 * theme.GAP:
                break

    @Slot()
    def refresh(self) -> None:
        """Give each deck the tabs that apply now."""
        absent, placed = self._layout.closed | self.floating, self.tabs.values()
        for deck in self.decks:
            here = (tab for tab in placed if tab.title not in absent and self.deck_of(tab) is deck)
            deck.set_tabs([tab for tab in here if tab.applies()])
        self.alone = self.alone if self.alone and self.alone.tabs else None
        for deck in self.decks:
            deck.setVisible(bool(deck.tabs) and self.alone in (None, deck))

    @Slot(object)
    def enlarge(self, deck: Deck) -> None:
        """Let a deck fill the workspace, or if it does, bring the others back."""
        self.alone = None if self.alone else deck
        self.main.say("Double-click the tab to bring the other panels back." if self.alone else "")
        self.refresh()

    def show_tab(self, tab: Tab) -> None:
        if self.alone is not (deck := self.deck_of(tab)):
            self.alone = None
        self.set_closed(tab, False)
        deck.raise_tab(tab)

    def deck_of(self, tab: Tab) -> Deck:
        if (at := self._layout.moved.get(tab.title, -1)) in range(len(self.decks)):
            return self.decks[at]
        return next(deck for deck in self.decks if tab in deck.usual_tabs)

    def tab_of(self, panel: QWidget | str) -> Tab | None:
        """Return the tab of a panel, given the panel or its title."""
        return next((t for t in self.tabs.values() if panel in (t.title, t.source)), None)

    def set_caption(self, title: str, caption: str) -> None:
        if self.tabs[title].caption != caption:
            self.tabs[title].caption = caption
            self.refresh()

    def set_count(self, title: str, count: int) -> None:
        self.set_caption(title, f"{title} ({count:,})" if count else title)

    def set_closed(self, tab: Tab, closed: bool) -> None:
        (self._layout.closed.add if closed else self._layout.closed.discard)(tab.title)
        self.refresh()

    def move_tab(self, tab: Tab, deck: Deck) -> None:
        self._layout.moved[tab.title] = self.decks.index(deck)
        self.refresh()
        deck.raise_tab(tab)

    @Slot(object, QPoint)
    def _pop_up(self, tab: Tab, point: QPoint) -> None:
        self.tab_menu(tab).popup(point)

    def tab_menu(self, tab: Tab) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text = "Show the &Other Panels" if self.alone else "&Fill the Workspace"
        menu.addAction(text, partial(self.enlarge, self.deck_of(tab)))
        menu.addAction("Open in a &Window of Its Own", partial(self.float_asked.emit, tab))
        for deck in self.decks:
            if deck.framed and deck.current and tab not in deck.tabs:
                text = f"Move Beside {deck.current.title}"
                menu.addAction(text, partial(self.move_tab, tab, deck))
        menu.addAction("&Close", partial(self.set_closed, tab, True))
        return menu

    def saved_layout(self) -> str:
        self._layout.splitters = [bytes(s.saveState().data()).hex() for s in self._splitters]
        return self._layout.model_dump_json()

    def restore_layout(self, saved: str) -> None:
        """Go back to a saved layout, unless it is damaged or was saved with other panels."""
        with suppress(ValueError):
            layout = Layout.model_validate_json(saved)
            if layout.usual == self._layout.usual:
                self._layout = layout
                for splitter, state in zip(self._splitters, layout.splitters, strict=True):
                    splitter.restoreState(QByteArray(bytes.fromhex(state)))
        self.refresh()

    def reset_layout(self) -> None:
        self.alone = None
        self.restore_layout(self._usual)
