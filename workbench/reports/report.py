"""Results as one HTML page that needs no other file, no network and no script."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.experiments.cross_validation import ModelComparison
from workbench.experiments.stored import kind_of
from workbench.files import check_unused, write_atomically
from workbench.learning.goal_view import gain_table
from workbench.learning.interface import Outcome
from workbench.project.differences import training_settings
from workbench.project.results import Result, notes_among
from workbench.reports import wording
from workbench.reports.contents import contents, result_heading
from workbench.reports.figures import figure_bytes
from workbench.reports.parts import MOST_SHORT, NamedTable, cell_text, number_columns
from workbench.reports.run_figures import curves_figure
from workbench.tasks.measuring import kept_people, measures_of, measures_with_people
from workbench.tasks.task import ModelTask
from workbench.training.runs.run import Run
from workbench.training.value_table import ValueTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 2000
_MOST_UNFOLDED = 12  # Panels of a figure.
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
h3 {{ font-size: 1em; margin: 1.4em 0 0.4em }}
summary {{ margin: 0.8em 0; font-weight: bold; cursor: pointer }}
small, figcaption {{ color: #5f666f; font-size: 0.9em }}
footer {{ margin-top: 1.5em }}
figure {{ margin: 0 }}
nav a {{ margin-right: 1.2em; color: #0072b2 }}
img {{ max-width: 100% }}
div {{ overflow-x: auto }}
table {{ border-collapse: collapse; font-size: 0.9em }}
th, td {{ padding: 0.2em 0.7em; text-align: left; vertical-align: top }}
.number {{ text-align: right; white-space: nowrap }}
tr:nth-child(even) {{ background: #f3f5f8 }}
p, pre {{ white-space: pre-wrap; overflow-wrap: anywhere }}
pre {{ background: #f3f5f8; padding: 0.8em; font-size: 0.85em }}
@media print {{
 nav {{ display: none }}
 h2, h3 {{ break-after: avoid }}
 figure, tr {{ break-inside: avoid }}
}}
</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def save_report(results: Result | Sequence[Result], path: str | Path) -> None:
    """Write one or more results as one HTML page.

    A run has its curves, values, audit and settings. Fits, recoveries and comparisons of models
    have their data, exclusions, method, estimates and figures.

    Parameters
    ----------
    results
        A result of any kind, or a list of them.
    path
        The file, which is replaced if it exists.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> workbench.save_report(run, "run.html")
    """
    listed = [results] if isinstance(results, Result) else list(results)
    if not listed:
        raise WorkbenchError("There is no result to report. Name at least one.")
    first = listed[0]
    title = first.header.name or first.header.title
    if len(listed) > 1:
        title = first.header.name or f"{first.project.name}: {first.header.task}"
    page = _PAGE.format(title=escape(title), body=_with_links("\n".join(_body(listed))))
    if Path(path).suffix.lower() not in (".html", ".htm"):
        check_unused(Path(path))
    write_atomically(Path(path), page.encode(errors="replace"))


def _with_links(body: str) -> str:
    """Return the body of a page, preceded by a link to each of its sections."""
    first, *sections = body.split("<h2>")
    links = (f'<a href="#s{n}">{s.partition("</h2>")[0]}</a>' for n, s in enumerate(sections, 1))
    parts = (f'<section id="s{n}"><h2>{s}</section>' for n, s in enumerate(sections, 1))
    return f"<nav>{' '.join(links)}</nav>\n{first}{''.join(parts)}"


def _body(results: Sequence[Result]) -> Iterator[str]:
    """Yield the sections of each result. Data and models that several share are given once."""
    described, models = list[object](), dict[str, str]()
    for result in results:
        if isinstance(result, Run):
            if len(results) > 1:
                yield _tag("h2", result.header.name or result.header.title)
            yield from _run(result, "h3" if len(results) > 1 else "h2")
            continue
        task = result.project.model_task
        if (data := (task.people, task.measures)) not in described:
            described.append(data)
            yield from _data(task)
        yield from _result(result)
        others = [result.other] if isinstance(result, ModelComparison) else []
        for project in (result.project, *others):
            models.setdefault(project.model, f"{project.name}, in the {kind_of(result).noun}")
    if models:
        yield _tag("h2", "Model" + "s" * (len(models) > 1))
    for text, name in models.items():
        yield _titled(name, _tag("pre", text), is_folded=True)


def _data(task: ModelTask) -> Iterator[str]:
    people = task.people
    rows = [
        (
            each.title,
            ", ".join(each.by),
            len(each.human),
            f"{each.weight:g}",
            "published means" if declared.human else "people's trials",
            each.source,
        )
        for declared, each in zip(measures_of(task), measures_with_people(task), strict=True)
        if each.human
    ]
    if rows:
        yield _tag("h2", "Data")
        yield _table(["Measure", "By", "Conditions", "Weight", "From", "Source"], rows)
    if people.data or people.method:
        yield _tag("h3", "Exclusions") + _tag("p", people.method or "No trial was excluded.")
    if people.data:
        yield _tag("p", kept_people(people).summary)


def _result(result: Result) -> Iterator[str]:
    header = result.header
    # The counts of exclusions stand once, and not in every caption.
    found = contents(result.with_header(caveats=()))
    notes = notes_among(header.caveats)
    warnings = [text for text in result.warnings if text not in notes]
    yield _tag("h2", header.name or result_heading(result))
    yield f"<p>{_tag('strong', found.answer)}</p>"
    yield from (_tag("p", text) for text in [header.note] if text)
    if warnings:
        yield _tag("h3", "Caveats") + f"<ul>{''.join(_tag('li', w) for w in warnings)}</ul>"
    if found.method:
        yield _tag("h3", "Method") + _tag("p", " ".join([found.method, *notes]))
    yield from (_named_table(each) for each in found.tables if each.leads)
    for plot in found.plots:
        figure = replace(plot, warnings=()).figure()  # They stand just above.
        shown = f"<figure>{_image(figure, plot.title)}{_tag('figcaption', plot.caption)}</figure>"
        yield _titled(plot.title, shown, len(plot.subplots) > _MOST_UNFOLDED)
    yield from (_named_table(each) for each in found.tables if not (each.leads or each.trials_of))
    used = ", ".join(f"{name} {number}" for name, number in header.versions.items())
    made = f"Made {header.started:%Y-%m-%d %H:%M %z}, seed {header.seed}, by {used}."
    yield f"<footer>{_tag('small', made)}</footer>"


def _named_table(table: NamedTable) -> str:
    headings, rows = table.rows()
    cells = _table(headings, (list(map(cell_text, row)) for row in rows[:MOST_ROWS]))
    cells += "".join([*_left_out(len(rows), "rows"), _tag("p", table.note) * bool(table.note)])
    return _titled(table.title, cells, table.is_long or len(rows) > MOST_SHORT)


def _titled(title: str, html: str, is_folded: bool) -> str:
    if is_folded:
        return f"<details>{_tag('summary', title)}{html}</details>"
    return _tag("h3", title) + html


def _run(run: Run, heading: str) -> Iterator[str]:
    summary, project = run.summary, run.project
    yield _tag("p", f"{summary.title}: {summary.verdict}.")
    yield from (_tag("p", text) for text in [summary.note] if text)
    yield _tag(heading, "Learning curves")
    yield _image(curves_figure(run), "Steps and return in each training episode")
    yield _tag(heading, "Last evaluation")
    yield _evaluation(run)
    if run.goals:
        yield _tag(heading, "Expected gains") + _tag("pre", "\n".join(gain_table(run.goals)))
    yield _tag(heading, "Values")
    yield from _values(run.table)
    if summary.reference.kind.has_rules:
        yield _tag(heading, "Audit")
        yield from _audit(run)
    yield _tag(heading, "The run")
    yield _table((), _facts(run))
    yield _tag(heading, "Settings")
    settings = training_settings(project).items()
    yield _table((), ((key, text) for key, value in settings if (text := _setting(value))))
    yield _tag(heading, "The project as it was trained")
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


def _tag(name: str, text: object, is_number: bool = False) -> str:
    """Wrap text in an element, escaped. All text reaches the page through here."""
    style = ' class="number"' * is_number
    return f"<{name}{style}>{escape(str(text))}</{name}>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    listed = list(rows)
    numbers = number_columns(listed) if headings else frozenset()

    def line(name: str, cells: Sequence[Any]) -> str:
        return "".join(_tag(name, cell, at in numbers) for at, cell in enumerate(cells))

    lines = [line("th", headings)] * bool(headings) + [line("td", row) for row in listed]
    return "<div><table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table></div>"


def _image(figure: "Figure", description: str) -> str:
    data = b64encode(figure_bytes(figure, "svg")).decode()
    return f'<div><img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}"></div>'
