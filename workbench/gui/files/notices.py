"""A bar for what the user must know about the project's file, without being interrupted."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Slot
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QToolBar

from workbench.gui.shared import theme
from workbench.gui.shared.widgets import (
    IconLabel,
    Label,
    button,
    container,
    icon_button,
    row,
    tone_icon,
)

Choices = Mapping[str, Callable[[], object]]

_ONE_LINE = 140  # Characters.


class Notices(QToolBar):
    """A bar that shows the newest notice. Each topic has at most one."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__("Notices", window, movable=False)
        self.setObjectName("notices")
        self.toggleViewAction().setVisible(False)
        self._window = window
        self._waiting: dict[str, tuple[str, Choices]] = {}
        self.text = ""
        self.hide()

    def post(self, topic: str, text: str, choices: Choices | None = None) -> None:
        """Show a notice, or with no text, withdraw the topic's notice."""
        self._waiting.pop(topic, None)
        if text:
            self._waiting[topic] = text, choices or {}
        self._show()

    @Slot()
    def dismiss(self) -> None:
        self._waiting.popitem()
        self._show()

    def _show(self) -> None:
        self.text, choices = next(reversed(self._waiting.values()), ("", {}))
        for action in self.actions():
            self.removeAction(action)
            action.deleteLater()
        if not self.text:
            self._window.removeToolBar(self)
            return
        buttons = (button(title, slot) for title, slot in choices.items())
        label = Label(self.text, wrap=len(self.text) > _ONE_LINE)
        label.setToolTip(theme.tooltip(self.text))
        mark, dismiss = IconLabel(tone_icon("warning")), icon_button("Dismiss", self.dismiss, "x")
        parts = row(mark, label, *buttons, dismiss, stretch=1, spacing=theme.GAP)
        content = container(parts)
        content.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(content)
        self._window.addToolBar(self)
        self._window.insertToolBarBreak(self)
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        QPainter(self).fillRect(self.rect(), theme.blend(colours.base, theme.DARK.orange, 0.2))
