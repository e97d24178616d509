"""Times a 60,000-word lexicon and a task of 10,000 trials: `python benchmarks/tables.py`.

Figures are seconds of CPU time. The commands' include starting Python.
"""

import gc
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import openpyxl

WORDS, TRIALS = 60_000, 10_000


@contextmanager
def timed(title):
    start = sum(os.times()[2:4]) + time.process_time()
    yield
    print(f"{title:<52}{sum(os.times()[2:4]) + time.process_time() - start:6.2f}")


def command(*words):
    subprocess.run(
        [sys.executable, "-m", "workbench", *map(str, words)], check=True, capture_output=True
    )


def write_tables(folder):
    chance = random.Random(0)
    words = [
        "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 11)))
        for _ in range(WORDS)
    ]
    rows = [["word", "frequency", "category"]]
    rows += [
        [word, round(7e4 / rank, 2), chance.choice(["noun", "verb"])]
        for rank, word in enumerate(words, 1)
    ]
    (folder / "words.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(folder / "words.xlsx")
    trials = (f"{word},j,c{at % 8},{len(word)}\n" for at, word in enumerate(words[:TRIALS]))
    (folder / "trials.csv").write_text("text,key,condition,length\n" + "".join(trials))
    data = (
        f"{at // 1000},c{at % 8},{chance.randint(400, 900)},{int(chance.random() < 0.9)}\n"
        for at in range(100_000)
    )
    (folder / "people.csv").write_text("subject,condition,rt,correct\n" + "".join(data))


def in_the_terminal(folder, project):
    command("new", project, "--from", "lexical-decision")
    with timed("run the project, as yet without a lexicon"):
        command("run", project)
    for name in ("words.xlsx", "words.csv"):
        with timed(f"import {name} into it"):
            command("table", "lexicon", folder / name, "--into", project)
    with timed("run it"):
        command("run", project)
    with timed("run it with :bll 0.5"):
        command("run", project, "--set", ":bll=0.5")
    with timed("average 100,000 trials of people's data"):
        command("table", "human", folder / "people.csv")


def in_the_window(folder, project):
    from PySide6.QtWidgets import QApplication

    import workbench
    from workbench.gui.window import MainWindow

    application, window = QApplication([]), MainWindow()
    gc.disable()  # As in the program.
    window.resize(1366, 768)
    window.show()
    document, page = window.document, window.workspaces.task.page

    @contextmanager
    def shown(title):
        application.processEvents()
        with timed(title):
            yield
            document.commit_edits()
            application.processEvents()

    with shown("open it in the window"):
        window.files.open_at_start(str(project))
    window.show_panel("Task")
    page.content.tabs.setCurrentWidget(page.content.lexicons)
    words, trials = page.content.lexicons.words.model, page.tables["trials"].model
    with shown("change a word"):
        words.setData(words.index(5, 0), "changed")
    with shown("undo that"):
        document.undo()
    with shown("save"):
        document.saved_as(workbench.save_project(document.project, project))
    page.content.tabs.setCurrentWidget(page.tables["trials"])
    with shown("import 10,000 trials as well"):
        document.set_project(
            workbench.import_trials(document.project, folder / "trials.csv").project
        )
    with shown("change a trial"):
        trials.setData(trials.index(5, 0), "changed")
    with shown("remove a trial"):
        page.tables["trials"].remove_button.click()
    with shown("undo that"):
        document.undo()
    with shown("save"):
        document.saved_as(workbench.save_project(document.project, project))
    window.go_to_text()
    with shown("type in the model"):
        window.editor.insertPlainText(" ")
    with shown("change a parameter"):
        document.set_project(document.project.changed(lf=0.1))
    with shown("save again"):
        document.saved_as(workbench.save_project(document.project, project))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["WORKBENCH_DATA"] = name
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        write_tables(Path(name))
        for part in (in_the_terminal, in_the_window):
            part(Path(name), Path(name) / "large.actrproj")
