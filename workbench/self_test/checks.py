"""The self-test's checks that need no window. Each returns what it found, or raises an error."""

from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from zipfile import ZipFile

import numpy as np

import workbench
from workbench.compiled import is_compiled
from workbench.files import read_text, shipped
from workbench.jobs.installation import installation
from workbench.project.checking import has_errors
from workbench.reports.figures import FIGURE_KINDS
from workbench.tasks.python.source import TEMPLATE

_EXAMPLE = "lexical-decision"
# Standard modules with a compiled part, which users' own Python code may want.
_STANDARD = "asyncio bz2 ctypes decimal lzma sqlite3 ssl uuid xml.parsers.expat zlib".split()
# The least that makes an XLSX file. The program reads them, and has no library that writes one.
_WORKBOOK = {
    "_rels/.rels": '<Relationships><Relationship Id="w" Target="xl/workbook.xml" Type="http://'
    'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
    "xl/workbook.xml": '<workbook><sheets><sheet name="A" r:id="a"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" Target="worksheets/a.xml" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/>'
    "</Relationships>",
    "xl/worksheets/a.xml": '<worksheet><sheetData><row r="1"><c r="A1" t="str"><v>rt</v></c></row>'
    '<row r="2"><c r="A2"><v>0.5</v></c></row></sheetData></worksheet>',
}


def examples() -> str:
    names = workbench.example_names()
    assert names, "There are no examples."
    faulty = [name for name in names if has_errors(workbench.open_project(name))]
    assert not faulty, f"These have errors: {', '.join(faulty)}."
    return f"{len(names)} open without errors"


def sweep() -> str:
    vary = {"agent": ["q", "dqn"]}
    apart, here = (
        workbench.sweep(_EXAMPLE, vary, seeds=2, episodes=20, workers=workers, fresh=True)
        for workers in (2, 0)
    )
    assert apart.complete, "Some of its runs failed."
    same = np.array_equal(apart.values("return"), here.values("return"))
    assert same, "Two processes gave other results than one."
    return f"{apart.plan.size} runs in two processes, equal to those in one"


def fit() -> str:
    found = workbench.fit(
        "fan-effect", {":lf": (0.1, 2)}, participants=2, evaluations=10, workers=0
    )
    assert 0.1 < found.parameters[":lf"] < 2, "The estimate is at a bound."
    return f":lf = {found.parameters[':lf']:.2f} after {found.evaluations} evaluations"


def each_person() -> str:
    trials = workbench.simulate("stroop", participants=3, workers=0).table.to_csv(index=False)
    project = workbench.open_project("stroop").changed({"people.data": trials}, simulations=200)
    fitted = workbench.fit_each(project, workers=0).fitted
    assert fitted, "Nobody was fitted."
    return f"{len(fitted)} of 3 simulated people fitted"


def python_task() -> str:
    path = Path("python-task.actrproj")
    task = f"\n[tasks.own]\npython = '''\nimport sqlite3, statistics\n{TEMPLATE}'''\n"
    path.write_text(read_text(shipped("models") / f"{_EXAMPLE}.actrproj") + task, "utf-8")
    rows = workbench.simulate(path, task="own", participants=1, workers=0, trust=True).rows
    assert rows, "It recorded nothing."
    return f"{len(rows)} responses recorded"


def script() -> str:
    rows = workbench.simulate("odd-or-even", participants=1, workers=0, trust=True).rows
    assert rows, "It recorded nothing."
    return f"{len(rows)} trials of an experiment written for ACT-R"


def debugger() -> str:
    recorded = workbench.debug(_EXAMPLE, seconds=1)
    steps = recorded.step + 1
    recorded.go_to(0)
    assert recorded.next_rule(), "No rule was selected."
    recorded.moment()
    return f"{steps} steps recorded, and replayed to the first rule"


def figures() -> str:
    figure = workbench.curves_figure(workbench.train(_EXAMPLE, episodes=20, store=False))
    for kind in FIGURE_KINDS:
        workbench.save_figure(figure, path := Path(f"curves.{kind}"))
        assert kind.encode() in path.read_bytes()[:500].lower(), f"{path} is not of its kind."
    return ", ".join(FIGURE_KINDS)


def spreadsheet() -> str:
    with ZipFile("table.xlsx", "w") as book:
        for name, text in _WORKBOOK.items():
            book.writestr(name, text)
    assert list(workbench.read_table("table.xlsx")["rt"]) == ["0.5"], "A cell was misread."
    return "an XLSX file was read"


def modules() -> str:
    own = [each.name for each in walk_packages(workbench.__path__, "workbench.")]
    for name in own + _STANDARD:
        import_module(name)
    return f"{len(own)} of the program's, and {len(_STANDARD)} of Python's"


def engine() -> str:
    versions = ", ".join(f"{name} {version}" for name, version in installation().items())
    return f"{'compiled' if is_compiled() else 'not compiled, so slower'}; {versions}"
