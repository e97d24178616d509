"""Small widgets and layout functions that several panels use."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, Slot
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QTreeWidget,
    QWidget,
)

from workbench.gui.shared import theme


class Label(QLabel):
    """A label of plain text, whose colour follows the theme."""

    def __init__(self, text: str = "", colour: str = "text", wrap: bool = True) -> None:
        super().__init__()
        self._colour = colour
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setForegroundRole(QPalette.ColorRole.WindowText)  # Even on a button.
        self.setWordWrap(wrap)
        self.setText(text)
        if not wrap:  # A long line is shortened instead of widening the window.
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._recolour()

    def say(self, text: str) -> None:
        """Set the text, and hide the label if that is empty."""
        self.setText(text)
        self.setVisible(bool(text))

    def _recolour(self) -> None:
        theme.tint(self, getattr(theme.colours(), self._colour))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.wordWrap():
            return super().paintEvent(event)
        area = self.contentsRect().adjusted(max(0, self.indent()), 0, 0, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        QPainter(self).drawText(area, Qt.AlignmentFlag.AlignVCenter, text)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()
        return super().event(event)


class Panel(QStackedWidget):
    """A panel that shows a placeholder text until it has content to show."""

    def __init__(self, placeholder: str, content: QWidget) -> None:
        super().__init__()
        self.placeholder = Label(placeholder, "muted")
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.placeholder.setMargin(8)
        self.addWidget(self.placeholder)
        self.addWidget(content)

    def set_filled(self, filled: bool) -> None:
        self.setCurrentIndex(int(filled))

    @Slot()
    def clear(self) -> None:
        self.set_filled(False)


def row(*parts: QWidget | QLayout | None, margin: int = 0, stretch: int = -1) -> QBoxLayout:
    """Lay parts out side by side. None is stretchy space. Part `stretch` takes the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, stretch)


def column(*parts: QWidget | QLayout | None, margin: int = 0, stretch: int = -1) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, stretch)


def _box(
    direction: QBoxLayout.Direction,
    parts: tuple[QWidget | QLayout | None, ...],
    margin: int,
    stretch: int,
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    layout.setStretch(stretch, 1)
    return layout


def holding(layout: QLayout) -> QWidget:
    """Return a plain widget that has this layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


def split(sizes: dict[QWidget, int], down: bool = False) -> QSplitter:
    """Return a splitter of these widgets, which begin in the given proportions."""
    direction = Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal
    splitter = QSplitter(direction, childrenCollapsible=False)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setSizes(list(sizes.values()))
    return splitter


def button(text: str, slot: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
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
        each.setFixedWidth(each.fontMetrics().horizontalAdvance(text) + (34 if each.menu() else 20))
