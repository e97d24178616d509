"""How large a model's text may be. It is measured in a moment, before it is read."""

import re
from itertools import accumulate

from workbench.language.reader import MAX_DEPTH, TOO_DEEP

MAX_CHARACTERS = 32 * 2**20
MAX_WORDS = 5_000_000
MAX_LISTS = 500_000
MAX_RULES = 20_000

_SMALL = 40_000  # A shorter text cannot pass those limits, and is read quickly.
_RULE = re.compile(r"\([pP]\*?\s")
_NOT_CODE = re.compile(
    r'"(?:[^"\\]++|\\.)*+"?|;[^\n]*+|\#\|.*?(?:\|\#|\Z)|\\.|\|[^|\n]*+\|', re.DOTALL
)
_WORDS = bytes(32 if chr(byte) in " \t\r\n\f\v()" else 120 for byte in range(256))
_MARKS = "'`,\";\n"
_STEPS = bytes.maketrans(b"()", b"\x01\xff")
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"()")


def excess(text: str) -> str | None:
    """Say which limit a text is over, if any."""
    if len(text) < _SMALL:
        return None
    if len(text) > MAX_CHARACTERS:
        return _over(MAX_CHARACTERS, "characters", "Make it shorter.")
    if text.count("(") > MAX_LISTS:
        return _over(MAX_LISTS, "chunks and other lists", "Put the chunks in a lexicon.")
    if len(_RULE.findall(text)) > MAX_RULES:
        return _over(MAX_RULES, "rules", "Use fewer.")
    if len(text) > MAX_WORDS:
        spaced = text.encode("ascii", "replace").translate(_WORDS)
        if spaced.count(b" x") + sum(map(text.count, _MARKS)) > MAX_WORDS:
            return _over(MAX_WORDS, "words and lines", "Make it shorter.")
    return TOO_DEEP if len(text) > 10 * _SMALL and _depth(text) > MAX_DEPTH else None


def _depth(text: str) -> int:
    """Return how deeply a text nests, by counting its brackets."""
    code = _NOT_CODE.sub("", text).encode("ascii", "replace")
    return max(accumulate(memoryview(code.translate(_STEPS, _NOT_BRACKETS)).cast("b")), default=0)


def _over(limit: int, what: str, remedy: str) -> str:
    return f"The text has more than {limit:,} {what}. {remedy}"
