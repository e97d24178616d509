import re
import runpy
import textwrap
from pathlib import Path

import openpyxl
import pytest
import typer.main

import workbench
from workbench.cli import app

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def snippets(page):
    return [textwrap.dedent(code) for kind, code in FENCED.findall(PAGES[page]) if kind == "python"]


def links():
    """The page that has each link, the file that it leads to, and the heading there."""
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            yield page, (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", PAGES[page]), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", ["settings.md", "parameters.md"])
def test_the_reference_is_current(name):
    writer = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
    assert PAGES[ROOT / "docs" / name] == writer["text_of"](name)


def test_links_lead_to_files_and_to_their_headings():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links()
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    readme, *pages = PAGES
    assert set(pages) <= {target for page, target, _ in links() if page == readme}


def test_the_commands_and_options_that_are_shown_exist():
    shown = [
        line.split()
        for text in PAGES.values()
        for line in re.findall(r"(?:^ *|`|bin/)workbench ([a-z][^`#\n]*)", text, re.MULTILINE)
    ]
    assert len(shown) > 50
    program, unknown = typer.main.get_command(app), []
    for words in shown:
        if words[0] == "self-test":  # It joins the others only when the program starts.
            continue
        command = program.commands[words[0]]
        if hasattr(command, "commands"):
            command = command.commands[words[1]]
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        used = re.findall(r"[ \[](--?[a-z][\w-]*)", " ".join(words))
        unknown += [f"{words[0]} {option}" for option in used if option not in known]
    assert unknown == []


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """Holds the files that the snippets take to be the reader's own."""
    monkeypatch.chdir(tmp_path)
    workbench.save_project(workbench.open_project("lexical-decision"), "study.actrproj")
    Path("gru_agent.py").write_text(snippets(ROOT / "docs" / "own-agent.md")[0], encoding="utf-8")
    Path("results.csv").write_text("condition,rt\nword,540\nnon-word,610\n", encoding="utf-8")
    for name, rows in {
        "items.xlsx": [("cue", "text", "key"), ("+", "dog", "j"), ("+", "wug", "f")],
        "subtlex.xlsx": [("word", "frequency"), ("ferry", 80), ("newt", 2)],
    }.items():
        book = openpyxl.Workbook()
        book.active.title = "List A"
        for row in rows:
            book.active.append(row)
        book.save(name)


@pytest.mark.parametrize("page", [*filter(snippets, PAGES)], ids=lambda page: page.name)
def test_the_python_snippets_run(page, users_folder):
    scope = {"__name__": "__main__"}
    for code in snippets(page):
        compiled = compile(code, page.name, "exec")
        if "stable_baselines3" in code:
            pytest.importorskip("stable_baselines3")
        if "SLURMCluster" not in code:  # It would submit jobs.
            exec(compiled, scope)
