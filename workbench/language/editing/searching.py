"""Finds plain text. A whole word is a word of Lisp, so `state` is not in `goal-state`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.language.editing.source import LETTER

_IS_LETTER = re.compile(LETTER)
_STRETCH = 2**16  # Characters that are searched at a time, going backwards.


class TextSearch(NamedTuple):
    """A text to find, with the options of the search."""

    wanted: str
    match_case: bool = False
    whole_words: bool = False

    def spans(self, text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
        if not self.wanted:
            return
        pattern = re.compile(re.escape(self.wanted), 0 if self.match_case else re.IGNORECASE)
        for found in pattern.finditer(text, start, len(text) if end is None else end):
            first, last = found.span()
            beside = text[first - 1 : first] + text[last : last + 1]
            if not (self.whole_words and _IS_LETTER.search(beside)):
                yield first, last

    def after(self, text: str, offset: int) -> tuple[int, int] | None:
        """Return the span of the next match, going round from the end of the text to its start."""
        wrapped = self.spans(text, 0, offset + len(self.wanted))
        return next(self.spans(text, offset), None) or next(wrapped, None)

    def before(self, text: str, offset: int) -> tuple[int, int] | None:
        for low, high in ((0, offset), (offset, len(text))):
            for end in range(high, low, -_STRETCH):
                start = max(low, end - _STRETCH)
                if found := list(self.spans(text, start, end + len(self.wanted) - 1)):
                    return found[-1]
        return None
