"""The values of a setting as people type them: one, a list, or a range."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import count, islice, takewhile
from typing import Any

from workbench.errors import SettingError

MAX_VALUES = 1000

_WORDS = {"t": True, "true": True, "nil": None, "false": False}
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER}) +to +({_NUMBER})(?: +(by|times) +({_NUMBER}))?", re.I)
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)


def parse_value(text: str) -> Any:
    """Read a value as TOML writes it, or Lisp's t and nil. Anything else is text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return tomllib.loads("value = " + re.sub(r"^([+-]?)\.", r"\g<1>0.", text))["value"]
    except (ValueError, RecursionError):
        return text


def parse_values(key: str, text: str) -> list[Any]:
    """Read values and ranges between commas, or between semicolons with decimal commas."""
    parts = _split(text, ";")
    if len(parts) > 1:
        parts = [p if p[:1] in "[{\"'" else re.sub(r"(?<=\d),(?=\d)", ".", p) for p in parts]
    else:
        if re.search(r"\d,\d", text) and re.search(r"\d,? +[\w+-]", text) and "[" not in text:
            problem = "A comma here could be a decimal comma."
            raise SettingError(key, f"{problem} Write numbers like 0.5, 1.5 or like 0,5; 1,5.")
        parts = _split(text, ",")
    values = (value for part in parts if part for value in _expand(key, part))
    return list(islice(values, MAX_VALUES + 1))


def spell_value(value: Any) -> str:
    """Return a value as it could be typed."""
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "true", False: "false"}[value]
    if isinstance(value, list):
        return f"[{', '.join(map(_quoted, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_quoted(k)} = {_quoted(v)}' for k, v in value.items())}}}"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    is_plain = isinstance(value, str) and parse_value(value) == value and value.strip() == value
    return value if is_plain and re.fullmatch(r"[^,;]+", value) else _quoted(value)


def in_words(settings: Mapping[str, Any]) -> str:
    """Return settings as a phrase, such as "alpha 0.1, agent q"."""
    return ", ".join(f"{key} {spell_value(value)}" for key, value in settings.items())


def _quoted(value: Any) -> str:
    if not isinstance(value, str):
        return str(value) if type(value) is int else spell_value(value)
    return f"'{value}'" if '"' in value or "\\" in value else f'"{value}"'


def _split(text: str, separator: str) -> list[str]:
    """Split a text at each separator that is outside quotes and brackets."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == separator and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def _expand(key: str, text: str) -> Iterator[Any]:
    if not (match := _RANGE.fullmatch(text)):
        yield parse_value(text)
        return
    first, last, step = (Decimal(number) for number in (match[1], match[2], match[4] or "1"))
    if (match[3] or "").lower() == "times":
        rises, series = first > 0 and step > 1, (first * step**n for n in count())
    else:
        rises, series = step > 0, (first + step * n for n in count())
    if not rises or last <= first or (not match[3] and float(last - first) % 1):
        example = "1 to 5, or 0 to 1 by 0.25, or 0.001 to 1 times 10"
        raise SettingError(key, f"“{text}” does not step upwards to its end. Write {example}.")
    for number in takewhile(lambda number: number <= last, series):
        yield int(number) if number == int(number) else float(number)
