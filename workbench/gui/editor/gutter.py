"""Line numbers, with a mark on each line that has a problem."""

from PySide6.QtCore import QRect, QRectF, Qt, Slot
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.gui import theme


class Gutter(QWidget):
    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor)
        self._editor = editor
        self.marks: dict[int, str] = {}  # The severity, by line.
        self.breakpoints: set[int] = set()
        editor.blockCountChanged.connect(self.fit)
        editor.updateRequest.connect(self._follow)

    @Slot()
    def fit(self) -> None:
        editor = self._editor
        digits = max(2, len(str(editor.blockCount())))
        width = editor.fontMetrics().horizontalAdvance("0" * (digits + 2)) + 4
        editor.setViewportMargins(width, 0, 0, 0)
        frame = editor.contentsRect()
        self.setGeometry(frame.left(), frame.top(), width, frame.height())

    @Slot(QRect, int)
    def _follow(self, area: QRect, scrolled: int) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, colours = self._editor, theme.colours()
        painter = QPainter(self)
        painter.fillRect(event.rect(), QColor(colours.stripe))
        block, offset = editor.firstVisibleBlock(), editor.contentOffset()
        while block.isValid():
            area = editor.blockBoundingGeometry(block).translated(offset)
            if area.top() > self.height():
                break
            line = block.blockNumber() + 1
            cell = QRectF(3, area.top(), self.width() - 8, editor.fontMetrics().height())
            severity = self.marks.get(line)
            pens = {"error": colours.red, "warning": colours.orange, None: colours.muted}
            painter.setPen(QColor(pens[severity]))
            painter.drawText(cell, Qt.AlignmentFlag.AlignRight, str(line))
            if line in self.breakpoints:
                painter.drawText(cell, Qt.AlignmentFlag.AlignLeft, "◆")
            elif severity:
                painter.drawText(
                    cell, Qt.AlignmentFlag.AlignLeft, "●" if severity == "error" else "!"
                )
            block = block.next()
