"""The parameters of the central modules."""

import sys
from typing import Annotated, Literal

from pydantic import Field

from workbench.engine.parameters.declaration import LARGEST, ParameterGroup, number, seconds
from workbench.engine.parameters.goal_stack import GainPriors
from workbench.settings import setting

Count = Annotated[int, Field(ge=1, le=10**6)]
Past = Annotated[float, Field(ge=-1e12, le=0)]
Seed = tuple[Annotated[int, Field(ge=0, lt=2**64)], Annotated[int, Field(ge=0, le=10**9)]]

EVERY_USE = sys.maxsize


class GeneralParameters(ParameterGroup):
    esc: bool = setting(False, "Subsymbolic level", "Use activations, noise and learning.")
    er: bool = setting(False, "Random ties", "Break ties between rules or chunks at random.")
    seed: Seed | None = setting(None, "Seed", "The seed and the number of draws to skip.")
    randomize_time: bool | Count = setting(
        False, "Timing noise", "With n, perceptual and motor times vary by 1/n. t means 3."
    )
    v: bool = setting(True, "Trace", "Print the trace.")
    trace_detail: Literal["low", "medium", "high"] = setting(
        "medium", "Trace detail", "Which events the trace shows."
    )
    model_warnings: bool = setting(True, "Warnings", "Show warnings in the trace.")
    imaginal_delay: float = seconds(0.2, "Imaginal delay", "Time to make or change a chunk.")
    vidt: bool = setting(False, "Variable imaginal delay", "Apply :randomize-time to that delay.")
    time_master_start_increment: float = setting(
        0.011, "First tick", "Length of the temporal module's first tick.", "s", gt=0, le=LARGEST
    )
    time_mult: float = number(1.1, "Tick growth", "Each tick's length over the last one's.", gt=0)
    time_noise: float = number(0.015, "Tick noise", "Noise, as a share of a tick's length.", gt=0)
    record_ticks: bool = setting(True, "Record ticks", "Show each tick as a request.")

    @property
    def time_spread(self) -> int:
        """:randomize-time as a number, which is 0 when it is off."""
        return 3 if self.randomize_time is True else int(self.randomize_time)


class ProceduralParameters(ParameterGroup):
    dat: float = seconds(0.05, "Rule firing time", "Time from selecting a rule to firing it.")
    vpft: bool = setting(False, "Variable firing time", "Apply :randomize-time to firing times.")
    do_not_harvest: tuple[str, ...] = setting(
        ("GOAL", "TEMPORAL"), "Not harvested", "Adds a buffer that matching does not clear."
    )
    do_not_query: tuple[str, ...] = setting(
        ("GOAL", "RETRIEVAL", "TEMPORAL", "VISUAL-LOCATION"),
        "Not queried",
        "Adds a buffer whose requests do not wait for a free module.",
    )
    lhst: bool = setting(True, "Trace conditions", "Show a selected rule's conditions.")
    rhst: bool = setting(True, "Trace actions", "Show a fired rule's actions.")
    ppm: float | None = number(None, "Partial rule matching", "Utility lost per unit of mismatch.")
    ul: bool = setting(False, "Utility learning", "Learn utilities from rewards.")
    alpha: float = number(0.2, "Utility learning rate", "Step towards each reward.")
    egs: float = number(0.0, "Utility noise", "Scale s of the noise on utilities or gains.", ge=0)
    iu: float = number(0.0, "Initial utility", "Utility of a written rule.")
    nu: float = number(0.0, "New utility", "Utility of a newly compiled rule.")
    ut: float | None = number(
        None, "Utility threshold", "No rule below it fires. A gain must be above it, or above 0."
    )
    epl: bool = setting(False, "Production compilation", "Join rules that fire one after another.")
    pct: bool = setting(
        False, "Compilation report", "Sorts a learned rule's parts, as ACT-R's report does."
    )
    tt: float = seconds(2.0, "Compilation window", "Longest gap between two rules that are joined.")


class MemoryParameters(ParameterGroup):
    lf: float = seconds(1.0, "Retrieval latency factor", "F in: time = F * exp(-f * activation).")
    le: float = number(1.0, "Latency exponent", "f in: time = F * exp(-f * activation).", ge=0)
    rt: float = number(0.0, "Retrieval threshold", "The least activation that can be retrieved.")
    blc: float = number(0.0, "Base-level constant", "Added to every base level.")
    bll: float | None = number(None, "Decay", "d of base-level learning; usually 0.5.", gt=0)
    ol: bool | Count = setting(
        True, "Optimised learning", "nil keeps every reference time, t none, and k the newest k."
    )
    ans: float | None = number(None, "Activation noise", "Scale s, drawn at each request.", gt=0)
    pas: float | None = number(None, "Permanent noise", "Scale s, drawn once a chunk.", gt=0)
    mp: float | None = number(None, "Mismatch penalty", "Switches partial matching on.")
    ms: float = number(0.0, "Maximum similarity", "Similarity of a value to itself.")
    md: float = number(-1.0, "Maximum difference", "Similarity of unrelated values.")
    mas: float | None = number(None, "Associative strength", "S; switches spreading on.")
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
    )
    declarative_num_finsts: Count = setting(4, "Memory finsts", "Chunks marked as just retrieved.")
    declarative_finst_span: float = seconds(3.0, "Memory finst span", "How long such a mark lasts.")
    tmp: float | None = number(None, "Blending temperature", "By default sqrt(2) * :ans.", gt=0)

    @property
    def kept_references(self) -> int:
        """How many of a chunk's newest reference times base-level learning needs."""
        if self.bll is None or self.ol is True:
            return 0
        return self.ol or EVERY_USE


class UtilityParameters(ParameterGroup):
    """What `spp` sets in ACT-R 7."""

    u: float = number(0.0, "Utility", "The rule's utility; by default :iu.")
    at: float = seconds(0.05, "Action time", "The rule's firing time; by default :dat.")
    reward: bool | Annotated[int | float, Field(ge=-1e12, le=1e12)] | None = setting(
        None, "Reward", "Given when the rule fires. t ends the credit period with no reward."
    )
    fixed_utility: bool = setting(False, "Fixed utility", "Exempt the rule from learning.")


class RuleParameters(GainPriors, UtilityParameters):
    """What `spp` sets."""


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
