"""Each kind of finding in plain words, with its remedy."""

from collections.abc import Mapping, Sequence

from workbench.learning.interface import WAIT, Interface, Observation
from workbench.learning.problem import Rewards
from workbench.training.audit.advice import RunContext
from workbench.training.audit.aliasing import Aliased
from workbench.training.audit.exploits import Exploit, MeanScore
from workbench.training.audit.findings import Finding, Kind, Remedy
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


def of_spurious(fault: Spurious, advice: Remedy, interface: Interface, rows: Rows) -> Finding:
    choice = interface.actions[fault.choice]
    better = None if fault.better is None else interface.actions[fault.better]
    does = "waits" if choice == WAIT else f"chooses {choice}"
    if better is None:
        problem = f"{does}, which cannot match there"
        aside = "" if interface.masked else " Masking would rule this out."
    else:
        problem, aside = f"{does}, but {_doing(better)} would earn {fault.gain:.3g} more", ""
        advice = Remedy(_DISCOUNT) if fault.by_discount else advice
    place = "This is on its greedy path." if fault.on_path else "Only a slip leads there."
    when = _in_words(interface, fault.state)
    return Finding(
        kind="spurious-on-path" if fault.on_path else "spurious",
        message=f"When {when}, the agent {problem}. {place}{aside} {advice.text}",
        row=rows.get(fault.state),
        rule=better if choice == WAIT else choice,
        problem=f"The agent {problem}.",
        remedy=advice,
    )


def of_aliased(
    fault: Aliased, feature: str | None, context: RunContext, interface: Interface, rows: Rows
) -> Finding:
    choices = [interface.actions[action] for action in fault.choices]
    if feature is None:
        text = "Nothing in the buffers does either. Have a rule note the difference in the goal."
        remedy = _note_it(choices[0])
    elif fault.mistakes[feature]:
        text = f"No one feature does, but {feature} helps most. {_how_to_observe(context)}"
        remedy = Remedy(
            f"No one feature tells them apart, but {feature} helps.", "observe", feature
        )
    else:
        text, remedy = f"{feature} does. {_how_to_observe(context)}", _observe(feature)
    problem = f"best choice is sometimes {' and sometimes '.join(map(_doing, choices))}."
    return Finding(
        kind="aliased",
        message=f"When {_in_words(interface, fault.state)}, the {problem} What the agent observes"
        f" does not tell these situations apart. {text}",
        row=rows.get(fault.state),
        rule=choices[0],
        feature=feature,
        problem=f"The {problem}",
        remedy=remedy,
    )


def of_slip_aliasing(
    fault: SlipAliasing, context: RunContext, interface: Interface, rows: Rows
) -> Finding:
    slip, instead = interface.actions[fault.slip], interface.actions[fault.instead]
    if fault.feature:
        text = f"{fault.feature} tells the two apart. {_how_to_observe(context)}"
        remedy = _observe(fault.feature)
    else:
        text = "No one test of the buffers tells the two apart."
        remedy = Remedy(f"{text} The agent search does not need one.", "train-search")
    if context.bootstraps:
        text += " The agent q-lambda suffers less from this, as it learns from what follows."
    after = f"After a slip, such as firing {slip} in place of {_doing(instead)}, all can look"
    return Finding(
        kind="aliased",
        message=f"{after} as it does on the correct path ({_in_words(interface, fault.state)}) and"
        f" yet end badly. That hides the slip's cost, and lowers the value of right choices."
        f" {text}",
        row=rows.get(fault.state),
        rule=slip,
        feature=fault.feature,
        problem=f"{after} right and yet end badly.",
        remedy=remedy,
    )


def _observe(feature: str) -> Remedy:
    return Remedy(f"Observing {feature} tells them apart.", "observe", feature)


def _note_it(rule: str) -> Remedy:
    text = "Nothing in the buffers tells them apart. Have a rule note the difference in the goal."
    return Remedy(text, "edit-rule", rule)


def _how_to_observe(context: RunContext) -> str:
    if context.lists_features:
        return "Add it to the observed features."
    return "List it in the observed features, with those that this run found, and turn masking on."


def _stateless(kind: Kind, problem: str, remedy: Remedy, rule: str | None = None) -> Finding:
    message = f"{problem} {remedy.text}"
    return Finding(kind=kind, message=message, rule=rule, problem=problem, remedy=remedy)


def of_step_cap(advice: Remedy) -> Finding:
    return _stateless("step-cap", "The step cap cut episodes off.", advice)


def of_exploit(exploit: Exploit, rewards: Rewards) -> Finding:
    if rewards.right <= rewards.wrong:
        text = (
            "Pay for right responses (rewards.right), charge for wrong ones (rewards.wrong), or"
            " make the goal condition demand a right result."
        )
    elif not rewards.count_misses and rewards.wrong < 0:
        text = "Charge for missed trials too (rewards.count_misses), or raise rewards.right."
    else:
        text = (
            "Raise rewards.right or rewards.goal, or lower the costs of working for them:"
            " rewards.rule_penalty and rewards.cost_per_second."
        )
    problem = (
        "The reward pays better for wrong behaviour than for the reference:"
        f" {_comparison(exploit)}. An agent that learns well will learn this."
    )
    return _stateless("reward", problem, Remedy(text, "edit-rewards"), _first_departure(exploit))


def of_free_errors(free: Exploit, guessing: Exploit | None) -> Finding:
    shortcut = guessing and (
        " Only the conditions that the responding rules keep hold the agent back. Without them,"
        f" wrong behaviour pays better than the reference: {_comparison(guessing)}."
    )
    problem = (
        "The reward does not tell right from wrong: pressing the wrong key every time"
        f" earns {_earnings(free.wrong)}, and the reference {_earnings(free.reference)}."
        f"{shortcut or ''}"
    )
    text = (
        "Let only the correct key advance the screen rather than any key or the time, or charge"
        " for wrong responses (rewards.wrong)."
    )
    rule = guessing and _first_departure(guessing)
    return _stateless("reward", problem, Remedy(text, "edit-rewards"), rule)


def of_gaps(gaps: Sequence[str]) -> Finding:
    problem = (
        f"The audit could not cover everything: {'; '.join(gaps)}. There may be more faults than"
        " it lists."
    )
    remedy = Remedy("A shorter task, or fewer observed values, lets it cover more.")
    return _stateless("incomplete", problem, remedy)


def of_stuck(where: str) -> Finding:
    text = (
        "See whether a rule or an action is missing. If none is, write some of the conditions"
        " yourself, or raise the agent's effort."
    )
    return Finding(kind="stuck", message=where, problem=where, remedy=Remedy(text, "debug"))


def of_difference(how: str) -> Finding:
    remedy = Remedy("Compare them with yours before you apply them.", "show-rules")
    return Finding(kind="difference", message=how, problem=how, remedy=remedy)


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
