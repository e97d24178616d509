"""What an audit reports."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel

Kind = Literal[
    "reward", "step-cap", "aliased", "spurious-on-path", "spurious", "incomplete",
    "stuck", "difference",  # Those of a search.
]  # fmt: skip
# What the window can do about a finding or a verdict.
Action = Literal[
    "", "observe", "train-longer", "train-search", "edit-rewards", "edit-step-cap", "edit-rule",
    "debug", "show-rules", "resume",
]  # fmt: skip
Gravity = Literal["good", "plain", "warning", "bad"]

_TITLES: dict[Kind, tuple[str, Gravity]] = {
    "reward": ("The reward does not favour right answers", "bad"),
    "step-cap": ("The step cap cut episodes off", "bad"),
    "stuck": ("The best rules that were found still fail", "bad"),
    "aliased": ("Different situations look alike to the agent", "warning"),
    "spurious-on-path": ("Poor choices on the greedy path", "warning"),
    "difference": ("The learned rules behave unlike yours", "warning"),
    "spurious": ("Poor choices that only a slip leads to", "plain"),
    "incomplete": ("The audit could not cover everything", "plain"),
}


class Remedy(NamedTuple):
    """What to do, in words, and the action that does it, if there is one."""

    text: str
    action: Action = ""
    target: str = ""  # The feature to observe, the rule to edit or the kind of episode to debug.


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
    problem, remedy
        The message's two parts, without the state. Findings of version 0.2 have neither.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=5)
    >>> run.findings[0].kind
    'spurious-on-path'
    """

    kind: Kind
    message: str
    row: int | None = None
    rule: str | None = None  # In lower case.
    feature: str | None = None
    problem: str = ""
    remedy: Remedy = Remedy("")


class Cause(NamedTuple):
    """Findings of one kind that have the same remedy."""

    title: str
    gravity: Gravity
    remedy: Remedy
    findings: list[Finding]


def causes_of(findings: Sequence[Finding]) -> list[Cause]:
    """Group findings by their cause, gravest first."""
    causes: dict[tuple[Kind, Remedy], Cause] = {}
    for finding in findings:
        remedy = finding.remedy
        if finding.feature and not remedy.text:  # Version 0.2 stored only the feature.
            remedy = Remedy(f"Observe {finding.feature}.", "observe", finding.feature)
        key = finding.kind, remedy._replace(target="") if remedy.action == "edit-rule" else remedy
        title, gravity = _TITLES[finding.kind]
        is_harmless = finding.kind == "spurious-on-path" and remedy.text and not remedy.action
        cause = Cause(title, "plain" if is_harmless else gravity, remedy, [])
        causes.setdefault(key, cause).findings.append(finding)
    return sorted(causes.values(), key=lambda cause: -get_args(Gravity).index(cause.gravity))


class AuditCounts(BaseModel, frozen=True, defer_build=True):
    states: int  # Those that training met.
    spurious: int  # In all, so with those on the path.
    spurious_on_path: int
    aliased: int
    reward_warning: bool = False
    complete: bool = True  # Whether it checked the reward, aliasing and the whole greedy path.
    unjudged: int = 0  # States met that it did not judge, mostly for being off the greedy path.
