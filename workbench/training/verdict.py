"""What came of training, in one sentence, and what to do next."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from workbench.names import counted, percent
from workbench.training.audit.findings import Cause, Gravity, Remedy, causes_of
from workbench.training.runs.run import Run

_TRAIN_LONGER = Remedy("Train for longer, or try another agent.", "train-longer")
_BROKEN_MODEL = Remedy(
    "Even with nothing withheld, the model never meets the goal condition. Debug it first.",
    "debug",
    "reference",
)


class Verdict(NamedTuple):
    """The answer to "did it learn?", with the next step."""

    sentence: str
    remedy: Remedy
    gravity: Gravity


def verdict_of(run: Run) -> Verdict:
    """Sum up a run of any agent, however it ended."""
    summary, episodes = run.summary, counted(run.summary.episodes, "episode")
    if summary.status == "failed":
        remedy = Remedy("Mend the error that ended it, and train again.")
        return Verdict(f"Training failed after {episodes}.", remedy, "bad")
    if summary.status == "stopped":
        learned = summary.learned_at and f"Learned at episode {summary.learned_at:,}."
        sentence = f"Stopped after {episodes}. {learned or 'Not learned yet.'}"
        remedy = Remedy("It can go on from where it stopped.", "resume")
        return Verdict(sentence, remedy, "plain")
    causes = causes_of(run.findings)
    facts = f"{counted(len(causes), 'finding')}." if causes else ""
    judge = _success if has_learned(run) else _failure
    sentence, remedy, gravity = judge(run, causes)
    return Verdict(f"{sentence} {facts}".strip(), remedy, gravity)


def has_learned(run: Run) -> bool:
    """Return whether the agent does the task, or a search has found rules that do."""
    summary = run.summary
    return summary.learned_at is not None if summary.verified is None else summary.verified


def verdict_of_seeds(runs: Sequence[Run]) -> str:
    """Return one sentence on runs that differ only in their seeds."""
    learned = [run.summary.learned_at or run.summary.episodes for run in runs if has_learned(run)]
    stopped = "Stopped. " * any(run.summary.status == "stopped" for run in runs)
    if not learned:
        return f"{stopped}None of {len(runs)} seeds learned."
    who = f"All {len(runs)}" if len(learned) == len(runs) else f"{len(learned)} of {len(runs)}"
    who = "Both" if who == "All 2" else who
    least, most = min(learned), max(learned)
    when = counted(most, "episode")
    if least < most:
        when = f"{least:,} to {when}" + f" (median {median_low(learned):,})" * (len(learned) > 2)
    return f"{stopped}{who} seeds learned, in {when}."


def _success(run: Run, causes: Sequence[Cause]) -> Verdict:
    summary, search = run.summary, run.search
    if search and not any(tests for _, tests in search.conditions):
        sentence = "The model does the task as it is: it needs no further condition."
    elif summary.learned_at is None:
        sentence = f"Found rules that do the task in {counted(summary.episodes, 'episode')}."
    else:
        sentence = f"Learned in {counted(summary.learned_at, 'episode')}."
    sentence = f"{sentence} {_held_out(run) or _performance(run)}"
    if worst := next((cause for cause in causes if cause.gravity == "bad"), None):
        return Verdict(sentence, _with_cause(worst), "warning")
    if summary.later:
        remedy = Remedy(f"The curriculum goes on with {summary.later[0]}.", "resume")
        return Verdict(sentence, remedy, "good")
    if _fails_held_out(run):
        remedy = Remedy("It does not carry over to new trials. Train with search.", "train-search")
        return Verdict(sentence, remedy, "warning")
    if not summary.reference.kind.has_rules:
        return Verdict(sentence, Remedy("That is the optimum, or as near as is asked."), "good")
    checked = "With these rules and no agent, the model does the task."
    text = checked if summary.verified else "The policy can be written into the rules."
    return Verdict(sentence, Remedy(text, "show-rules"), "good")


def _failure(run: Run, causes: Sequence[Cause]) -> Verdict:
    summary, search = run.summary, run.search
    if search and search.works:
        sentence = f"The rules that were found fail on new episodes. {_held_out(run)}".strip()
        text = "Add training trials that are like those that fail, and train again."
        return Verdict(sentence, Remedy(text, "show-rules"), "warning")
    if search:
        sentence = f"No working rules were found. The best get {percent(search.accuracy)} right."
    else:
        sentence = f"Not learned in {counted(summary.episodes, 'episode')}. {_performance(run)}"
    never_works = summary.reference.kind.has_rules and not summary.reference.goal_share
    if never_works and run.project.settings.learning.withheld:
        return Verdict(sentence, _BROKEN_MODEL, "bad")
    if not summary.reference.kind.has_rules and run.controller is None:
        text = "Train for longer. If the task needs memory, choose the agent dual-policy."
        return Verdict(sentence, _TRAIN_LONGER._replace(text=text), "bad")
    remedies = (_with_cause(cause) for cause in causes if cause.remedy.action)
    return Verdict(sentence, next(remedies, _TRAIN_LONGER), "bad")


def _with_cause(cause: Cause) -> Remedy:
    """Return a cause's remedy, after what is wrong. A search says where it first fails."""
    first = cause.findings[0]
    problem = first.message if first.kind == "stuck" else f"{cause.title}."
    return cause.remedy._replace(text=f"{problem} {cause.remedy.text}")


def _performance(run: Run) -> str:
    greedy, reference = run.summary.greedy, run.summary.reference
    if greedy is None:
        return ""
    if not reference.kind.has_rules:
        returns = f"{greedy.total_reward:.3f}, against {reference.total_reward:.3f}"
        return f"Expected return {returns} for the solver."
    if not run.project.model_task.is_scored:
        return f"It reaches the goal in {percent(greedy.goal_share)} of episodes."
    short = reference.is_standard and greedy.accuracy < reference.accuracy
    against = f", against {percent(reference.accuracy)} as written" * short
    return f"{percent(greedy.accuracy)} of trials right{against}."


def _held_out(run: Run) -> str:
    if (accuracy := run.summary.held_out_accuracy) is None:
        return ""
    trials = counted(len(run.project.model_task.held_out), "held-out trial")
    return f"{percent(accuracy)} on {trials}."


def _fails_held_out(run: Run) -> bool:
    """Whether a run that should make no errors makes some on held-out trials."""
    summary = run.summary
    accuracy = summary.held_out_accuracy
    return not (accuracy in (None, 1) or summary.verified or summary.reference.fallible)
