"""The self-test's checks that need no window. Each returns what it found, or raises an error."""

import logging
from contextlib import redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from pkgutil import walk_packages
from typing import Any
from zipfile import ZipFile

import numpy as np

import workbench
from workbench.cli.script import run_script
from workbench.compiled import is_compiled
from workbench.files import read_text, shipped
from workbench.jobs.installation import installation
from workbench.project.checking import has_errors
from workbench.reports.figures import FIGURE_KINDS
from workbench.tasks.python.source import TEMPLATE

_EXAMPLE = "lexical-decision"
_SCRIPT = shipped("models") / "scripts" / "odd_or_even.py"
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
}


def examples() -> str:
    names = workbench.example_names()
    assert names, "There are no examples."
    faulty = [name for name in names if has_errors(workbench.open_project(name))]
    assert not faulty, f"These have errors: {', '.join(faulty)}."
    return f"{len(names)} open without errors"


def search() -> str:
    run = workbench.train(_EXAMPLE, agent="search", store=False)
    assert workbench.induce(run).verified, "The rules that it found fail the task."
    return "the missing conditions were found and verified"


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


def cluster() -> str:
    if not find_spec("distributed"):
        return "left out, as Dask is not installed"
    from distributed import LocalCluster

    options: dict[str, Any] = {"n_workers": 1, "processes": False, "silence_logs": logging.ERROR}
    options |= {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as local:  # type: ignore[no-untyped-call]
        there = workbench.simulate(_EXAMPLE, participants=2, scheduler=local.scheduler_address)
    here = workbench.simulate(_EXAMPLE, participants=2, workers=0)
    assert there.table.equals(here.table), "The cluster gave other results than this process."
    return "a Dask worker on this computer gave the same results"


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


def recovery() -> str:
    found = workbench.recover(
        "fan-effect", [":lf"], studies=3, study_participants=2, evaluations=10, workers=0
    )
    assert len(found.table) == 3, "A study was not fitted."
    return "3 simulated studies fitted"


def comparison() -> str:
    project = workbench.open_project("fan-effect").changed(participants=3, evaluations=10)
    trials = workbench.simulate(project, ans=0.2, workers=0).table.to_csv(index=False)
    project = project.changed({"people.data": trials, "measures": []})
    found = workbench.compare_models(project, other_free=[":lf"], workers=0)
    assert len(found.people) == 3, "A person was not predicted."
    return "two models compared on 3 simulated people"


def python_task() -> str:
    path = Path("python-task.actrproj")
    task = f"\n[tasks.own]\npython = '''\nimport sqlite3, statistics\n{TEMPLATE}'''\n"
    path.write_text(read_text(shipped("models") / f"{_EXAMPLE}.actrproj") + task, "utf-8")
    rows = workbench.simulate(path, task="own", participants=1, workers=0, trust=True).rows
    assert rows, "It recorded nothing."
    return f"{len(rows)} responses recorded"


def script() -> str:
    with redirect_stdout(StringIO()) as printed:
        assert run_script(_SCRIPT), "It ran no model."
    return f"an experiment written for ACT-R printed {len(printed.getvalue().splitlines())} lines"


def script_task() -> str:
    project = workbench.import_script(_SCRIPT, "experiment(1)", trust=True).project
    rows = workbench.simulate(project, participants=2, workers=0).rows
    assert len(rows) == 16, f"It recorded {len(rows)} of 16 trials."
    return "it was imported, and two participants simulated"


def pyactr_import() -> str:
    rule = "pyactr.ACTRModel().productionstring('the end', '=g> step last ==> ~g>')"
    (path := Path("model.py")).write_text(f"import pyactr\n{rule}\n", "utf-8")
    assert workbench.import_pyactr(path, trust=True).rules, "The script's rule was lost."
    return "a script's rule was converted"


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


def report() -> str:
    project = workbench.open_project("fan-effect")
    results = [workbench.load_result(each.path) for each in workbench.list_results(project)[0]]
    results.append(workbench.train(_EXAMPLE, episodes=20, store=False))
    workbench.save_report(results, path := Path("report.html"))
    figures = read_text(path).count("<img")
    assert figures >= len(results), "A result has no figure."
    return f"{len(results)} results, with {figures} figures"


def peoples_trials() -> str:
    rows = [("participant", "condition", "rt"), (1, "word", 500), (2, "word", 600)]
    cells = ("".join(f'<c t="str"><v>{cell}</v></c>' for cell in row) for row in rows)
    sheet = "".join(f"<row>{each}</row>" for each in cells)
    with ZipFile("people.xlsx", "w") as book:
        for name, text in _WORKBOOK.items():
            book.writestr(name, text)
        book.writestr(
            "xl/worksheets/a.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>"
        )
    imported = workbench.import_human_data(workbench.open_project(_EXAMPLE), "people.xlsx")
    means = workbench.means_table(imported.project, imported.name)
    assert np.allclose(means["rt (s)"], [0.55]), "Their mean is wrong."
    return "imported from an XLSX file"


def modules() -> str:
    own = [each.name for each in walk_packages(workbench.__path__, "workbench.")]
    for name in own + _STANDARD:
        import_module(name)
    return f"{len(own)} of the program's, and {len(_STANDARD)} of Python's"


def engine() -> str:
    versions = ", ".join(f"{name} {version}" for name, version in installation().items())
    return f"{'compiled' if is_compiled() else 'not compiled, so slower'}; {versions}"
