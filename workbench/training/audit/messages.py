"""Each kind of finding in plain words, with its remedy."""

from collections.abc import Mapping, Sequence

from workbench.learning.interface import WAIT, Interface, Observation
from workbench.learning.problem import Rewards
from workbench.training.audit.advice import RunContext
from workbench.training.audit.aliasing import Aliased
from workbench.training.audit.exploits import Exploit, MeanScore
from workbench.training.audit.findings import Finding
from workbench.training.audit.slips import SlipAliasing
from workbench.training.audit.spurious import Spurious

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


def of_spurious(fault: Spurious, advice: str, interface: Interface, rows: Rows) -> Finding:
    choice = interface.actions[fault.choice]
    better = None if fault.better is None else interface.actions[fault.better]
    does = "waits" if choice == WAIT else f"chooses {choice}"
    if better is None:
        problem = f"{does}, which cannot match there"
        remedy = advice if interface.masked else f"Masking would rule this out. {advice}"
    else:
        problem = f"{does}, but {_doing(better)} would earn {fault.gain:.3g} more"
        remedy = _DISCOUNT if fault.by_discount else advice
    place = "This is on its greedy path." if fault.on_path else "Only a slip leads there."
    return Finding(
        kind="spurious-on-path" if fault.on_path else "spurious",
        message=f"When {_in_words(interface, fault.state)}, the agent {problem}. {place} {remedy}",
        row=rows.get(fault.state),
        rule=better if choice == WAIT else choice,
    )


def of_aliased(
    fault: Aliased, feature: str | None, context: RunContext, interface: Interface, rows: Rows
) -> Finding:
    choices = [interface.actions[action] for action in fault.choices]
    if feature is None:
        remedy = "Nothing in the buffers does either. Have a rule note the difference in the goal."
    elif fault.mistakes[feature]:
        remedy = f"No one feature does, but {feature} helps most. {_observe_it(context)}"
    else:
        remedy = f"{feature} does. {_observe_it(context)}"
    return Finding(
        kind="aliased",
        message=f"When {_in_words(interface, fault.state)}, the best choice is sometimes"
        f" {' and sometimes '.join(map(_doing, choices))}. What the agent observes does not tell"
        f" these situations apart. {remedy}",
        row=rows.get(fault.state),
        rule=choices[0],
        feature=feature,
    )


def of_spoiled(
    fault: SlipAliasing, context: RunContext, interface: Interface, rows: Rows
) -> Finding:
    slip, instead = interface.actions[fault.slip], interface.actions[fault.instead]
    if fault.feature:
        remedy = f"{fault.feature} tells the two apart. {_observe_it(context)}"
    else:
        remedy = "No one test of the buffers tells the two apart."
    if context.bootstraps:
        remedy += " The agent q-lambda suffers less from this, as it learns from what follows."
    return Finding(
        kind="aliased",
        message=f"After a slip, such as firing {slip} in place of {_doing(instead)}, all can look"
        f" as it does on the correct path ({_in_words(interface, fault.state)}) and yet end"
        f" badly. That hides the slip's cost, and lowers the value of right choices. {remedy}",
        row=rows.get(fault.state),
        rule=slip,
        feature=fault.feature,
    )


def _observe_it(context: RunContext) -> str:
    if context.lists_features:
        return "Add it to the observed features."
    return "List it in the observed features, with those that this run found, and turn masking on."


def of_step_cap(advice: str) -> Finding:
    return Finding(kind="step-cap", message=f"The step cap cut episodes off. {advice}")


def of_exploit(exploit: Exploit, rewards: Rewards) -> Finding:
    if rewards.right <= rewards.wrong:
        remedy = (
            "Pay for right responses (rewards.right), charge for wrong ones (rewards.wrong), or"
            " make the goal condition demand a right result."
        )
    elif not rewards.count_misses and rewards.wrong < 0:
        remedy = "Charge for missed trials too (rewards.count_misses), or raise rewards.right."
    else:
        remedy = (
            "Raise rewards.right or rewards.goal, or lower the costs of working for them:"
            " rewards.rule_penalty and rewards.cost_per_second."
        )
    return Finding(
        kind="reward",
        message="The reward pays better for wrong behaviour than for the reference:"
        f" {_comparison(exploit)}. An agent that learns well will learn this. {remedy}",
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


def _earnings(score: MeanScore) -> str:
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
