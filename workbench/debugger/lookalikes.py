"""Values that look alike and are not equal, such as a string and a symbol."""

from difflib import SequenceMatcher

_NEAR = 0.8


def _likeness(expected: str, actual: str) -> float:
    """Rate two printed values from 0 to 1. It is 0 unless they are nearly the same."""
    a, b = (word.strip('"').lower()[:100] for word in (expected, actual))
    ratio = SequenceMatcher(None, a, b).ratio()
    return ratio if ratio >= _NEAR else 0.0


def lookalike_hint(expected: str, actual: str) -> str:
    """Say how two printed values may have been taken for each other, or nothing."""
    alike = _likeness(expected, actual)
    if alike == 1 and expected.startswith('"') != actual.startswith('"'):
        text, other = sorted((expected, actual), key=lambda word: not word.startswith('"'))
        return f"{text} is a string, and never equals {other} without quotes. Write both alike."
    # Numbered values, like step-1 and step-2, differ on purpose.
    if alike and _letters(expected) != _letters(actual):
        return f"Is one of {expected} and {actual} misspelt?"
    return ""


def _letters(word: str) -> str:
    return "".join(filter(str.isalpha, word.lower()))
