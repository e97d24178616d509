"""Brings a TOML text up to date with changed settings, and leaves the rest as it was written.

tomlkit keeps comments and order, but takes seconds over a lexicon or a long list of trials. So
it is shown a short stand-in for each string, array and run of comments, spelt out here.
"""

import json
import re
from typing import Any, TypeAlias
from uuid import uuid4

from pydantic import BaseModel

Group: TypeAlias = BaseModel | dict[str, Any]

# A string that is never closed runs to the end, so no text is scanned twice.
_STRING = (
    r"""'{3}.*?(?:'{3,5}|\Z)|"{3}(?:[^"\\]++|\\.?|"(?!""))*+"{0,5}"""
    r"""|'[^']*+'?|"(?:[^"\\]++|\\.?)*+"?"""
)
_COMMENT = r"#[^\n]*+"
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})|(?P<comments>^[ \t]*+{_COMMENT}(?:\s*+{_COMMENT})++)|{_COMMENT}"
    r"|(?P<array>=[ \t]*+\[)|(?P<open>\[)|(?P<close>\])",
    re.DOTALL | re.MULTILINE,
)
_PROSE = re.compile(f"{_STRING}|{_COMMENT}", re.DOTALL)
_NEEDS_ESCAPES = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")
_ESCAPE = re.compile(r"\\.")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def updated_text(source: str, old: Group, new: Group) -> str:
    """Return `source`, a valid TOML text of the settings `old`, changed to say `new`."""
    import tomlkit  # Only saving needs it.

    writer = _Writer()
    document = tomlkit.parse(writer.shortened(source))
    writer.update(document, old, new)
    return writer.in_full(tomlkit.dumps(document))


def skeleton(text: str) -> str:
    """Return a text without its strings and comments, on the same lines."""
    return _PROSE.sub(lambda found: "\n" * found[0].count("\n"), text)


def with_entry(source: str, key: str, value: str | int) -> str:
    return updated_text(source, {}, {key: value})


class _Writer:
    def __init__(self) -> None:
        self._mark = uuid4().hex
        self._texts: list[str] = []

    def _stand_in(self, text: str) -> str:
        self._texts.append(text)
        return f"{self._mark}{len(self._texts) - 1}"

    def shortened(self, source: str) -> str:
        pieces: list[str] = []
        done = depth = start = 0
        for token in _TOKEN.finditer(source):
            kind = token.lastgroup
            if depth:
                depth += (kind in ("array", "open")) - (kind == "close")
            elif kind == "array":
                depth, start = 1, token.end() - 1
            elif kind == "comments" or (kind == "string" and token[0].startswith(("'''", '"""'))):
                start = token.start()
            else:
                continue
            if not depth:
                edge = "#" if kind == "comments" else '"'
                pieces += (
                    source[done:start],
                    edge,
                    self._stand_in(source[start : token.end()]),
                    edge,
                )
                done = token.end()
        return "".join([*pieces, source[done:]])

    def in_full(self, text: str) -> str:
        return re.sub(f".{self._mark}([0-9]+).", lambda found: self._texts[int(found[1])], text)

    def update(self, table: Any, old: Group, new: Group) -> None:
        before, after = dict(old), dict(new)
        for key in before.keys() - after.keys():
            table.pop(key, None)
        for key, value in after.items():
            if key in before and (value is before[key] or value == before[key]):
                continue
            if value is None:
                table.pop(key, None)
            elif isinstance(value, BaseModel | dict) and key in table and before.get(key):
                self.update(table[key], before[key], value)
            else:
                table[key] = self._item(value)

    def _item(self, value: Any) -> Any:
        if isinstance(value, BaseModel | dict):
            return {key: self._item(part) for key, part in _brief(value).items()}
        if isinstance(value, str) and "\n" in value:
            return self._stand_in(_long_string(value))
        if isinstance(value, tuple | list) and value and isinstance(value[0], BaseModel | dict):
            rows = "".join(f"    {_inline(row)},\n" for row in value)
            return self._stand_in(f"[\n{rows}]")
        return self._stand_in(_inline(value))


def _brief(group: Group) -> dict[str, Any]:
    """Return a group's entries, without those that have their defaults."""
    if isinstance(group, dict):
        return group
    fields, values = type(group).__pydantic_fields__, vars(group)
    own = {key: values[key] for key, field in fields.items() if values[key] != field.default}
    return own | (group.model_extra or {})


def _long_string(text: str) -> str:
    """Spell a string on several lines, so files can be compared.

    TOML drops the first line break.
    """
    if not _NEEDS_ESCAPES.search(text):
        return f"'''\n{text}'''"
    escaped = _ESCAPE.sub(lambda found: "\n" if found[0] == r"\n" else found[0], _inline(text))
    return f'"""\n{escaped[1:]}""'


def _inline(value: Any) -> str:
    if isinstance(value, BaseModel | dict):
        pairs = (
            f"{key if _BARE_KEY.fullmatch(key) else _inline(key)} = {_inline(part)}"
            for key, part in _brief(value).items()
        )
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_inline, value))}]"
    return _spell(value).replace("\x7f", r"\u007f")


_spell = json.JSONEncoder(ensure_ascii=False).encode  # Otherwise, JSON's atoms are TOML's.
