"""Small widgets and layout functions that several panels use."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QToolButton,
    QTreeWidget,
    QWidget,
)

from workbench.gui.shared import theme

Role = Literal["small", "body", "heading", "headline", "title"]  # The scale of type.
Tone = Literal["plain", "busy", "good", "warning", "bad"]

_TONES = {
    "plain": ("info", "muted"),
    "busy": ("hourglass", "blue"),
    "good": ("circle-check", "green"),
    "warning": ("triangle-alert", "orange"),
    "bad": ("circle-x", "red"),
}


def tone_icon(tone: Tone) -> QIcon:
    """Return the icon for good or bad news. Tones differ in shape as well as in colour."""
    return theme.icon(*_TONES[tone])


class Label(QLabel):
    """A label of plain text. `colour` is "text", "muted" or one of the theme's hues."""

    def __init__(
        self, text: str = "", colour: str = "text", wrap: bool = True, role: Role = "body"
    ) -> None:
        super().__init__()
        self.setProperty("colour", colour)
        self.setProperty("role", role)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setForegroundRole(QPalette.ColorRole.WindowText)  # Even on a button.
        self.setWordWrap(wrap)
        self.setText(text)
        if not wrap:  # A long line is shortened instead of widening the window.
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, text: str) -> None:
        """Set the text, and hide the label if that is empty."""
        self.setText(text)
        self.setVisible(bool(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.wordWrap():
            return super().paintEvent(event)
        area = self.contentsRect().adjusted(max(0, self.indent()), 0, 0, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        QPainter(self).drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


class IconLabel(QWidget):
    """An icon by itself."""

    def __init__(self, icon: QIcon, side: int = 16) -> None:
        super().__init__()
        self._icon = icon
        self.setFixedSize(side, side)

    def set_icon(self, icon: QIcon) -> None:
        self._icon = icon
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class Card(QFrame):
    """A surface with rounded corners. Its header has a title, and `tools` at the right."""

    def __init__(
        self, title: str, content: QWidget | QLayout, *tools: QWidget, margin: int = theme.TIGHT
    ) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setProperty("framed", True)
        self.title = Label(title, wrap=False, role="heading")
        self.title.setContentsMargins(10, 7, 0, 7)
        self.header = QWidget()
        self.header.setLayout(bar := row(self.title, *tools, stretch=0))
        bar.setContentsMargins(0, 0, theme.TIGHT, 0)
        self._bar = bar
        self.setLayout(column(self.header, column(content, margin=margin), stretch=1, spacing=0))
        self.header.setVisible(bool(title or tools))

    def set_heading(self, heading: QWidget) -> None:
        """Put a widget in the title's place."""
        self.title.hide()
        self._bar.insertWidget(0, heading, 1)


class Headline(QFrame):
    """The answer in one sentence, with a line of detail, and buttons for what to do next."""

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.tone: Tone = "plain"
        self._mark = IconLabel(tone_icon(self.tone), 22)
        self.sentence, self.detail = Label(role="headline"), Label(colour="muted")
        for label in (self.sentence, self.detail):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words = column(self.sentence, self.detail, spacing=2)
        self.setLayout(row(self._mark, words, *buttons, margin=10, stretch=1, spacing=theme.GAP))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.detail.hide()

    def say(self, sentence: str, detail: str = "", tone: Tone = "plain") -> None:
        self.sentence.setText(sentence)
        self.detail.say(detail)
        if tone != self.tone:
            self.tone = tone
            self._mark.set_icon(tone_icon(tone))

    def text(self) -> str:
        return f"{self.sentence.text()} {self.detail.text()}".strip()


class EmptyState(QWidget):
    """What stands where there is nothing yet: an icon, a sentence, and buttons that fill it."""

    def __init__(self, text: str, icon: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self.label = Label(text, "muted")
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        above = [row(None, IconLabel(theme.icon(icon, "border"), 32), None)] if icon else []
        below = [row(None, *buttons, None)] if buttons else []
        parts = None, *above, self.label, *below, None
        self.setLayout(column(*parts, margin=theme.GAP, spacing=theme.GAP))


class Panel(QStackedWidget):
    """A panel that shows an `EmptyState` until it has content to show."""

    def __init__(
        self, placeholder: str, content: QWidget, icon: str = "", *buttons: QWidget
    ) -> None:
        super().__init__()
        empty = EmptyState(placeholder, icon, *buttons)
        self.placeholder = empty.label
        self.addWidget(empty)
        self.addWidget(content)

    def set_filled(self, filled: bool) -> None:
        self.setCurrentIndex(int(filled))

    def is_filled(self) -> bool:
        return self.currentIndex() > 0

    @Slot()
    def clear(self) -> None:
        self.set_filled(False)


class FoldButton(QPushButton):
    """The line that opens and closes a section."""

    def __init__(self, title: str = "") -> None:
        super().__init__(title, flat=True, autoDefault=False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_open(self, is_open: bool, when_open: str = "chevron-down") -> None:
        self.setIcon(theme.icon(when_open if is_open else "chevron-right", "muted"))
        self.setAccessibleDescription("open" if is_open else "closed")


class Foldable(QWidget):
    """A section that a click on its title opens and closes."""

    def __init__(self, title: str, content: QWidget, is_open: bool = False) -> None:
        super().__init__()
        self.content = content
        self.toggle = FoldButton(title)
        self.toggle.clicked.connect(self._flip)
        self.setLayout(column(self.toggle, content))
        self.set_open(is_open)

    @property
    def is_open(self) -> bool:
        return not self.content.isHidden()

    def set_open(self, is_open: bool) -> None:
        self.content.setVisible(is_open)
        self.toggle.show_open(is_open)

    @Slot()
    def _flip(self) -> None:
        self.set_open(not self.is_open)


def row(
    *parts: QWidget | QLayout | None, margin: int = 0, stretch: int = -1, spacing: int = theme.TIGHT
) -> QBoxLayout:
    """Lay parts out side by side. None is stretchy space. Part `stretch` takes the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, stretch, spacing)


def column(
    *parts: QWidget | QLayout | None, margin: int = 0, stretch: int = -1, spacing: int = theme.TIGHT
) -> QBoxLayout:
    """Lay parts out from top to bottom, as `row` does from left to right."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, stretch, spacing)


def _box(
    direction: QBoxLayout.Direction,
    parts: tuple[QWidget | QLayout | None, ...],
    margin: int,
    stretch: int,
    spacing: int,
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    layout.setStretch(stretch, 1)
    return layout


def search_box(name: str) -> QLineEdit:
    made = QLineEdit(placeholderText=name, clearButtonEnabled=True)
    made.setAccessibleName(name)
    made.addAction(theme.icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
    return made


def container(layout: QLayout) -> QWidget:
    """Return a plain widget that has this layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    area.setAccessibleName(content.accessibleName())
    if not content.accessibleName():  # It only holds controls, and Tab goes straight to those.
        area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    return area


def split(sizes: dict[QWidget, int], down: bool = False, grows: QWidget | None = None) -> QSplitter:
    """Return a splitter of these widgets, which begin in the given proportions.

    If one `grows`, it takes all the spare room, and the others' sizes are in pixels.
    """
    direction = Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal
    splitter = QSplitter(direction, childrenCollapsible=False)
    for widget in sizes:
        splitter.addWidget(widget)
        splitter.setStretchFactor(splitter.count() - 1, widget is grows)
    splitter.setSizes([max(1, size) if grows else 100 * size for size in sizes.values()])
    return splitter


def button(text: str, slot: Callable[[], object], icon: str = "") -> QPushButton:
    made = QPushButton(theme.icon(icon) if icon else QIcon(), text)
    made.clicked.connect(slot)
    return made


def primary_button(text: str, slot: Callable[[], object], icon: str = "") -> QPushButton:
    """Return a button in the accent colour, for the one thing that a user most likely wants."""
    made = button(text, slot)
    made.setProperty("primary", True)
    made.setIcon(theme.icon(icon, "white") if icon else QIcon())
    return made


def set_icon(action: QAction, icon: str) -> None:
    """Give an action an icon, for menus and for an `ActionButton`."""
    action.setProperty("drawing", icon)
    action.setIcon(theme.icon(icon))


def add_action(
    menu: QMenu, text: str, icon: str, tip: str, slot: Callable[[], object], keys: str = ""
) -> QAction:
    """Add a menu entry that an `ActionButton` can show too. Its tooltip names its keys."""
    action = menu.addAction(text, slot)
    action.setShortcut(QKeySequence(keys))
    action.setToolTip(f"{tip} ({keys})" if keys else tip)
    set_icon(action, icon)
    return action


class ActionButton(QPushButton):
    """A button that follows an action. One that `hides` is there only while that is enabled."""

    def __init__(self, action: QAction, primary: bool = False, hides: bool = False) -> None:
        super().__init__(autoDefault=False)
        self.action, self._hides, self._has_words = action, hides, True
        self.setProperty("primary", primary)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the cursor in the editor.
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def show_words(self, shown: bool) -> None:
        """Show the words, or only the icon. A main button always has its words."""
        self._has_words = shown or self.property("primary") or not self.action.property("drawing")
        self._follow()

    @Slot()
    def _follow(self) -> None:
        action = self.action
        self.setText(action.iconText() if self._has_words else "")
        self.setAccessibleName(action.iconText())
        self.setToolTip(action.toolTip())
        self.setEnabled(action.isEnabled())
        if drawing := action.property("drawing"):
            self.setIcon(theme.icon(drawing, "white" if self.property("primary") else "text"))
        if self._hides and (self.parent() or not action.isEnabled()):
            self.setVisible(action.isEnabled())


def captioned(caption: str, control: QWidget, *after: QWidget) -> QWidget:
    """Return a control with its caption before it, as in a toolbar."""
    label = QLabel(caption)
    label.setProperty("colour", "muted")
    label.setBuddy(control)
    label.setContentsMargins(theme.PAD, 0, 0, 0)
    control.setAccessibleName(caption.replace("&", ""))
    made = container(row(label, control, *after, spacing=6))
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made


def icon_button(name: str, slot: Callable[[], object], icon: str) -> QToolButton:
    """Return a small button without words. `name` is its tooltip, and what screen readers say."""
    made = QToolButton()
    made.setIcon(theme.icon(icon, "muted"))
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.clicked.connect(slot)
    return made


def ok_or_cancel(dialog: QDialog) -> QDialogButtonBox:
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def plain_tree(name: str, columns: int = 1) -> QTreeWidget:
    """Return a list widget with columns and no header."""
    tree = QTreeWidget()
    tree.setAccessibleName(name)
    tree.setColumnCount(columns)
    tree.setHeaderHidden(True)
    tree.setRootIsDecorated(False)
    return tree


def menu_button(title: str) -> tuple[QPushButton, QMenu]:
    made = QPushButton(title)
    made.setMenu(menu := QMenu(made))
    return made, menu


def tighten(*buttons: QPushButton) -> None:
    """Make each button only as wide as its text."""
    for each in buttons:
        text = each.text().replace("&", "")
        each.setFixedWidth(each.fontMetrics().horizontalAdvance(text) + (42 if each.menu() else 28))
