"""The parameters of the procedural module: those of `sgp`, and those of one rule."""

from typing import Annotated

from pydantic import Field

from workbench.engine.goal_stack.parameters import GainPriors
from workbench.engine.parameters import ParameterGroup, number, seconds, span
from workbench.settings import setting


class ProceduralParameters(ParameterGroup):
    dat: float = seconds(
        0.05, "Rule firing time", "Time from selecting a rule to firing it.", usual=(0.01, 0.1)
    )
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
    crt: bool = setting(False, "Trace matching", "Show why each rule does not match.")
    cst: bool = setting(False, "Trace conflict sets", "Show each rule that matches.")
    ult: bool = setting(False, "Trace utility learning", "Show what each reward changes.")
    ppm: float | None = number(
        None, "Partial rule matching", "Utility lost per unit of mismatch.", usual=(0.1, 5)
    )
    ul: bool = setting(False, "Utility learning", "Learn utilities from rewards.")
    alpha: float = number(
        0.2, "Utility learning rate", "Step towards each reward.", usual=(0.01, 1)
    )
    egs: float = number(
        0.0, "Utility noise", "Scale s of the noise on utilities or gains.", ge=0, usual=(0.05, 5)
    )
    iu: float = number(0.0, "Initial utility", "Utility of a written rule.")
    nu: float = number(0.0, "New utility", "Utility of a newly compiled rule.")
    ut: float | None = number(
        None, "Utility threshold", "No rule below it fires. A gain must be above it, or above 0."
    )
    epl: bool = setting(False, "Production compilation", "Join rules that fire one after another.")
    pct: bool = setting(
        False, "Compilation report", "Sorts a learned rule's parts, as ACT-R's report does."
    )
    tt: float = span(2.0, "Compilation window", "Longest gap between two rules that are joined.")


class UtilityParameters(ParameterGroup):
    """What `spp` sets in ACT-R 7."""

    u: float = number(0.0, "Utility", "The rule's utility; by default :iu.", usual=(-5, 5))
    at: float = seconds(
        0.05, "Action time", "The rule's firing time; by default :dat.", usual=(0.01, 1)
    )
    reward: bool | Annotated[int | float, Field(ge=-1e12, le=1e12)] | None = setting(
        None, "Reward", "Given when the rule fires. t ends the credit period with no reward."
    )
    fixed_utility: bool = setting(False, "Fixed utility", "Exempt the rule from learning.")


class RuleParameters(GainPriors, UtilityParameters):
    """What `spp` sets."""
