"""The parameters of declarative memory: those of `sgp`, and those of one chunk."""

import sys
from typing import Annotated, Literal

from pydantic import Field

from workbench.engine.parameters import Count, ParameterGroup, number, seconds, span
from workbench.settings import setting

Past = Annotated[float, Field(ge=-1e12, le=0)]

EVERY_USE = sys.maxsize


class MemoryParameters(ParameterGroup):
    lf: float = seconds(
        1.0, "Retrieval latency factor", "F in: time = F * exp(-f * activation).", usual=(0.01, 2)
    )
    le: float = number(
        1.0, "Latency exponent", "f in: time = F * exp(-f * activation).", ge=0, usual=(0.05, 2)
    )
    rt: float = number(
        0.0, "Retrieval threshold", "The least activation that can be retrieved.", usual=(-5, 2)
    )
    blc: float = number(0.0, "Base-level constant", "Added to every base level.", usual=(-5, 5))
    bll: float | None = number(
        None, "Decay", "d of base-level learning; usually 0.5.", gt=0, usual=(0.1, 0.9)
    )
    ol: bool | Count = setting(
        True, "Optimised learning", "nil keeps every reference time, t none, and k the newest k."
    )
    ans: float | None = number(
        None, "Activation noise", "Scale s, drawn at each request.", gt=0, usual=(0.05, 1)
    )
    pas: float | None = number(
        None, "Permanent noise", "Scale s, drawn once a chunk.", gt=0, usual=(0.05, 1)
    )
    mp: float | None = number(
        None, "Mismatch penalty", "Switches partial matching on.", usual=(0.1, 5)
    )
    ms: float = number(0.0, "Maximum similarity", "Similarity of a value to itself.")
    md: float = number(-1.0, "Maximum difference", "Similarity of unrelated values.", usual=(-5, 0))
    cache_sim_hook_results: bool = setting(
        False, "Cache similarities", "Call :sim-hook only once for each pair of values."
    )
    mas: float | None = number(
        None, "Associative strength", "S; switches spreading on.", usual=(0.5, 5)
    )
    ignore_buffers: tuple[str, ...] = setting(
        (), "Not remembered", "The buffers whose chunks do not go to memory when cleared."
    )
    nsji: bool | Literal["warn"] = setting(
        "warn", "Negative associations", "t allows them; nil and warn make them 0."
    )
    sources: dict[str, float] = setting(
        {"IMAGINAL": 1.0},
        "Source activation",
        "W of each buffer. Set it with :ga for the goal, otherwise :BUFFER-activation.",
        usual=(0, 3),
    )
    declarative_num_finsts: Count = setting(4, "Memory finsts", "Chunks marked as just retrieved.")
    declarative_finst_span: float = span(3.0, "Memory finst span", "How long such a mark lasts.")
    act: bool | Literal["low", "medium", "high"] = setting(
        False, "Activation trace", "Print how each retrieval's activations come about."
    )
    sact: bool | Literal["low", "medium", "high"] = setting(
        False, "Keep activation traces", "For print-activation-trace."
    )

    @property
    def kept_references(self) -> int:
        """How many of a chunk's newest reference times base-level learning needs."""
        if self.bll is None or self.ol is True:
            return 0
        return self.ol or EVERY_USE


class ChunkParameters(ParameterGroup):
    """What `sdp` sets."""

    base_level: float | None = number(None, "Base level", "Used when :bll is off.")
    creation_time: float = setting(
        0.0, "Creation time", "When the chunk entered memory.", "s", ge=-1e12, le=0
    )
    reference_count: float = number(1, "References", "How often it was used.", gt=0, le=1e12)
    reference_list: tuple[Past, ...] = setting(
        (), "Reference times", "When it was used, newest first.", "s", min_length=1
    )
    references: float | tuple[Past, ...] = setting(
        1, "References, old form", "A number of uses since creation, or with :ol nil their times."
    )
    permanent_noise: float = number(0.0, "Permanent noise", "Always added to the activation.")
