"""A run as one HTML page that needs no other file, no network and no script."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.files import check_unused, write_atomically
from workbench.learning.goal_view import gain_table
from workbench.learning.interface import Outcome
from workbench.project.differences import training_settings
from workbench.reports import wording
from workbench.reports.figures import figure_bytes
from workbench.reports.run_figures import curves_figure
from workbench.training.runs.run import Run
from workbench.training.value_table import ValueTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 2000
_LONGEST_VALUE = 200
_GREEDY = "▸\N{NO-BREAK SPACE}"

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 15px/1.45 system-ui, sans-serif; color: #1b1e22; background: white;
 max-width: 60em; margin: 2em auto; padding: 0 1em }}
h1 {{ font-size: 1.5em }}
h2 {{ font-size: 1.15em; margin-top: 1.8em; border-bottom: 1px solid #ccd }}
img {{ width: 100% }}
div {{ overflow-x: auto }}
table {{ border-collapse: collapse; font-size: 0.9em }}
th, td {{ padding: 0.2em 0.7em; text-align: left; vertical-align: top }}
tr:nth-child(even) {{ background: #f3f5f8 }}
p, pre {{ white-space: pre-wrap; overflow-wrap: anywhere }}
pre {{ background: #f3f5f8; padding: 0.8em; font-size: 0.85em }}
</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def save_report(run: Run, path: str | Path) -> None:
    """Write a run as one HTML page, with its curves, values, audit and settings.

    Parameters
    ----------
    run
        The run.
    path
        The file, which is replaced if it exists.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> workbench.save_report(run, "run.html")
    """
    title = run.summary.name or run.summary.title
    page = _PAGE.format(title=escape(title), body="\n".join(_sections(run)))
    if Path(path).suffix.lower() not in (".html", ".htm"):
        check_unused(Path(path))
    write_atomically(Path(path), page.encode(errors="replace"))


def _sections(run: Run) -> Iterator[str]:
    summary, project = run.summary, run.project
    yield _tag("p", f"{summary.title}: {summary.verdict}.")
    yield from (_tag("p", text) for text in [summary.note] if text)
    yield _tag("h2", "Learning curves")
    yield _image(curves_figure(run), "Steps and return in each training episode")
    yield _tag("h2", "Last evaluation")
    yield _evaluation(run)
    if run.goals:
        yield _tag("h2", "Expected gains") + _tag("pre", "\n".join(gain_table(run.goals)))
    yield _tag("h2", "Values")
    yield from _values(run.table)
    if summary.reference.kind.has_rules:
        yield _tag("h2", "Audit")
        yield from _audit(run)
    yield _tag("h2", "The run")
    yield _table((), _facts(run))
    yield _tag("h2", "Settings")
    settings = training_settings(project).items()
    yield _table((), ((key, text) for key, value in settings if (text := _setting(value))))
    yield _tag("h2", "The project as it was trained")
    yield _tag("p", "Save this text as a .actrproj file, and train it to repeat the run.")
    yield _tag("pre", run.project_text)


def _evaluation(run: Run) -> str:
    summary = run.summary
    if not summary.reference.kind.has_rules:
        policy = [("Policy", f"{summary.greedy.total_reward:.3f}")] if summary.greedy else []
        best = "Optimum", wording.optimum(summary.reference)
        return _table(["", "Expected return"], [*policy, best])

    def cells(name: str, outcome: Outcome) -> tuple[Any, ...]:
        numbers = f"{outcome.seconds:.3f}", f"{outcome.total_reward:.3f}", f"{outcome.accuracy:.0%}"
        return name, outcome.steps, *numbers, wording.in_order(outcome.rules)

    rows = [cells("Reference", summary.reference)]
    if greedy := summary.greedy:
        rows.insert(0, cells(f"Greedy ({wording.grade(greedy, summary.reference)})", greedy))
    return _table(["", "Steps", "Seconds", "Return", "Accuracy", "Rules"], rows)


def _values(table: ValueTable) -> Iterator[str]:
    def cells(row: int) -> tuple[Any, ...]:
        values, greedy = table.values[row].tolist(), int(table.values[row].argmax())
        texts = (
            "·" if v == -inf else f"{_GREEDY * (at == greedy)}{v:.4f}"
            for at, v in enumerate(values)
        )
        return row + 1, *table.states[row], *texts

    yield _tag("p", "▸ marks the greedy choice, and · an action that is not offered.")
    rows = range(len(table.states))
    yield _table(["State", *table.features, *table.actions], map(cells, rows[:MOST_ROWS]))
    yield from _left_out(len(rows), "states")


def _audit(run: Run) -> Iterator[str]:
    audit = run.summary.audit
    if search := run.search:
        yield _tag("p", wording.search_verdict(search, run.summary.verified))
        added = (f"{rule}: {', '.join(tests)}" for rule, tests in search.conditions if tests)
        yield "<ul>" + "\n".join(_tag("li", line) for line in added) + "</ul>"
    else:
        verdict = wording.audit_verdict(audit).capitalize() if audit else "This run has no audit"
        yield _tag("p", f"{verdict}.")
    yield "<ul>" + "\n".join(_tag("li", f.message) for f in run.findings[:MOST_ROWS]) + "</ul>"
    yield from _left_out(len(run.findings), "findings")


def _left_out(count: int, what: str) -> Iterator[str]:
    if count > MOST_ROWS:
        yield _tag("p", f"These are the first {MOST_ROWS:,} of {count:,} {what}. CSV has them all.")


def _facts(run: Run) -> Iterator[tuple[str, str]]:
    summary = run.summary
    yield "Started", f"{summary.started:%Y-%m-%d %H:%M %z}"
    yield "Seed", str(summary.seed)
    yield "Episodes", f"{summary.episodes:,} of {summary.planned_episodes:,}"
    yield "Steps", f"{summary.steps:,}"
    yield "CPU time", f"{summary.cpu_seconds:.1f} s"
    for stage in summary.earlier:
        yield "Earlier stage", f"{stage.task}, {stage.episodes:,} episodes"
    if summary.queries is not None:
        yield "Queries", f"{summary.queries:,}"
    if summary.held_out_accuracy is not None:
        yield "Accuracy on held-out trials", f"{summary.held_out_accuracy:.1%}"
    yield from (("Note", text) for text in summary.warnings)
    yield "Versions", ", ".join(f"{name} {number}" for name, number in summary.versions.items())


def _setting(value: Any) -> str:
    """Spell a setting, unless it is unset or is better read in the project's text."""
    parts = value if isinstance(value, list) else [value]
    if any(isinstance(part, dict | None) for part in parts):
        return ""
    text = ", ".join(map(str, parts))
    return "" if len(text) > _LONGEST_VALUE or "\n" in text else text


def _tag(name: str, text: object) -> str:
    """Wrap text in an element, escaped. All text reaches the page through here."""
    return f"<{name}>{escape(str(text))}</{name}>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = ["".join(_tag("th", heading) for heading in headings)] if headings else []
    lines += ["".join(_tag("td", cell) for cell in row) for row in rows]
    return "<div><table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table></div>"


def _image(figure: "Figure", description: str) -> str:
    data = b64encode(figure_bytes(figure, "svg")).decode()
    return f'<div><img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}"></div>'
