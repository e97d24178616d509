"""The dual-policy agent's settings."""

from typing import Literal

from workbench.learning.agents.base import discount
from workbench.settings import Settings, setting

_USUAL = (1.0, 20.0)
_FOR_PEOPLE = (0.01, 5.0)  # It asks about all that is new, and seldom about the same thing twice.


class DualPolicySettings(Settings):
    oracle: Literal["reference", "user", "none"] = setting(
        "reference",
        "Oracle",
        "Whom it asks when it explores: the reference model (on a POMDP, the solver), or you."
        " With none, it tries an action at random.",
    )
    cost: float = setting(
        1.0,
        "Query cost",
        "Taken off the return for each question. The dearer they are, the sooner it stops asking.",
        ge=0,
        le=1e6,
    )
    u1: float | None = setting(
        None,
        "Urge to explore",
        "u1: the larger, the longer it explores."
        f" By default {_USUAL[1]:g}, or {_FOR_PEOPLE[1]:g} if it asks you.",
        gt=0,
        le=1e9,
    )
    u0: float | None = setting(
        None,
        "Urge to exploit",
        "u0: at first it explores with chance u1 / (u0 + u1)."
        f" By default {_USUAL[0]:g}, or {_FOR_PEOPLE[0]:g} if it asks you.",
        gt=0,
        le=1e9,
    )
    fixed_rate: float | None = setting(
        None,
        "Fixed exploration",
        "A baseline: explore with this chance at every step. By default it learns when to.",
        ge=0,
        le=1,
    )
    regions: int = setting(
        10, "Regions", "The size of its memory: how many situations it can tell apart.", ge=1, le=50
    )
    gamma: float = discount()
    penalties: bool = setting(
        True,
        "Count penalties",
        "Learn from the whole return of each episode. When off, negative rewards count as 0.",
    )
    update: Literal["replay", "online"] = setting(
        "replay",
        "Update",
        "Replay fits the policy afresh to its past episodes. Online learns from each just once.",
    )
    starts: int = setting(
        3, "Fresh starts", "How many fits replay makes each time. It keeps the best.", ge=1, le=20
    )

    @property
    def query_cost(self) -> float:
        """The cost of one question to the oracle. Exploring at random is free."""
        return 0.0 if self.oracle == "none" else self.cost

    @property
    def prior(self) -> tuple[float, float]:
        """The prior counts u0 and u1 of equation (6)."""
        u0, u1 = _FOR_PEOPLE if self.oracle == "user" else _USUAL
        return self.u0 or u0, self.u1 or u1
