"""Giving chunks a past: `set-base-levels` and `sdp`."""

from array import array

import numpy as np

from workbench.engine.declarative.memory import Chunk
from workbench.engine.parameters import ChunkParameters, Parameters
from workbench.errors import SimulationError

MAX_REFERENCE_TIMES = 10**6


def set_base_level(
    chunk: Chunk, params: Parameters, level: float, created_s: float | None = None
) -> None:
    """With base-level learning, `level` is a number of uses, evenly spread since creation."""
    if params.bll is None:
        chunk.base_level = float(level)
        return
    if level <= 0 or (created_s or 0) > 0:
        raise SimulationError(
            f"With :bll, the base level of {chunk.name.lower()} is a number of past uses."
            " Give one above 0, and a creation time of 0 or less."
        )
    if created_s is not None:
        chunk.created = round(created_s * 1000)
    _spread_references(chunk, params, level)


def set_chunk_parameters(chunk: Chunk, params: Parameters, given: ChunkParameters) -> None:
    fields = given.model_fields_set
    if "base_level" in fields and params.bll is None:
        chunk.base_level = given.base_level
    if "creation_time" in fields:
        chunk.created = round(given.creation_time * 1000)
    if "reference_count" in fields and params.ol is not False:
        _spread_references(chunk, params, given.reference_count)
    if "reference_list" in fields and params.kept_references:
        newest_last = sorted(round(time * 1000) for time in given.reference_list)
        chunk.references = array("d", newest_last[-params.kept_references :])
        chunk.count = len(newest_last) if params.ol is False else max(chunk.count, len(newest_last))


def _spread_references(chunk: Chunk, params: Parameters, count: float) -> None:
    chunk.count = float(count)
    if params.kept_references:
        kept = min(params.kept_references, max(1, round(count)))
        if kept > MAX_REFERENCE_TIMES:
            raise SimulationError(
                f"{chunk.name.lower()} would have over {MAX_REFERENCE_TIMES:,} reference times."
                " Use :ol t, or fewer."
            )
        times = np.round(np.arange(kept, 0, -1) * chunk.created / float(count))
        chunk.references = array("d", np.maximum(times, chunk.created).tobytes())
