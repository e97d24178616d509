"""The tints and underlines that are laid over the text."""

from collections.abc import Iterable
from typing import Literal

from PySide6.QtGui import QColor, QTextCharFormat, QTextFormat
from PySide6.QtWidgets import QTextEdit

from workbench.gui.editor.text_view import TextView
from workbench.gui.shared import theme

Kind = Literal["moment", "found", "warning", "error", "failed", "pair", "unpaired"]

# Each kind's colour and its strength. A later one covers an earlier one.
_TINTS: dict[Kind, tuple[str, float]] = {
    "moment": ("blue", 0.12),
    "found": ("orange", 0.3),
    "warning": ("orange", 0.15),
    "error": ("red", 0.15),
    "failed": ("red", 0.3),
    "pair": ("blue", 0.35),
    "unpaired": ("red", 0.45),
}


class Marks:
    """The highlighted spans of a text view, by kind. Each moves with its text."""

    def __init__(self, view: TextView) -> None:
        self._view = view
        self._selections: dict[Kind, list[QTextEdit.ExtraSelection]] = {k: [] for k in _TINTS}

    def put(self, **spans: Iterable[tuple[int, int]]) -> None:
        """Replace the marks of the kinds that are named."""
        changed = False
        for kind in _TINTS:
            if kind in spans and (new := list(spans[kind])) != self.spans(kind):
                style, changed = _style(kind), True
                self._selections[kind] = [QTextEdit.ExtraSelection() for _ in new]
                for selection, span in zip(self._selections[kind], new, strict=True):
                    selection.cursor, selection.format = self._view.span(*span), style
        if changed:
            self._show()

    def spans(self, kind: Kind) -> list[tuple[int, int]]:
        offset, cursors = self._view.offset, [each.cursor for each in self._selections[kind]]
        return [(offset(c.selectionStart()), offset(c.selectionEnd())) for c in cursors]

    def restyle(self) -> None:
        for kind, selections in self._selections.items():
            for selection in selections:
                selection.format = _style(kind)
        self._show()

    def _show(self) -> None:
        self._view.setExtraSelections([s for each in self._selections.values() for s in each])


def _style(kind: Kind) -> QTextCharFormat:
    name, strength = _TINTS[kind]
    colour, style = getattr(theme.colours(), name), QTextCharFormat()
    style.setBackground(theme.translucent(colour, strength))
    style.setProperty(QTextFormat.Property.FullWidthSelection, kind == "moment")
    if kind in ("warning", "error", "failed"):  # Colour alone would not tell them apart.
        lines = QTextCharFormat.UnderlineStyle
        style.setUnderlineStyle(lines.SingleUnderline if kind == "failed" else lines.WaveUnderline)
        style.setUnderlineColor(QColor(colour))
    return style
