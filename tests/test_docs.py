import re
import runpy
import shutil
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
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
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


def test_the_generated_reference_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
    for name in writer["PAGES"]:
        text = PAGES[ROOT / "docs" / "reference" / name]
        assert text == writer["text_of"](name), "Run python docs/write_reference.py."


def test_every_picture_is_used_and_can_be_retaken():
    pictures = set((ROOT / "docs" / "images").iterdir())
    assert pictures == {target for _, target, _ in links() if target.suffix == ".png"}
    script = (ROOT / "docs" / "screenshots.py").read_text(encoding="utf-8")
    assert [path.name for path in pictures if f'("{path.stem}"' not in script] == []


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
    shutil.copy(ROOT / "docs" / "examples" / "gru_agent.py", ".")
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
        if "SLURMCluster" not in code:  # It would submit jobs.
            exec(compiled, scope)
