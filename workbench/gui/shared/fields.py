"""The widget for each kind of setting, and the reading of what is typed into it."""

import re
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from workbench.errors import SettingError
from workbench.gui.shared import theme
from workbench.settings import unit_of

_DIGITS = 12  # The width of a short field.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,. ]\d{3})+")
_SECONDS = {"ms": 0.001, "msec": 0.001, "s": 1, "sec": 1, "min": 60, "h": 3600}
_TIME = re.compile(rf"(.*[\d.]) *({'|'.join(_SECONDS)})")
_SWITCH_WORDS = {"t": True, "on": True, "yes": True, "nil": False, "off": False, "no": False}


def kinds_of(annotation: Any) -> set[Any]:
    """Return the plain types in an annotation: `bool | Annotated[int, ...]` gives bool and int."""
    if get_origin(annotation) in (tuple, dict, Literal):
        return {get_origin(annotation)}
    inner = getattr(annotation, "__origin__", None) if hasattr(annotation, "__metadata__") else None
    parts = (inner,) if inner else get_args(annotation)
    return set().union(*map(kinds_of, parts)) if parts else {annotation}


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "t" if value else "nil"
    return "" if value is None else str(value).removesuffix(".0" if type(value) is float else "")


def from_text(text: str, field: FieldInfo) -> Any:
    """Read an entry as its setting's type. Numbers may have a decimal comma, times a unit."""
    kinds, word = kinds_of(field.annotation), text.strip().lower()
    if not word and NoneType in kinds:
        return None
    if str in kinds:
        return text.strip()
    if bool in kinds and (not word or word in _SWITCH_WORDS):
        return _SWITCH_WORDS.get(word, False)
    if word == "nil" and NoneType in kinds:
        return None
    if unit_of(field) == "s" and (time := _TIME.fullmatch(word)):
        return round(_number(time[1], kinds, text) * _SECONDS[time[2]], 12)
    return _number(word, kinds, text)


def _number(word: str, kinds: set[Any], entry: str) -> float:
    if _GROUPED.fullmatch(word):
        whole = re.sub("[,. ]", "", word)
        if float not in kinds:
            return int(whole)
        if "," in word:
            decimal = word.replace(",", ".")
            raise SettingError("", f"{word} could mean two numbers. Write {whole} or {decimal}.")
    try:
        return float(word.replace(",", ".")) if float in kinds else int(word)
    except ValueError:
        wanted = "a number such as 0.5" if float in kinds else "a whole number"
        raise SettingError("", f"“{entry:.30}” is not a number. Write {wanted}.") from None


def default_word(field: FieldInfo) -> str:
    """Return what an empty entry means, if its description says so in a word."""
    found = re.search(r"By default, (\w+)\.", field.description or "")
    return found[1] if found else ""


def _short_width(widget: QWidget) -> int:
    return widget.fontMetrics().horizontalAdvance("0" * _DIGITS)


class LineField(QLineEdit):
    """A text box for a setting that is a number or a line of text."""

    edited = Signal()

    def __init__(self, field: FieldInfo) -> None:
        super().__init__()
        self._field = field
        kinds = kinds_of(field.annotation)
        if str not in kinds:
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if NoneType in kinds:
            usual = "default" if "default" in (field.description or "") else "off"
            self.setPlaceholderText(default_word(field) or usual)
        self.editingFinished.connect(self.edited)

    def sizeHint(self) -> QSize:
        return QSize(_short_width(self), super().sizeHint().height())

    def show_value(self, value: Any) -> None:
        self.setText(as_text(value))
        self.setCursorPosition(0)

    def is_touched(self) -> bool:
        return self.isModified()

    def value(self) -> Any:
        return from_text(self.text(), self._field)


class ChoiceField(QComboBox):
    """A drop-down list for a setting that has a few fixed values."""

    edited = Signal()

    def __init__(self, choices: dict[str, Any]) -> None:
        super().__init__()
        self._values = list(choices.values())
        self._shown = 0
        self.addItems(list(choices))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.activated.connect(self.edited)

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(QSize(_short_width(self), 0))

    def show_value(self, value: Any) -> None:
        self._shown = self._values.index(value)
        self.setCurrentIndex(self._shown)

    def is_touched(self) -> bool:
        return self.currentIndex() != self._shown

    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # Scrolling a form must not change a setting.


class ListField(QPlainTextEdit):
    """A text box for a setting that is a list of strings, one on each line."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, placeholderText="one on each line")
        self.setFont(theme.code_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_value(self, value: Any) -> None:
        self.setPlainText("\n".join(value))
        self.document().setModified(False)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        lines = min(8, self.blockCount() + 1)
        return QSize(2 * _short_width(self), self.fontMetrics().lineSpacing() * lines + 12)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def is_touched(self) -> bool:
        return self.document().isModified()

    def value(self) -> Any:
        return tuple(filter(None, map(str.strip, self.toPlainText().splitlines())))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.edited.emit()


Field = LineField | ChoiceField | ListField


def field_for(field: FieldInfo) -> Field | None:
    """Return the widget that edits a setting, or None if no single widget can show it."""
    kinds = kinds_of(field.annotation)
    if kinds == {Literal}:
        return ChoiceField({choice: choice for choice in get_args(field.annotation)})
    if kinds <= {bool, NoneType}:
        default = {"default": None} if NoneType in kinds else {}
        return ChoiceField(default | {"on": True, "off": False})
    if field.annotation == tuple[str, ...]:
        return ListField()
    return LineField(field) if is_single_value(field) else None


def has_field(field: FieldInfo) -> bool:
    """Return whether a single widget can edit a setting."""
    is_choice = kinds_of(field.annotation) == {Literal}
    return is_choice or field.annotation == tuple[str, ...] or is_single_value(field)


def is_single_value(field: FieldInfo) -> bool:
    return kinds_of(field.annotation) <= {str, int, float, bool, NoneType}
