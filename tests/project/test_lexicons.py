import math

import pytest

import workbench
from workbench.engine import Simulation
from workbench.errors import SettingError
from workbench.language.values import Text
from workbench.project import Project, project_text
from workbench.project.schema import ProjectSettings

WORDS = """form,frequency,category,letters
dog,80,noun,3
null,2.5,nil,007
"a, b",0,two words,1.5
слово,10,,5
Dog,1,T,3
"""
MODEL = """(define-model m (sgp :esc t :rt -10 :lf 0.01 {parameters}) {more}
(p ask ?retrieval> state free buffer empty ==> +retrieval> isa word form "NULL" - category noun))"""
AGE_S = 15 * 365 * 24 * 3600


def project(parameters="", more="", **lexicon):
    model = MODEL.format(parameters=parameters, more=more)
    lexicons = {"english": {"words": WORDS} | lexicon}
    return Project(ProjectSettings(model=model)).replaced({("lexicons",): lexicons})


def memory(of):
    return Simulation(of.program()).memory.named


def base_level(of, name):
    simulation = Simulation(of.program())
    return simulation.declarative.activation.at_rest(simulation.memory.named[name]).base_level


def test_rows_become_chunks_and_odd_cells_stay_text():
    assert {name: chunk.slots for name, chunk in memory(project()).items()} == {
        "WORD-DOG": {"FORM": Text("dog"), "CATEGORY": "NOUN", "LETTERS": 3},
        "WORD-NULL": {"FORM": Text("null"), "CATEGORY": Text("nil"), "LETTERS": Text("007")},
        "WORD-3": {"FORM": Text("a, b"), "CATEGORY": Text("two words"), "LETTERS": 1.5},
        "WORD-4": {"FORM": Text("слово"), "LETTERS": 5},
        "WORD-DOG-5": {"FORM": Text("dog"), "CATEGORY": "T", "LETTERS": 3},
    }
    assert memory(project(strings=["letters"]))["WORD-DOG"].slots["LETTERS"] == Text("3")


@pytest.mark.parametrize("more", ["", "(chunk-type word form meaning)"])
def test_the_checker_knows_the_type_and_slots(more):
    assert workbench.check_project(project(more=more)) == []
    assert workbench.check_project(project(more=more).replaced({("lexicons",): {}})) != []


@pytest.mark.parametrize("parameters", ["", ":bll 0.5", ":bll 0.5 :ol 2", ":bll 0.5 :ol nil"])
def test_a_frequency_is_that_many_evenly_spread_uses(parameters):
    expected = math.log(80 * 112.5 / 0.5) - 0.5 * math.log(AGE_S)
    assert base_level(project(parameters), "WORD-DOG") == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("scale", "written"), [("linear", 100), ("log10", 2), ("ln", math.log(100)), ("zipf", 5)]
)
def test_scales_of_frequency_agree(scale, written):
    lexicon = project(":bll 0.5", scale=scale, words=f"form,frequency\ndog,{written}")
    assert memory(lexicon)["WORD-DOG"].count == 11250


def test_the_model_keeps_its_own_chunks_and_cannot_flatten_the_frequencies():
    own = project(":bll 0.5", '(add-dm (word-dog form "mine")) (set-all-base-levels 7 -1)')
    counts = {name: chunk.count for name, chunk in memory(own).items()}
    assert (counts["WORD-DOG"], counts["WORD-DOG-1"], counts["WORD-3"]) == (7, 9000, 1)


def test_too_many_reference_times_are_refused_with_a_remedy():
    with pytest.raises(SettingError, match="Set :ol to t"):
        project(":bll 0.5 :ol nil", uses=1e6).program()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("form,frequency\ndog,often", r"Row 1 \(dog\).*not a frequency"),
        ("form,frequency\ndog,nan", "not a frequency"),
        ("form,frequency\ndog,1,5", "3 cells under 2"),
        ("form,frequency\n,1", "no word"),
        ("form,part of speech\n", "cannot name a slot"),
        ("form,Form\n", "Two columns"),
        ("", "must name the columns"),
    ],
)
def test_faults_are_named(words, complaint):
    with pytest.raises(SettingError, match=complaint):
        project(words=words)


def test_the_file_has_a_line_for_each_word(tmp_path):
    awkward = project(words=WORDS + "''',1,\\,\x7f\n")
    saved = workbench.save_project(awkward, tmp_path / "p.actrproj")
    assert workbench.open_project(saved.path) == awkward
    assert saved.source.startswith("format = 3\n") and "\ndog,80,noun,3\n" in saved.source
    assert project_text(saved.changed(years=3)).replace("years = 3.0\n", "") == saved.source
