"""`import workbench`, as a notebook, an editor and a type checker see it."""

import ast
import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import workbench


def docstring_of(thing):
    """Read it from the source, as an editor does: the compiled engine keeps none."""
    path = Path(workbench.__file__).parents[1].joinpath(*thing.__module__.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    nodes = ast.parse(path.read_text(encoding="utf-8")).body
    return ast.get_docstring(next(n for n in nodes if getattr(n, "name", "") == thing.__name__))


@pytest.mark.parametrize("name", workbench.__all__)
def test_each_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = docstring_of(getattr(workbench, name))
    assert "Examples\n--------\n" in text
    test = doctest.DocTestParser().get_doctest(text, {"workbench": workbench}, name, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


def test_the_packages_own_example_runs():
    assert doctest.testmod(workbench) == (0, 3)


def test_names_are_listed_and_no_heavy_library_is_loaded_until_it_is_needed():
    code = """
import sys, workbench
assert {"train", "Project"} <= set(dir(workbench)) and "numpy" not in sys.modules
workbench.check_project(workbench.open_project("count"))
assert "gymnasium" not in sys.modules
workbench.simulate("fan-effect", participants=1, workers=0)
assert not {"pandas", "matplotlib", "torch", "PySide6"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_each_parameter_of_a_public_function_is_described():
    functions = filter(inspect.isfunction, (getattr(workbench, n) for n in workbench.__all__))
    missing = [
        f"{function.__name__}: {name}"
        for function in functions
        for name in inspect.signature(function).parameters
        if not re.search(rf"^(\*\*|\w+, )?{name}(, \w+| : .*)?$", inspect.getdoc(function), re.M)
    ]
    assert missing == []


def test_reprs_are_short_and_a_notebook_shows_text_as_text():
    project = workbench.open_project("lexical-decision").changed(description="<b>mine</b>")
    run = workbench.train(project, task="1-stim", episodes=50, alpha=0.1)
    run = workbench.label_run(run.path, name="<b>mine</b>")
    few = {"participants": 2, "workers": 0}
    found = workbench.fit("fan-effect", {":lf": (0.1, 2)}, evaluations=10, **few)
    shown = [
        project,
        run,
        found,
        found.results,
        workbench.sweep("fan-effect", {":lf": [0.5]}, **few),
        workbench.induce(run),
        workbench.compare([run]),
        workbench.run_suite("q", seeds=1, models=[project], episodes=5, workers=0),
    ]
    debugger = workbench.debug(project)
    plain = [run.summary, run.table, found.results.comparisons[0], debugger, debugger.moment()]
    plain += [project.settings, workbench.open_project("fan-effect").task]
    plain += [workbench.Training(project), project.program(), workbench.list_runs(project)]
    for each in shown + plain:
        assert len(repr(each)) < 600 and " at 0x" not in repr(each), type(each)
    pages = [each._repr_html_() for each in shown]
    assert all("<table" in page and "<b>mine" not in page for page in pages)
    assert "&lt;b&gt;mine" in pages[0] and "&lt;b&gt;mine" in pages[1]
