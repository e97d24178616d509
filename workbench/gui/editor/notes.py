"""Notes on what was learned, drawn beside the arrow that ends each rule's conditions."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QApplication

from workbench.gui.editor.text_view import TextView
from workbench.gui.shared import theme
from workbench.language.reader import Node

_NARROWEST = 120  # Pixels. With less room, a note covers the end of its line.


class Notes:
    """The notes of a text view. They are no part of its text."""

    def __init__(self, view: TextView) -> None:
        self._view = view
        self.texts: Mapping[str, str] = {}  # By rule, in lower case.
        self.are_good = True  # If so they are green, and otherwise orange.
        self.in_sight: dict[int, str] = {}  # By line.

    def place(self, rules: list[Node]) -> None:
        """Find the lines for the notes of these rules, which are those in sight."""
        self.in_sight = {}
        for rule in rules:
            if text := self.texts.get(rule.value[1].value.lower()):
                arrow = next((part for part in rule.value if part.value == "==>"), rule)
                self.in_sight[self._view.line_of(arrow.start)] = text

    def _box(self, line: int) -> QRect:
        view = self._view
        block = view.document().findBlockByNumber(line - 1)
        row = view.blockBoundingGeometry(block).translated(view.contentOffset()).toRect()
        end = row.left() + view.fontMetrics().horizontalAdvance(block.text().rstrip() + "  ")
        right = view.viewport().width() - theme.TIGHT
        left = max(0, min(end, right - _NARROWEST))
        width = QFontMetrics(QApplication.font()).horizontalAdvance(self.in_sight[line]) + 16
        return QRect(left, row.top(), min(width, right - left), view.fontMetrics().height())

    def at(self, point: QPoint) -> str:
        """Return the note at a point of the viewport, if there is one."""
        return "".join(text for n, text in self.in_sight.items() if self._box(n).contains(point))

    def paint(self) -> None:
        if not self.in_sight:
            return
        colours = theme.colours()
        hue = colours.green if self.are_good else colours.orange
        with QPainter(self._view.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(QApplication.font())
            painter.setBrush(theme.blend(colours.base, hue, 0.14))
            for line, text in self.in_sight.items():
                box = self._box(line)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.drawRoundedRect(QRectF(box), box.height() / 2, box.height() / 2)
                painter.setPen(QColor(hue))
                elide = painter.fontMetrics().elidedText
                text = elide(text, Qt.TextElideMode.ElideRight, box.width() - 12)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
