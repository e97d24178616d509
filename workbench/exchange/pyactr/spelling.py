"""How a script's types, slots and values are written in ACT-R.

To pyactr every value is text or a chunk. Text becomes a symbol or a number where that means the
same, and otherwise a string.
"""

import re
from collections import Counter, defaultdict

from workbench.engine.architecture import ARCHITECTURE
from workbench.exchange.pyactr.flow import ValueFlow
from workbench.exchange.pyactr.names import LispNames, is_word
from workbench.exchange.pyactr.notation import Filler, PyactrChunk, name_of
from workbench.exchange.pyactr.source import ScriptModel
from workbench.language.values import Text, show

_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}|-?(0|[1-9]\d{0,2})\.\d{0,2}[1-9]", re.ASCII)
_BUILT_IN = {name.lower() for name in ARCHITECTURE.chunks}


def string(text: str) -> str:
    return show(Text(text))


def visible(text: str) -> str:
    """Replace a blank text by marks. To pyactr it is an object, but ACT-R would see nothing."""
    return text if text.strip() else "␣" * len(text) or "∅"


def number(value: float) -> str:
    return f"{value + 0:.8g}"


def comment(text: str, indent: str = "") -> str:
    """Turn text into a Lisp comment. Whatever it holds, no line of it becomes code."""
    lines = (re.sub(r"[\x00-\x1f\x7f]", " ", line).rstrip() for line in text.splitlines())
    return "\n".join(f"{indent};; {line}".rstrip() for line in lines)


class Spelling:
    def __init__(self, source: ScriptModel, flow: ValueFlow) -> None:
        self._flow, values = flow, source.parameters
        self._types, self._slots = LispNames(ARCHITECTURE.chunk_types), LispNames()
        self._names = LispNames(_BUILT_IN)
        self._written: dict[str, str] = {}
        self.symbols: dict[str, None] = {}  # Those that have to be defined.
        self.strings: dict[Text, set[str]] = defaultdict(set)  # ACT-R takes each set for one.
        # In ACT-R every symbol spreads activation, and no string does.
        self._spreads = bool(values["buffer_spreading_activation"])
        self._text_spreads = self._spreads and not values["association_only_from_chunks"]
        self._name_chunks(source, last_first=not values["subsymbolic"])

    def type(self, name: str) -> str:
        wish = name or "other-slots"
        return self._types.of(
            name, f"my-{wish}" if wish.upper() in ARCHITECTURE.chunk_types else wish
        )

    def slot(self, name: str) -> str:
        return self._slots.of(name)

    def value(self, place: str, value: Filler) -> str:
        if isinstance(value, PyactrChunk):
            return self._names.of(value, value.typename or "chunk")
        if value is None:
            return self.nothing() if place in self._flow.padded else "nil"
        if place in self._flow.textual:
            return self._string(visible(value))
        if value not in self._written:
            self._written[value] = self._text(value)
        return self._written[value]

    def nothing(self) -> str:
        """What stands for None where a variable has to hold it."""
        return string("(none)") if self._spreads else self._symbol(None, "none")

    def _text(self, text: str) -> str:
        if self._text_spreads:
            return self._symbol(text, text)
        if _NUMBER.fullmatch(text):
            return text
        if self._spreads:
            return self._string(text)
        if self.strings.get(Text(text), {text}) != {text}:  # Only case tells the two apart.
            return self._symbol(text, text)
        if not is_word(text):
            return self._string(text)
        name = text.lower().replace("_", "-")
        if name in _BUILT_IN and text == name:
            return name
        return self._string(text) if name in self._names.taken else self._symbol(text, text)

    def _symbol(self, thing: str | None, wish: str) -> str:
        self.symbols[name := self._names.of(thing, wish.lower())] = None
        return name

    def _string(self, text: str) -> str:
        self.strings[Text(text)].add(text)
        return string(text)

    def _name_chunks(self, source: ScriptModel, last_first: bool) -> None:
        """Of equally good chunks ACT-R retrieves the first by name, so the numbers follow pyactr's
        preference: the last added in a symbolic model, and otherwise the first."""
        for chunk in self._flow.chunks:
            if name := name_of(chunk):
                self._names.of(chunk, name if name[0].isalpha() else f"{chunk.typename} {name}")
        unnamed = [chunk for chunk in source.memory if not name_of(chunk)]
        totals, counts = Counter(chunk.typename for chunk in unnamed), Counter[str]()
        for chunk in reversed(unnamed) if last_first else unnamed:
            counts[kind := chunk.typename] += 1
            self._names.of(chunk, f"{kind or 'chunk'} {counts[kind]:0{len(str(totals[kind]))}}")
