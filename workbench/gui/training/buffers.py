"""A card for each buffer that the model uses, with a line for each slot."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Slot
from PySide6.QtGui import QColor, QFont, QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Panel, scrolling
from workbench.learning.snapshot import BufferView, Snapshot

_FIRST = ("goal", "imaginal", "retrieval", "visual", "visual-location", "aural", "aural-location")
_TELLING = ("value", "content", "screen-x", "screen-y")
_NARROWEST = 6.7  # A card's width, in lines of text.
_HUES = {"busy": "blue", "failure": "orange"}
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def in_words(buffer: BufferView) -> str:
    slots = ", ".join(f"{slot} {value}" for slot, value in buffer.slots) or buffer.content
    return f"{buffer.name}{f' ({buffer.state})' * bool(buffer.state)}: {slots}"


class BufferCards(QWidget):
    """Draws the cards. They only ever grow during a run, so that the picture holds still."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Buffers")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.buffers: dict[str, BufferView] = {}
        self.changed: dict[str, frozenset[str]] = {}  # Each buffer's slots that are marked.
        self._rows: dict[str, int] = {}
        self._boxes: dict[str, QRect] = {}
        self._room = 0

    def clear(self) -> None:
        self.buffers, self.changed, self._rows = {}, {}, {}

    def show_buffers(self, buffers: dict[str, BufferView], marks_changes: bool) -> None:
        before, marked = self.buffers, self.changed
        self.buffers, self.changed = buffers, {}
        for name in buffers.keys() & before.keys() if marks_changes else ():
            if slots := {*buffers[name].slots} - {*before[name].slots}:
                self.changed[name] = frozenset(slot for slot, _ in slots)
            elif before[name].slots and not buffers[name].slots:
                self.changed[name] = frozenset([buffers[name].content])
        rows = {n: max(1, len(each.slots), self._rows.get(n, 0)) for n, each in buffers.items()}
        if rows != self._rows:
            self._rows = rows
            self._arrange()
        for name, buffer in buffers.items():
            if (buffer, self.changed.get(name)) != (before.get(name), marked.get(name)):
                self.update(self._boxes[name])
        self.setAccessibleDescription(". ".join(map(in_words, buffers.values())))

    def _arrange(self) -> None:
        """Use as few columns as show all the cards, since wide cards have room for long values."""
        most = int(self.width() / (_NARROWEST * (self.fontMetrics().height() + 1)))
        for count in range(1, max(1, min(most, len(self._rows))) + 1):
            if (height := self._place(count)) <= self._room:
                break
        self.setMinimumHeight(height)
        self.update()

    def _place(self, columns: int) -> int:
        """Put each card in the column that is shortest so far, and return the height of all."""
        line, gap = self.fontMetrics().height() + 1, theme.TIGHT
        width, bottoms = (self.width() - gap) // columns, [gap] * columns
        self._boxes = {}
        for name, rows in self._rows.items():
            at, height = bottoms.index(min(bottoms)), (rows + 1) * line + 9
            self._boxes[name] = QRect(gap + at * width, bottoms[at], width - gap, height)
            bottoms[at] += height + gap
        return max(bottoms)

    def fit_into(self, height: int) -> None:
        self._room = height
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(theme.colours().base))
            for name, box in self._boxes.items():
                if name in self.buffers and event.region().intersects(box):
                    self._draw_card(painter, self.buffers[name], box)

    def _draw_card(self, painter: QPainter, buffer: BufferView, box: QRect) -> None:
        colours, metrics = theme.colours(), self.fontMetrics()
        line, changed = metrics.height() + 1, self.changed.get(buffer.name, ())
        hue = _HUES.get(buffer.state) or _HUES.get(buffer.content)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(getattr(colours, hue or "line")))
        painter.setBrush(QColor(colours.stripe))
        painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        row = QRect(box.left() + theme.GAP, box.top() + 3, box.width() - 2 * theme.GAP, line)
        if buffer.state in ("busy", "error"):
            painter.setPen(QColor(getattr(colours, hue or "muted")))
            painter.drawText(row, Qt.AlignmentFlag.AlignRight, buffer.state)
        bold = QFont(self.font())
        bold.setWeight(QFont.Weight.Medium)
        painter.setFont(bold)
        painter.setPen(QColor(colours.text))
        painter.drawText(row, _LEFT, buffer.name)
        painter.setFont(self.font())
        widest = max((metrics.horizontalAdvance(slot) for slot, _ in buffer.slots), default=0)
        indent = min(widest + theme.GAP, row.width() * 3 // 5) if widest else row.width()
        row.translate(0, 2)
        for slot, value in buffer.slots or [(buffer.content, "")]:
            row.translate(0, line)
            if slot in changed:
                painter.fillRect(row.adjusted(-5, 0, 5, 0), QColor(colours.selected))
                painter.fillRect(row.left() - 5, row.top(), 2, line, QColor(colours.blue))
            for text, colour, cell in (
                (slot, colours.muted, row.adjusted(0, 0, indent - row.width() - 2, 0)),
                (value, colours.text, row.adjusted(indent, 0, 0, 0)),
            ):
                painter.setPen(
                    QColor(colours.orange if text == "failure" and not value else colour)
                )
                text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, cell.width())
                painter.drawText(cell, _LEFT, text)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            self._arrange()
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        under = [b for name, b in self.buffers.items() if self._boxes[name].contains(event.pos())]
        QToolTip.showText(event.globalPos(), theme.tooltip("".join(map(in_words, under))), self)
        return True


class BuffersPanel(Panel):
    """The Buffers panel. Its context menu also shows what the model does not use."""

    def __init__(self) -> None:
        self.cards = BufferCards()
        placeholder = "The model's buffers appear here while it runs or trains."
        super().__init__(placeholder, scrolling(self.cards), "layout-grid")
        self.used: Mapping[str, Collection[str]] = {}
        self._snapshot: Snapshot | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.show_all = self.addAction("Show &Unused Buffers and Slots")
        self.show_all.setCheckable(True)
        self.show_all.toggled.connect(self._choose_again)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show):
            self.cards.fit_into(self.height())
        return super().event(event)

    def restart(self) -> None:
        """Forget the last run's cards, as another begins."""
        self.cards.clear()
        self._snapshot = None

    def clear(self) -> None:
        self.restart()
        self.set_filled(False)

    def show_snapshot(self, snapshot: Snapshot, marks_changes: bool = True) -> None:
        """Show a moment's buffers, and mark what differs from the moment shown before."""
        if snapshot != self._snapshot:
            self.set_filled(True)
            self._snapshot, rank = snapshot, {name: at for at, name in enumerate(_FIRST)}
            used = [self._shortened(each) for each in snapshot.buffers if each.name in self.used]
            shown = snapshot.buffers if self.show_all.isChecked() or not used else used
            ordered = sorted(shown, key=lambda buffer: rank.get(buffer.name, len(rank)))
            self.cards.show_buffers({buffer.name: buffer for buffer in ordered}, marks_changes)

    def _shortened(self, buffer: BufferView) -> BufferView:
        """Leave out what perception adds to a chunk, such as its height, unless a rule names it."""
        if not buffer.name.startswith(("visual", "aural")):
            return buffer
        slots = [s for s in buffer.slots if s[0] in self.used[buffer.name] or s[0] in _TELLING]
        return buffer._replace(slots=tuple(slots) or buffer.slots)

    @Slot()
    def _choose_again(self) -> None:
        if snapshot := self._snapshot:
            self._snapshot = None
            self.show_snapshot(snapshot)
