"""Every modal question and message. Users' text is always shown as plain text."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel, QMessageBox, QWidget

from workbench.errors import FileError, WorkbenchError
from workbench.files import data_folder
from workbench.gui.shared import theme

_TITLE = "ACT-R Workbench"
CANCEL = "Cancel"


def error_message(error: BaseException) -> str:
    """Return the text to show for an error. An unexpected error is also logged."""
    if isinstance(error, FileError):
        place = f", line {error.line}" if error.line > 1 else ""
        return f"{error.problem}\n\n{error.path}{place}"
    if isinstance(error, WorkbenchError):
        return str(error)
    logging.error("Unexpected error", exc_info=error)
    return (
        f"Something went wrong inside the program ({type(error).__name__}: {error}).\n\n"
        f"Your project is unchanged and can be saved. The log in {data_folder()} has details."
    )


@contextmanager
def _box(parent: QWidget, icon: QIcon, text: str) -> Iterator[QMessageBox]:
    box = QMessageBox(QMessageBox.Icon.NoIcon, _TITLE, "", parent=parent)
    box.setIconPixmap(icon.pixmap(32))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    yield box
    box.deleteLater()  # Not sooner: before the program's own loop runs, the box's would do it.


def show_error(parent: QWidget, text: str) -> None:
    with _box(parent, theme.icon("triangle-alert", "orange"), text) as box:
        box.exec()


def show_exception(parent: QWidget, error: BaseException) -> None:
    show_error(parent, error_message(error))


def show_message(parent: QWidget, text: str) -> None:
    with _box(parent, theme.icon("info", "blue"), text) as box:
        box.exec()


def ask(parent: QWidget, question: str, answers: Sequence[str]) -> str:
    """Return one of the answers, or `CANCEL`. The first is the default, and may be `CANCEL`."""
    with _box(parent, theme.icon("circle-question-mark", "blue"), question) as box:
        roles = dict.fromkeys(answers, QMessageBox.ButtonRole.AcceptRole)
        roles[CANCEL] = QMessageBox.ButtonRole.RejectRole
        buttons = {answer: box.addButton(answer, role) for answer, role in roles.items()}
        box.setDefaultButton(buttons[answers[0]])
        box.exec()
        return next((a for a, button in buttons.items() if button is box.clickedButton()), CANCEL)


def ask_text(parent: QWidget, prompt: str, text: str) -> str:
    answer, accepted = QInputDialog.getText(parent, _TITLE, prompt, text=text)
    return answer.strip() if accepted else ""


def ask_or_choose(parent: QWidget, prompt: str, choices: Sequence[str]) -> str:
    """Return one of the choices, which the user may edit, or "" on cancelling."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(_TITLE)
    dialog.setLabelText(prompt)
    dialog.setComboBoxItems(choices)
    dialog.setComboBoxEditable(True)
    for label in dialog.findChildren(QLabel):
        label.setTextFormat(Qt.TextFormat.PlainText)
        label.setWordWrap(True)
    dialog.resize(70 * dialog.fontMetrics().averageCharWidth(), 0)
    answer = dialog.textValue().strip() if dialog.exec() else ""
    dialog.deleteLater()
    return answer


def ask_number(parent: QWidget, prompt: str, number: int, most: int) -> int | None:
    answer, accepted = QInputDialog.getInt(parent, _TITLE, prompt, number, 1, most)
    return answer if accepted else None


def file_to_open(parent: QWidget, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, "Open", str(folder), f"{kinds};;All files (*)")
    return Path(name) if name else None


def files_to_open(parent: QWidget, folder: Path, kinds: str) -> tuple[Path, ...]:
    names, _ = QFileDialog.getOpenFileNames(parent, "Open", str(folder), f"{kinds};;All files (*)")
    return tuple(map(Path, names))


def file_to_save(parent: QWidget, suggestion: Path, kinds: str) -> Path | None:
    """Ask for a file name to save to, and add the suggestion's suffix if the name lacks it."""
    name, _ = QFileDialog.getSaveFileName(parent, "Save As", str(suggestion), kinds)
    if not name or name.lower().endswith(suggestion.suffix):
        return Path(name) if name else None
    path = Path(name + suggestion.suffix)
    if path.exists() and ask(parent, f"{path.name} exists already.", ["Replace"]) == CANCEL:
        return None
    return path


def choose_folder(parent: QWidget, prompt: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, prompt, str(Path.home()))
    return Path(name) if name else None


def folder_of(*files: Path | None) -> Path:
    """Return the folder of the first file that is not None, or else the home folder."""
    return next((file.parent for file in files if file), Path.home())
