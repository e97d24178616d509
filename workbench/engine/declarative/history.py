"""Gives chunks a past, as `set-base-levels` and `sdp` do. Their values have been checked."""

from array import array
from collections.abc import Sequence

import numpy as np

from workbench.engine.clock import ms
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.parameters import MemoryParameters
from workbench.language.values import Value


def set_base_level(
    chunk: Chunk,
    params: MemoryParameters,
    level: float,
    created_s: float | None = None,
    now_ms: int = 0,
) -> None:
    """With base-level learning, `level` is a number of uses, evenly spread since creation."""
    if created_s is not None:
        chunk.created = ms(created_s)
    if params.bll is None:
        chunk.base_level = float(level)
    else:
        _spread_references(chunk, params, level, now_ms)


def set_chunk_parameter(
    chunks: Sequence[Chunk], params: MemoryParameters, name: str, value: Value, now_ms: int = 0
) -> None:
    """Apply one setting of `sdp`. Their order matters, as references start from the creation."""
    for chunk in chunks:
        if name == ":BASE-LEVEL":
            chunk.base_level = None if value is None else float(value)
        elif name == ":CREATION-TIME":
            chunk.created = ms(value)
        elif name == ":REFERENCE-COUNT":
            _set_count(chunk, params, value, now_ms)
        elif isinstance(value, tuple):
            _set_times(chunk, params, value)
        else:
            _spread_references(chunk, params, value, now_ms)


def _set_count(chunk: Chunk, params: MemoryParameters, count: float, now_ms: int) -> None:
    """The reference times that a chunk has are kept, if there are enough of them."""
    chunk.count = float(count)
    needed = min(params.kept_references, max(1, round(count)))
    if len(chunk.references) < needed:
        _spread_references(chunk, params, count, now_ms)
    elif needed:
        del chunk.references[:-needed]


def _set_times(chunk: Chunk, params: MemoryParameters, newest_first: Sequence[float]) -> None:
    kept = newest_first[: params.kept_references]
    chunk.references = array("d", [ms(time) for time in reversed(kept)])
    chunk.count = len(kept) if params.ol is False else max(chunk.count, len(kept))


def _spread_references(chunk: Chunk, params: MemoryParameters, count: float, now_ms: int) -> None:
    chunk.count = float(count)
    if kept := min(params.kept_references, max(1, round(count))):
        # As in ACT-R, a count that is rounded up puts the oldest use before the creation.
        if type(count) is float:  # Its 32-bit steps add up.
            spacing = np.float32(chunk.created - now_ms) / np.float32(count if count > 0.5 else 1)
            steps = np.r_[np.float32(now_ms), np.full(kept, spacing)].astype(np.float32)
            times = steps.cumsum()[:0:-1].astype(float)
        else:
            times = now_ms + np.arange(kept, 0, -1) * float(chunk.created - now_ms) / float(count)
        chunk.references = array("d", times.tobytes())
