"""What Enter, Tab and their kin do to the layout of a model."""

import re

from workbench.gui.editor.text_view import TextView
from workbench.language.editing.indentation import STEP, indentation, margin, shift
from workbench.language.edits import Edit

# Once a line starts with one of these, it is clear where that line belongs.
_TELLING = re.compile(r"==>|[=?+*@-]\S+>|!\S+!|(?:[<>]=?|-) |\)")


def new_line(view: TextView, is_lisp: bool) -> None:
    view.textCursor().removeSelectedText()
    text, at = view.text(), view.caret
    line, first = margin(view.source, at)
    if is_lisp and view.source.context(at).inside == "string":
        view.insertPlainText("\n")
        return
    rest = text[at : view.source.line_end(at)]
    start, end = line + len(text[line:at].rstrip()), at + len(rest) - len(rest.lstrip())
    view.apply([Edit(start, end, "\n" + text[line : min(first, at)])])
    if is_lisp:
        indent_line(view)
    view.ensureCursorVisible()


def indent_line(view: TextView) -> bool:
    """Whether the cursor's line moved."""
    line, first = margin(view.source, view.caret)
    wanted = indentation(view.source, line)
    if wanted is None or wanted == view.source.column(first):
        return False
    view.apply([Edit(line, first, " " * wanted)])
    return True


def settle_line(view: TextView) -> None:
    """After a word has been typed."""
    at = view.caret
    if _TELLING.fullmatch(view.text(), margin(view.source, at)[1], at):
        indent_line(view)


def tab(view: TextView, is_lisp: bool) -> None:
    source, (start, end) = view.source, view.selection
    first = margin(source, start)[1]
    if start < end:
        view.apply(shift(source, start, end, STEP))
    elif is_lisp and start <= first and source.column(first) < (indentation(source, start) or 0):
        indent_line(view)
    else:
        view.insertPlainText(" " * (STEP - source.column(start) % STEP))


def back_tab(view: TextView) -> None:
    view.apply(shift(view.source, *view.selection, -STEP))
