"""A Lisp file that is not UTF-8 opens, and is never written back with letters missing."""

import pytest

from workbench.errors import FileError
from workbench.exchange.lisp_export import export_model
from workbench.project import open_project, save_project
from workbench.project.checking import check_project
from workbench.project.locking import write_back

MODEL = """; Modèle
(define-model m #| été |#
(chunk-type task step) (goal-focus (step 1))
(p go =goal> step 1 ==> =goal> step {}))
"""


def saved(folder, value="2", encoding="cp1252"):
    path = folder / "model.lisp"
    path.write_bytes(MODEL.format(value).encode(encoding))
    return path


def test_an_unreadable_letter_in_a_comment_is_harmless(tmp_path):
    project = open_project(saved(tmp_path))
    assert check_project(project) == []
    assert [rule.name for rule in project.program().model.productions] == ["GO"]
    assert open_project(save_project(project, tmp_path / "m.actrproj").path).model == project.model


@pytest.mark.parametrize(
    ("value", "encoding", "place"),
    [("café", "cp1252", (4, 40)), ('"; é"', "cp1252", (4, 40)), ("2", "utf-16", (1, 1))],
)
def test_anywhere_else_it_is_an_error_at_its_place(tmp_path, value, encoding, place):
    first = check_project(open_project(saved(tmp_path, value, encoding)))[0]
    assert (first.severity, first.line, first.column) == ("error", *place)
    assert "Save the file as UTF-8" in first.message


@pytest.mark.parametrize("write", [lambda project, _: write_back(project, project), export_model])
def test_the_original_is_not_written_over(tmp_path, write):
    path = saved(tmp_path)
    original = path.read_bytes()
    with pytest.raises(FileError, match="not UTF-8"):
        write(open_project(path), path)
    assert path.read_bytes() == original


def test_a_copy_can_be_written_and_written_again(tmp_path):
    project, copy = open_project(saved(tmp_path)), tmp_path / "copy.lisp"
    export_model(project, copy)
    export_model(project, copy, seed=3)
    assert ":seed (3 0)" in open_project(copy).model
