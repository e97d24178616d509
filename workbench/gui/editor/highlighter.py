"""Syntax colours for the lines in view. Qt's highlighter would go through every line."""

import re
from collections.abc import Iterator, Sequence

from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextLayout

from workbench.gui.editor.text_view import TextView
from workbench.gui.shared import theme

_WORD = r"""[^\s()";']"""
_TOKEN = re.compile(
    rf"""(?P<comment>;.*)|(?P<block>\#\|)|(?P<string>")
    |(?P<title>(?<=\([pP]\s){_WORD}+|==>)
    |(?P<buffer>[=?+*@-]{_WORD}+>(?!{_WORD})|!{_WORD}+!)
    |(?P<variable>={_WORD}+)
    |(?P<parameter>:{_WORD}+)
    |(?P<number>[+-]?\.?\d[\d./]*(?!{_WORD}))
    |(?P<command>(?<=\()(?i:p\*?|defun|defvar|s[gpd]p|add-(?:dm|sji)|chunk-type|goal-focus|clear-all
        |install-device|(?:define|set|attend|start|new)-{_WORD}+)(?!{_WORD}))
    |{_WORD}+""",
    re.VERBOSE,
)
_POMDP_TOKEN = re.compile(
    r"""(?P<comment>\#.*)
    |(?P<buffer>[TOR](?=\s*:))
    |(?P<command>(?:discount|values|states|actions|observations|start)(?![\w-]))
    |(?P<parameter>(?:uniform|identity|reset|include|exclude|reward|cost)(?![\w-])|\*)
    |(?P<number>[+-]?\.?\d[\d.eE+-]*)
    |[\w-]+""",
    re.VERBOSE,
)
_TOKENS = {"Model": _TOKEN, "POMDP": _POMDP_TOKEN}
_STRING_END = re.compile(r'(?:[^"\\]|\\.)*+"')
_BLOCK_EDGE = re.compile(r"#\||\|#")
_CODE, _IN_STRING = 0, -1  # A positive state is the depth of block comments.
_MOST_COLUMNS = 2000

Piece = tuple[int, int, str]  # A span of a line, and its kind.


class Highlighter:
    """Colours a model's or a POMDP's text, and strikes out withheld conditions."""

    def __init__(self, view: TextView) -> None:
        self._view, self._state = view, _CODE
        self.language = "Model"
        self.restyle()

    def restyle(self) -> None:
        self._colours = colours = theme.colours()
        self._formats = {
            "comment": _format(colours.muted, italic=True),
            "string": _format(colours.green),
            "number": _format(colours.green),
            "title": _format(colours.text, bold=True),
            "buffer": _format(colours.blue, bold=True),
            "variable": _format(colours.orange),
            "parameter": _format(colours.purple),
            "command": _format(colours.purple, bold=True),
            "struck": _format(colours.muted),
        }
        self._formats["struck"].setFontStrikeOut(True)

    def colour(self, struck: Sequence[tuple[int, int]]) -> None:
        view = self._view
        self._state = self._state_at(view.visible_span()[0])
        for block in view.visible_blocks():
            line, start = block.text(), view.offset(block.position())
            pieces = list(self._pieces(line[:_MOST_COLUMNS]))
            if len(line) > _MOST_COLUMNS:
                self._state = self._state_at(min(start + len(line) + 1, len(view.text())))
            pieces += [
                (max(0, first - start), min(last - start, len(line)), "struck")
                for first, last in struck
                if first < start + len(line) and last > start
            ]
            look = hash((line, self._colours, *pieces)) % 2**31
            if block.userState() != look or bool(pieces) != bool(block.layout().formats()):
                block.setUserState(look)
                block.layout().setFormats([self._range(start, piece) for piece in pieces])
                view.document().markContentsDirty(block.position(), block.length())

    def _range(self, line_start: int, piece: Piece) -> QTextLayout.FormatRange:
        zero, first, last = (self._view.position(line_start + at) for at in (0, *piece[:2]))
        coloured = QTextLayout.FormatRange()
        coloured.start, coloured.length = first - zero, last - first
        coloured.format = self._formats[piece[2]]
        return coloured

    def _state_at(self, offset: int) -> int:
        if self.language != "Model":
            return _CODE
        _, inside, since = self._view.source.context(offset)
        if inside != "comment":
            return _IN_STRING if inside == "string" else _CODE
        text = self._view.text()
        return max(1, text.count("#|", since, offset) - text.count("|#", since, offset))

    def _pieces(self, text: str) -> Iterator[Piece]:
        state, start, at = self._state, 0, 0
        while at < len(text) or start < at:
            if state == _IN_STRING:
                end = _STRING_END.match(text, at)
                kind, at, state = "string", end.end() if end else len(text), _CODE if end else state
            elif state > 0:
                edge = _BLOCK_EDGE.search(text, at)
                kind, at = "comment", edge.end() if edge else len(text)
                state += 0 if not edge else 1 if edge[0] == "#|" else -1
            elif token := _TOKENS[self.language].search(text, at):
                kind, (start, at) = token.lastgroup or "", token.span()
                if kind in ("string", "block"):
                    state = _IN_STRING if kind == "string" else 1
                    continue
            else:
                break
            if kind:
                yield start, at, kind
            start = at
        self._state = state


def _format(colour: str, bold: bool = False, italic: bool = False) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(QColor(colour))
    style.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    style.setFontItalic(italic)
    return style
