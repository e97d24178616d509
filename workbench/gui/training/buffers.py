"""Every buffer: its module's state, and the chunk in it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem

from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Panel, plain_tree
from workbench.learning.snapshot import BufferView, Snapshot

_FIRST = ("goal", "retrieval", "visual", "manual", "imaginal", "visual-location")


class BuffersPanel(Panel):
    """The Buffers panel."""

    def __init__(self) -> None:
        self.tree = plain_tree("Buffers", 3)
        super().__init__(
            "Every buffer will appear here when you run or train the model.", self.tree
        )
        self.tree.setUniformRowHeights(True)
        self.tree.setAlternatingRowColors(True)
        self.items: dict[str, QTreeWidgetItem] = {}
        self._shown: dict[str, BufferView] = {}

    def clear(self) -> None:
        self.tree.clear()
        self.items, self._shown = {}, {}
        self.set_filled(False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        names = [buffer.name for buffer in snapshot.buffers]
        if self.items.keys() != set(names):
            self.clear()
            for name in dict.fromkeys([*(name for name in _FIRST if name in names), *names]):
                self.items[name] = QTreeWidgetItem(self.tree, [name])
            self.tree.resizeColumnToContents(0)
            self.tree.setColumnWidth(1, self.fontMetrics().horizontalAdvance("error") + 14)
            self.set_filled(True)
        for buffer in snapshot.buffers:
            if buffer != self._shown.get(buffer.name):
                self._shown[buffer.name] = buffer
                _fill(self.items[buffer.name], buffer)


def _fill(item: QTreeWidgetItem, buffer: BufferView) -> None:
    colours = theme.colours()
    slots = [f"{slot} {value}" for slot, value in buffer.slots]
    item.setText(1, buffer.state)
    item.setText(2, ",  ".join(slots) or buffer.content)
    item.setToolTip(2, theme.tooltip("\n".join(slots)))
    states = {"busy": colours.blue, "error": colours.red, "failure": colours.red}
    item.setForeground(1, QColor(states.get(buffer.state, colours.muted)))
    without_chunk = QColor(states.get(buffer.content, colours.muted))
    item.setData(2, Qt.ItemDataRole.ForegroundRole, None if slots else without_chunk)
