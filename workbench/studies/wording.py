"""A run's results in words, the same in the window and the terminal."""

from workbench.learning.evaluation import is_perfect, is_solved
from workbench.learning.interface import Outcome
from workbench.studies.run import Run, RunSummary

_MOST_RULES = 24


def verdict(summary: RunSummary) -> str:
    learned = summary.learned_at
    text = "not learned" if learned is None else f"learned at episode {learned:,}"
    if summary.status == "finished":
        return (
            f"{text} of {summary.episodes:,}"
            if learned
            else f"{text} in {summary.episodes:,} episodes"
        )
    return f"{summary.status} after {summary.episodes:,} episodes, {text}"


def title(summary: RunSummary) -> str:
    return ", ".join(filter(None, [summary.task, summary.agent, f"seed {summary.seed}"]))


def headline(summary: RunSummary) -> str:
    return f"{title(summary)}: {verdict(summary)}"


def describe(run: Run) -> str:
    summary = run.summary
    lines = [headline(summary)]
    if greedy := summary.greedy:
        solved = "solved" if is_solved(greedy, summary.reference) else "not solved"
        lines += _outcome(
            "greedy", greedy, "perfect" if is_perfect(greedy, summary.reference) else solved
        )
    failed = (
        "" if summary.reference.reached_goal else "it never meets the goal condition: check both"
    )
    lines += _outcome("reference", summary.reference, failed)
    if run.path:
        lines.append(f"  stored in  {run.path}")
    return "\n".join(lines)


def _outcome(name: str, outcome: Outcome, remark: str) -> list[str]:
    rules = [*outcome.rules[:_MOST_RULES], *["..."] * (len(outcome.rules) > _MOST_RULES)]
    return [
        f"  {name:<11}{outcome.steps} steps, {outcome.seconds:.3f} s,"
        f" return {outcome.total_reward:.3f}, accuracy {outcome.accuracy:.0%}"
        + (f" ({remark})" if remark else ""),
        f"  {'':<11}{' > '.join(rules) or 'no rule fired'}",
    ]
