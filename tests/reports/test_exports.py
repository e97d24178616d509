import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest

from workbench.errors import FileError
from workbench.reports.figures import figure_bytes, new_figure, save_figure
from workbench.tables import csv_bytes, make_table


def cells(*values):
    return csv_bytes(make_table(["x"] * len(values), [values])).decode("utf-8-sig").split("\r\n")[1]


def test_numbers_are_bare_and_text_is_quoted():
    assert cells(-1, -0.25, np.float32(0.5), np.int64(7), True) == "-1,-0.25,0.5,7,TRUE"
    assert cells("007", "NA", "café", "") == '"007","NA","café",""'
    assert cells(None, float("nan"), -np.inf, 1e-20) == ",,-Inf,1e-20"


@pytest.mark.parametrize("text", ["=1+1", "+goal", "-2+3", "@SUM(A1)", "\t=1", " =1", "=\n1"])
def test_text_never_becomes_a_formula(text):
    written = csv_bytes(make_table([text], [[text]])).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(written, newline=""))) == [[f"'{text}"]] * 2


@pytest.mark.parametrize("text", ["+", "-", "-1.5", "a=b", 'say "a,b"\nnow', "日本語"])
def test_other_text_is_unchanged(text):
    written = csv_bytes(make_table(["x"], [[text]]))
    assert written.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(written.decode("utf-8-sig"))))[1] == [text]


def test_figures_keep_text_as_text(tmp_path):
    awkward = r"$\notmath{$ <b> & co"
    figure = new_figure(3, 2)
    axes = figure.subplots()
    axes.bar([awkward + "1"], [100], label=awkward + "2")
    axes.set(title=awkward + "3", yscale="log", ylim=(1, 1000))
    axes.legend()
    texts = {text.strip() for text in ElementTree.XML(figure_bytes(figure, "svg")).itertext()}
    assert {awkward + "1", awkward + "2", awkward + "3", "100"} <= texts
    pdf = figure_bytes(figure, "pdf")
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    save_figure(figure, tmp_path / "a.PNG")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(FileError, match=r"\.svg"):
        save_figure(figure, tmp_path / "a.doc")
