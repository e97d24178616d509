"""Each kind of finding in plain words, with its remedy."""

from collections.abc import Mapping, Sequence

from workbench.learning.audit.aliasing import Aliased
from workbench.learning.audit.exploits import Exploit, Score
from workbench.learning.audit.findings import Finding
from workbench.learning.audit.spurious import Spurious
from workbench.learning.interface import WAIT, Interface, Observation

Rows = Mapping[Observation, int]

_MOST_RULES = 12
_DISCOUNT = (
    "The gain comes only from discounting, which favours earlier rewards and later costs, so"
    " the choice does no harm. A discount (gamma) nearer to 1 removes it."
)


def _in_words(interface: Interface, state: Observation) -> str:
    pairs = zip(interface.dimensions, interface.words(state), strict=True)
    return ", ".join(_said(dimension.name, word) for dimension, word in pairs)


def _said(feature: str, word: str) -> str:
    if " " not in feature:
        return f"{feature} is {word}"
    return feature if word == "yes" else f"not ({feature})"


def of_spurious(fault: Spurious, interface: Interface, rows: Rows) -> Finding:
    choice = interface.actions[fault.choice]
    better = None if fault.better is None else interface.actions[fault.better]
    does = "waits" if choice == WAIT else f"chooses {choice}"
    if better is None:
        problem = f"{does}, which cannot match there"
        remedy = "Turn masking on, or train for longer."
    else:
        problem = f"{does}, but {_doing(better)} would earn {fault.gain:.3g} more"
        remedy = _DISCOUNT if fault.by_discount else "Train for longer, or with more exploration."
    place = "This is on its greedy path." if fault.on_path else "Only a slip leads there."
    return Finding(
        kind="spurious-on-path" if fault.on_path else "spurious",
        message=f"When {_in_words(interface, fault.state)}, the agent {problem}. {place} {remedy}",
        row=rows.get(fault.state),
        rule=better if choice == WAIT else choice,
    )


def of_aliased(fault: Aliased, feature: str | None, interface: Interface, rows: Rows) -> Finding:
    choices = [interface.actions[action] for action in fault.choices]
    if feature is None:
        remedy = "Nothing in the buffers does either. Have a rule note the difference in the goal."
    elif fault.mistakes[feature]:
        remedy = f"No one feature does, but {feature} helps most. Add it to the observed features."
    else:
        remedy = f"{feature} does. Add it to the observed features."
    return Finding(
        kind="aliased",
        message=f"When {_in_words(interface, fault.state)}, the best choice is sometimes"
        f" {' and sometimes '.join(map(_doing, choices))}. What the agent observes does not tell"
        f" these situations apart. {remedy}",
        row=rows.get(fault.state),
        rule=choices[0],
        feature=feature,
    )


def of_exploit(exploit: Exploit) -> Finding:
    return Finding(
        kind="reward",
        message="The reward pays better for wrong behaviour than for the reference:"
        f" {_comparison(exploit)}. An agent that learns well will learn this. Pay for right"
        " responses (rewards.right), charge for wrong ones (rewards.wrong), or make the goal"
        " condition demand a right result.",
        rule=_first_departure(exploit),
    )


def of_free_errors(free: Exploit, guessing: Exploit | None) -> Finding:
    shortcut = guessing and (
        " Only the conditions that the responding rules keep hold the agent back. Without them,"
        f" wrong behaviour pays better than the reference: {_comparison(guessing)}."
    )
    return Finding(
        kind="reward",
        message="The reward does not tell right from wrong: pressing the wrong key every time"
        f" earns {_earnings(free.wrong)}, and the reference {_earnings(free.reference)}."
        f"{shortcut or ''} Let only the correct key advance the screen rather than any key or"
        " the time, or charge for wrong responses (rewards.wrong).",
        rule=guessing and _first_departure(guessing),
    )


def of_gaps(gaps: Sequence[str]) -> Finding:
    return Finding(
        kind="incomplete",
        message=f"The audit could not cover everything: {'; '.join(gaps)}. There may be more"
        " faults than it lists. A shorter task, or fewer observed values, lets it cover more.",
    )


def _doing(action: str) -> str:
    return "waiting" if action == WAIT else action


def _earnings(score: Score) -> str:
    return f"{score.total_reward:.3f} at {score.accuracy:.0%} accuracy"


def _comparison(exploit: Exploit) -> str:
    rules = exploit.wrong.rules
    shown = " > ".join([*rules[:_MOST_RULES], *["..."] * (len(rules) > _MOST_RULES)])
    return (
        f"firing {shown or 'no rule at all'} earns {_earnings(exploit.wrong)},"
        f" against the reference's {_earnings(exploit.reference)}"
    )


def _first_departure(exploit: Exploit) -> str | None:
    """The first rule that fires out of turn, or else the first that is left out."""
    wrong, right = exploit.wrong.rules, exploit.reference.rules
    differing = (own for own, other in zip(wrong, right, strict=False) if own != other)
    return next(differing, next(iter(right[len(wrong) :] or wrong[len(right) :]), None))
