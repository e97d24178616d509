"""Colours model text."""

import re

from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from workbench.gui import theme

_WORD = r"""[^\s()";']"""
_TOKEN = re.compile(
    rf"""(?P<comment>;.*)|(?P<block>\#\|)|(?P<string>")
    |(?P<title>(?<=\([pP]\s){_WORD}+|==>)
    |(?P<buffer>[=?+*@-]{_WORD}+>(?!{_WORD})|!{_WORD}+!)
    |(?P<variable>={_WORD}+)
    |(?P<parameter>:{_WORD}+)
    |(?P<number>[+-]?\.?\d[\d./]*(?!{_WORD}))
    |(?P<command>(?<=\()(?i:p|s[gpd]p|add-(?:dm|sji)|chunk-type|goal-focus|clear-all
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
_STRING_END = re.compile(r'(?:[^"\\]|\\.)*+"')
_BLOCK_EDGE = re.compile(r"#\||\|#")
_CODE, _IN_STRING = 0, -2  # A positive state is the depth of block comments.


def utf16_length(text: str) -> int:
    """Qt counts positions in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.is_pomdp = False
        self.restyle()

    def restyle(self) -> None:
        colours = theme.colours()
        self._formats = {
            "comment": _format(colours.muted, italic=True),
            "string": _format(colours.green),
            "number": _format(colours.green),
            "title": _format(colours.text, bold=True),
            "buffer": _format(colours.blue, bold=True),
            "variable": _format(colours.orange),
            "parameter": _format(colours.purple),
            "command": _format(colours.purple, bold=True),
        }
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        previous = self.previousBlockState()
        state = _CODE if previous == -1 else previous
        start = at = 0
        while at < len(text) or start < at:
            if state == _IN_STRING:
                end = _STRING_END.match(text, at)
                kind, at, state = "string", end.end() if end else len(text), _CODE if end else state
            elif state > 0:
                edge = _BLOCK_EDGE.search(text, at)
                kind, at = "comment", edge.end() if edge else len(text)
                state += 0 if not edge else 1 if edge[0] == "#|" else -1
            elif token := (_POMDP_TOKEN if self.is_pomdp else _TOKEN).search(text, at):
                kind, (start, at) = token.lastgroup or "", token.span()
                if kind in ("string", "block"):
                    state = _IN_STRING if kind == "string" else 1
                    continue
            else:
                break
            if kind:
                begin = start if text.isascii() else utf16_length(text[:start])
                self.setFormat(begin, utf16_length(text[start:at]), self._formats[kind])
            start = at
        self.setCurrentBlockState(state)


def _format(colour: str, bold: bool = False, italic: bool = False) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(QColor(colour))
    style.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    style.setFontItalic(italic)
    return style
