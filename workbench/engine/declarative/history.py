"""Giving chunks a past: `set-base-levels` and `sdp`."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from workbench.engine.clock import ms
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.parameters import ChunkParameters, MemoryParameters
from workbench.engine.parameters import updated
from workbench.language.values import Value


def set_base_level(
    chunk: Chunk, params: MemoryParameters, level: float, created_s: float | None = None
) -> None:
    """With base-level learning, `level` is a number of uses, evenly spread since creation."""
    if params.bll is None:
        chunk.base_level = float(level)
        return
    if created_s is not None:
        chunk.created = ms(created_s)
    _spread_references(chunk, params, level)


def set_chunk_parameter(
    chunks: Iterable[Chunk], params: MemoryParameters, name: str, value: Value
) -> None:
    """Apply one setting of `sdp`. Their order matters, as references start from the creation."""
    given = updated(ChunkParameters(), {name: value})
    for chunk in chunks:
        match name, given.references:
            case ":BASE-LEVEL", _:
                chunk.base_level = given.base_level
            case ":CREATION-TIME", _:
                chunk.created = ms(given.creation_time)
            case ":REFERENCE-COUNT", _:
                _set_count(chunk, params, value)
            case ":REFERENCE-LIST", _:
                _set_times(chunk, params, given.reference_list)
            case _, tuple(times):
                _set_times(chunk, params, times)
            case _:
                _spread_references(chunk, params, value)


def _set_count(chunk: Chunk, params: MemoryParameters, count: float) -> None:
    """The reference times that a chunk has are kept, if there are enough of them."""
    chunk.count = float(count)
    needed = min(params.kept_references, max(1, round(count)))
    if len(chunk.references) < needed:
        _spread_references(chunk, params, count)
    elif needed:
        del chunk.references[:-needed]


def _set_times(chunk: Chunk, params: MemoryParameters, newest_first: Sequence[float]) -> None:
    kept = newest_first[: params.kept_references]
    chunk.references = array("d", [ms(time) for time in reversed(kept)])
    chunk.count = len(kept) if params.ol is False else max(chunk.count, len(kept))


def _spread_references(chunk: Chunk, params: MemoryParameters, count: float) -> None:
    chunk.count = float(count)
    if kept := min(params.kept_references, max(1, round(count))):
        # As in ACT-R, a count that is rounded up puts the oldest use before the creation.
        if type(count) is float:  # Its 32-bit steps add up.
            spacing = np.float32(chunk.created) / np.float32(count if count > 0.5 else 1)
            times = np.full(kept, spacing).cumsum()[::-1].astype(float)
        else:
            times = np.arange(kept, 0, -1) * float(chunk.created) / float(count)
        chunk.references = array("d", times.tobytes())
