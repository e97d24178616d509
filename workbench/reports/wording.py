"""A run's results in words, the same in the window and the terminal."""

from itertools import groupby
from textwrap import TextWrapper
from typing import Any

from workbench.learning.evaluation import is_perfect, is_solved
from workbench.learning.goal_view import gain_table
from workbench.learning.interface import Outcome
from workbench.learning.search.report import SearchReport
from workbench.project.store import Listed
from workbench.training.audit.findings import AuditCounts
from workbench.training.induction.induction import Induction
from workbench.training.induction.rules import InducedRule
from workbench.training.induction.verification import Check, Performance
from workbench.training.runs.run import Run, RunSummary

_MOST_RULES, _MOST_IN_ORDER, _MOST_FINDINGS, _WIDTH = 24, 60, 5, 100
_REMARKS = {
    "running": "it is being trained now",
    "interrupted": "it was interrupted, and can be resumed from there",
}


def run_tip(run: Listed[Any]) -> str:
    """Return the tooltip of a listed result: its headline, state, note and time."""
    summary = run.summary
    lines = summary.headline, _REMARKS.get(getattr(run, "state", "")), summary.note
    return "\n".join(filter(None, [*lines, f"started {summary.started:%Y-%m-%d %H:%M}"]))


def audit_verdict(audit: AuditCounts) -> str:
    at_least = "" if audit.complete else "at least "
    return (
        f"of {audit.states:,} states met, {at_least}{audit.spurious:,} spurious"
        f" ({audit.spurious_on_path:,} on the greedy path) and {audit.aliased:,} aliased"
        + (f"; {audit.unjudged:,} were not judged" if audit.unjudged else "")
        + ("; the reward is at fault" if audit.reward_warning else "")
    )


def describe(run: Run, every_finding: bool = False) -> str:
    summary = run.summary
    lines = [summary.headline]
    lines += [f"  note       {line}" for line in summary.note.splitlines()]
    lines += [f"  after      {stage.task}: {stage.verdict}" for stage in summary.earlier]
    lines += _episodes(summary) if summary.reference.kind.has_rules else _expectations(summary)
    notes = TextWrapper(_WIDTH, f"{'note':>6}{'':<7}", " " * 13, break_on_hyphens=False)
    lines += [line for text in run.warnings for line in notes.wrap(text)]
    lines += [f"  added      the feature {name}" for name in summary.added_features]
    if "queries" in run.curves:
        lines.append(f"  queries    {summary.queries:,} in {summary.steps:,} steps")
    if run.search:
        lines += [*_search(run.search, summary), *_findings(run, every=True)]
    if summary.held_out_accuracy is not None:
        lines.append(f"  held out   accuracy {summary.held_out_accuracy:.1%}")
    if run.goals:
        heading, *rows = gain_table(run.goals)
        lines += [f"  gains      {heading}", *(f"  {'':<11}{row}" for row in rows)]
    if summary.audit:
        lines += [f"  audit      {audit_verdict(summary.audit)}", *_findings(run, every_finding)]
    if run.path:
        lines.append(f"  stored in  {run.path}")
    return "\n".join(lines)


def _episodes(summary: RunSummary) -> list[str]:
    greedy, reference = summary.greedy, summary.reference
    failed = "" if reference.goal_share else "as written, it never meets the goal condition"
    lines = _outcome("greedy", greedy, grade(greedy, reference)) if greedy else []
    return lines + _outcome("reference", reference, failed)


def search_verdict(search: SearchReport, verified: bool | None = None) -> str:
    """Say where a search stands. `verified` is None until its rules are checked."""
    steps = f"{search.steps:,} steps of search"
    if verified:
        return f"Verified: with these conditions and no agent, the model does the task ({steps})."
    if not search.works:
        return f"After {steps}, the best conditions get {search.accuracy:.0%} of trials right."
    if verified is None:
        return f"These conditions work on the training trials ({steps})."
    return (
        f"Not verified: these conditions did well in {steps}, but failed a check on new episodes."
    )


def _search(search: SearchReport, summary: RunSummary) -> list[str]:
    added = [(rule, ", ".join(tests)) for rule, tests in search.conditions if tests]
    width = max((len(rule) for rule, _ in added), default=0)
    lines = TextWrapper(_WIDTH, f"  {'rules':<11}", " " * 13).wrap(
        search_verdict(search, summary.verified)
    )
    lines += [f"{'':<13}{rule:<{width}}  {tests}" for rule, tests in added]
    return lines + [f"{'':<13}No condition is added."] * (not added)


def _expectations(summary: RunSummary) -> list[str]:
    """Return the lines on a POMDP's expected returns, which are exact."""
    greedy, best = summary.greedy, summary.reference
    lines = [f"  optimum    expected return {optimum(best)}"]
    if greedy:
        lines.insert(
            0, f"  policy     expected return {greedy.total_reward:.3f} ({grade(greedy, best)})"
        )
    return lines


def optimum(reference: Outcome) -> str:
    """Return a POMDP's optimum, as a range if the solver's bounds differ visibly."""
    value, gap = reference.total_reward, reference.gap
    if gap is None:
        return f"at least {value:.3f}"
    return f"{value:.3f}" if gap < 0.001 else f"{value:.3f} to {value + gap:.3f}"


def in_order(rules: tuple[str, ...]) -> str:
    repeats = [(name, len(list(run))) for name, run in groupby(rules)]
    names = [f"{name} ({n} times)" if n > 1 else name for name, n in repeats[:_MOST_IN_ORDER]]
    return " > ".join(names + ["..."] * (len(repeats) > _MOST_IN_ORDER)) or "no rule"


def greedy_verdict(greedy: Outcome, reference: Outcome) -> str:
    """Return one line on how the greedy policy does."""
    verdict = grade(greedy, reference)
    if not reference.kind.has_rules:
        returns = f"{greedy.total_reward:.3f} of {optimum(reference)}"
        return f"Expected return of the policy ({verdict}): {returns}"
    if not (reference.reached_goal or greedy.reached_goal):
        return "Even with nothing withheld, the model never meets the goal condition."
    return f"Greedy order ({verdict}): {in_order(greedy.rules)}"


def grade(greedy: Outcome, reference: Outcome) -> str:
    if reference.kind.has_rules and is_perfect(greedy, reference):
        return "perfect"
    if reference.gap and not is_solved(greedy, reference):
        # It would be solved if the optimum were at the lower bound.
        return "undecided" if is_solved(greedy, reference._replace(gap=0)) else "not solved"
    return "solved" if is_solved(greedy, reference) else "not solved"


def _findings(run: Run, every: bool) -> list[str]:
    """Return the lines of every finding, or of the gravest few and any gap in the audit."""
    grave = [finding for finding in run.findings if finding.kind != "spurious"][:_MOST_FINDINGS]
    shown = [f for f in run.findings if every or f in grave or f.kind == "incomplete"]
    messages = [finding.message for finding in shown]
    if len(shown) < len(run.findings):
        messages.append(f"To list every finding ({len(run.findings):,}): workbench audit RUN")
    bullets = TextWrapper(_WIDTH, f"{'- ':>15}", " " * 15, break_on_hyphens=False)
    return [line for message in messages for line in bullets.wrap(message)]


def _outcome(name: str, outcome: Outcome, remark: str) -> list[str]:
    rules = [*outcome.rules[:_MOST_RULES], *["..."] * (len(outcome.rules) > _MOST_RULES)]
    basis = f"mean of {outcome.episodes:,} episodes" if outcome.episodes else "one episode"
    return [
        f"  {name:<11}{outcome.steps} steps, {outcome.seconds:.3f} s,"
        f" return {outcome.total_reward:.3f}, accuracy {_share(outcome.accuracy)}"
        + (f" ({remark})" if remark else "")
        + f"; {basis}",
        f"  {'':<11}{' > '.join(rules) or 'no rule fired'}",
    ]


def _share(share: float) -> str:
    """Return a share as a percentage that is never rounded up to 100%."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def induction_verdict(induction: Induction) -> str:
    inexact = ", ".join(induction.inexact)
    if not induction.writable:
        sentences = [f"The policy cannot be written as rules: see {inexact}."]
    else:
        does = "does the task" if induction.checks[0].passed else "does not do the task"
        if induction.checks[0].passed and not induction.verified:
            does = "does the training trials, but fails held-out ones"
        sentences = [f"With these conditions and no agent, the model {does}."]
        sentences += [f"It is not exactly the agent's policy: see {inexact}."] if inexact else []
    if not induction.agent_succeeds:
        sentences.append("The agent has not learned the task. The audit says why.")
    elif induction.checks[0].passed and not induction.verified:
        sentences.append("Add training trials that are like the held-out ones, and train again.")
    return " ".join(sentences)


def check_in_words(check: Check) -> str:
    return (
        f"{check.task}{', held out' * check.held_out}: {'passed' if check.passed else 'FAILED'},"
        f" {_performance(check.induced)} (hand-written: {_performance(check.hand_written)})"
    )


def describe_induction(induction: Induction) -> str:
    concerned = [rule for rule in induction.rules if rule.hand_written or rule.note or rule.induced]
    parts = [
        "\n".join(line for rule in concerned for line in _rule(rule)),
        induction.diff.rstrip() or "The model does not change." if induction.writable else "",
        "\n".join(map(check_in_words, induction.checks)),
        "\n".join(induction.differences),
        induction_verdict(induction),
    ]
    return "\n\n".join(filter(None, parts))


def _performance(performance: Performance) -> str:
    goal = "" if performance.reached_goal == 1 else f", goal met {performance.reached_goal:.0%}"
    return f"accuracy {performance.accuracy:.1%}{goal}, {performance.seconds:.3f} s"


def _rule(rule: InducedRule) -> list[str]:
    induced = (", ".join(rule.induced) or "none") + " (not exact)" * (not rule.exact)
    return [
        rule.name,
        f"  hand-written  {', '.join(rule.hand_written) or 'none'}",
        f"  induced       {induced}",
        *TextWrapper(_WIDTH, " " * 16, " " * 16, break_on_hyphens=False).wrap(rule.note),
    ]
