"""A parameter that is given from outside takes effect however the model sets it."""

import pytest

from workbench.engine import Simulation, compile_model, program
from workbench.errors import RuleError, SettingError
from workbench.language.advice import ModelContext
from workbench.project import Project
from workbench.project.schema import ProjectSettings

MODEL = """(defvar *slow* 0.7)
(defun slow () (sgp :lf 0.7 :bll 0.3))
(defun indirect () (slow))
(defun computed (x) (sgp-fct (list :lf x)))
(defun prefer () (spp ask :at 0.5))
(define-model m (sgp :esc t :rt -10 :ul t) {before}
  (chunk-type job step) (add-dm (fact step 9)) (goal-focus (step 1))
  (p ask =goal> step 1 ==> =goal> step 2 +retrieval> step 9) {after})"""
WAYS = ["", "(sgp :lf 0.7)", "(slow)", "(indirect)", "(computed *slow*)", "(sgp :lf 2) (slow)"]


def project_of(before="", after=""):
    return Project(ProjectSettings(model=MODEL.format(before=before, after=after)))


def seconds(project):
    simulation = Simulation(project.program())
    simulation.run(60)
    return simulation.time


@pytest.mark.parametrize("change", [Project.changed, Project.with_parameters])
@pytest.mark.parametrize("way", WAYS)
def test_the_given_value_wins(way, change):
    for project in (project_of(before=way), project_of(after=f"{way} (prefer)")):
        for lf in (0.1, 0.2):
            project = change(project, {":lf": lf, ":bll": None, "ask:at": 0.01})
            assert seconds(project) == pytest.approx(0.01 + lf)


@pytest.mark.parametrize("way", ["(slow)", "(sgp :bll 0.3 :ol nil) (slow)"])
def test_numbers_are_set_without_reading_the_text_again(way, monkeypatch):
    project = project_of(way)
    values = {":lf": 0.123456789, ":bll": 0.6, ":ga": 2, ":le": 0.8, "ask:reward": 3.5}
    written = project.changed(values)
    expected = written.program().params, seconds(written)
    project.checked()
    monkeypatch.setattr(program, "parse_model", None)
    tried = project.with_parameters(values)
    assert (tried.program().params, seconds(tried)) == expected
    assert (tried.value_of("ask:reward"), tried.model) == (3.5, project.model)


def test_a_later_change_of_the_text_replaces_a_value_that_was_tried():
    assert project_of().with_parameters({":lf": 3}).changed({":lf": 2}).value_of(":lf") == 2


@pytest.mark.parametrize("name, value", [(":lf", -1), (":ol", 2), (":fl", 1), ("nobody:u", 1)])
def test_a_compiled_model_refuses_what_it_cannot_take(name, value):
    with pytest.raises(SettingError, match=f"(?i){name}"):
        compile_model(project_of().model).with_parameters({name: value})


@pytest.mark.parametrize(
    "call, problem",
    [
        ("(sgp :dat 0.1)", ":dat cannot be changed"),
        ("(sgp :bll 0.5)", ":bll cannot be changed"),
        ("(sgp :lf -1)", ":lf: The value should be"),
        ("(sgp :lf 1 :rt)", "can only set"),
        ("(spp chnage :u 1)", "Did you mean change?"),
        ("(sdp fact :reference-count 3)", "needs a value for :bll"),
    ],
)
def test_a_rule_that_sets_what_it_cannot_stops_the_run(call, problem):
    project = project_of(after=f"(p change =goal> step 2 ==> -goal> !eval! {call})")
    with pytest.raises(RuleError, match=f"rule change .*{problem}"):
        seconds(project)


@pytest.mark.parametrize(
    "form, problem",
    [
        ("(chunk-type a (x 1)) (chunk-type b (x 2)) (chunk-type (c (:include a) (:include b)))",
         "give x two defaults"),
        ("(chunk-type a x (x 1))", "named twice"),
        ("(sgp :do-not-harvest (goal imaginal))", "one buffer at a time"),
        ("(sgp :declarative-finst-span 0)", "greater than 0"),
    ],
)  # fmt: skip
def test_what_act_r_refuses_is_an_error(form, problem):
    [error] = project_of(form).checked().diagnostics[-1:]
    assert (error.severity, problem in error.message) == ("error", True)


@pytest.mark.parametrize("value, is_doubted", [("=goal", True), ("3", False)])
def test_ncnar_is_doubted_only_where_a_merged_name_could_be_shown(value, is_doubted):
    rule = f"(p show =goal> step =s ==> +goal> step {value} !output! =s)"
    remarks = project_of("(sgp :ncnar nil)", rule).checked().all_diagnostics(ModelContext())
    assert any(":ncnar" in remark.message for remark in remarks) == is_doubted
