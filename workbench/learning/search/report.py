"""Where a search stands, in the model's own words. It is safe to hand to another thread."""

from typing import NamedTuple

from workbench.learning.conditions.changes import as_conditions, kept_by
from workbench.learning.process import DecisionProcess
from workbench.learning.search.contest import ConditionPolicy, Conditions, Contest

NEVER = "never fires"
_LAST_RULES = 3


class SearchReport(NamedTuple):
    conditions: tuple[tuple[str, tuple[str, ...]], ...]  # Each rule, with what is added to it.
    steps: int  # Simulated in the search, apart from the episodes that are shown.
    accuracy: float  # Of these conditions, on the episodes that they were tried on.
    works: bool
    stuck: str  # Unless they work: where they first fail.


def in_words(
    process: DecisionProcess, conditions: Conditions
) -> tuple[tuple[str, tuple[str, ...]], ...]:
    params = process.simulation.program.params
    return tuple(
        (
            rule.name.lower(),
            (NEVER,)
            if tests is None
            else tuple(map(str, as_conditions(tests, kept_by(rule, params), rule))),
        )
        for rule, tests in zip(process.rules, conditions, strict=True)
    )


def first_failure(process: DecisionProcess, contest: Contest, conditions: Conditions) -> str:
    """Replay the first episode that the best conditions fail, and say what goes wrong."""
    policy, presenter = ConditionPolicy(process, conditions), process.presenter
    if not (failed := contest.best.failed_episodes()):
        return ""
    process.begin(contest.seed(failed[0]))
    while not (process.over or presenter.wrong or presenter.missed):
        process.act(policy())
    shown = " ".join(text for text, *_ in presenter.on_screen())
    stimulus = next((text for text, is_right in presenter.verdicts() if not is_right), shown)
    if presenter.wrong:
        what = f"On the trial “{stimulus:.80}” the answer is wrong"
    elif presenter.unanswered or presenter.missed:
        what = f"On the trial “{stimulus:.80}” no answer comes"
    else:
        what = "The goal condition is not met"
    names = [process.actions[rule] for rule in process.fired[-_LAST_RULES:]]
    after = f"after {' > '.join(names)}" if names else "and no rule fires"
    return f"{what}, {after}. {process.fault}".strip()
