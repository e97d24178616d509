"""The format number that a project file needs.

A file keeps number 1 for as long as version 0.1 can read it, so that it can still be shared.
"""

import json
from functools import cache
from typing import Any

from workbench.files import read_text, shipped

FORMAT = 2  # The highest that can be read. It adds keys to format 1 and changes none.


def needed_format(raw: dict[str, Any]) -> int:
    return 1 if _fits(raw, _format_1()) else FORMAT


@cache
def _format_1() -> Any:
    """Each key with its own keys, or its choices, or null. `*` stands for any name."""
    return json.loads(read_text(shipped("resources") / "format-1.json"))


def _fits(value: Any, known: Any) -> bool:
    if known is None:
        return True
    if isinstance(value, list):
        return all(_fits(item, known) for item in value)
    if isinstance(known, list):
        return not isinstance(value, str) or value.lower() in known
    if not isinstance(value, dict):
        return False
    if "*" in known:
        return all(_fits(part, known["*"]) for part in value.values())
    return all(key in known and _fits(part, known[key]) for key, part in value.items())
