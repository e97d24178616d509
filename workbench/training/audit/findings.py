"""What an audit reports."""

from typing import Literal

from pydantic import BaseModel

Kind = Literal[
    "reward", "step-cap", "aliased", "spurious-on-path", "spurious", "incomplete",
    "stuck", "difference",  # Those of a search.
]  # fmt: skip


class Finding(BaseModel, frozen=True, defer_build=True):
    """Something that the audit found wrong with a run.

    Attributes
    ----------
    kind
        Such as "spurious" or "aliased".
    message
        What is wrong, and the remedy.
    row
        Its state, as an index into the run's `table`.
    rule
        The rule concerned.
    feature
        For an aliased state, what to add to the setting `observe`.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=5)
    >>> run.findings[0].kind
    'spurious-on-path'
    """

    kind: Kind
    message: str  # What is wrong, and the remedy.
    row: int | None = None  # Its state, as an index into the run's value table.
    rule: str | None = None  # In lower case.
    feature: str | None = None  # For an aliased state: what to add to `learning.observe`.


class AuditCounts(BaseModel, frozen=True, defer_build=True):
    states: int  # Those that training met.
    spurious: int  # In all, so with those on the path.
    spurious_on_path: int
    aliased: int
    reward_warning: bool = False
    complete: bool = True  # Whether it checked the reward, aliasing and the whole greedy path.
    unjudged: int = 0  # States met that it did not judge, mostly for being off the greedy path.
