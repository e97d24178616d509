"""Lisp files as people publish them: what can run is loaded, and the rest is listed."""

import pytest

from workbench.engine import Simulation, check_model, compile_model
from workbench.errors import ModelError, SettingError, SimulationError
from workbench.project import Project, open_project, save_project
from workbench.project.checking import text_diagnostics
from workbench.project.plain_run import PlainRun
from workbench.project.results import project_caveats
from workbench.project.schema import ProjectSettings

BODY = "(chunk-type task step) (goal-focus (step 1))"
TWO = f"""(clear-all)
(define-model first {BODY} (p one =goal> step 1 ==> -goal>))
(define-model second {BODY} (p two =goal> step 1 ==> -goal>))
(spp two :at 0.2)
"""


def project_of(text):
    return Project(ProjectSettings(model=text))


def trace(project):
    lines = []
    run = PlainRun(project_of(project) if isinstance(project, str) else project, 5, 1, lines.append)
    while not run.done:
        run.advance(1)
    return [line.text for line in lines if not line.module or "FIRED" in line.text]


def remarks(text):
    return {d.line: d.message for d in text_diagnostics(project_of(text))}


def test_a_variable_that_only_the_experiment_sets_is_missing_and_no_mistake():
    rule = "(p one =goal> step 1 ==> !eval! (setf eggs (+ eggs 1)) -goal>)"
    text = f"(defvar eggs)\n(define-model m {BODY} {rule})"
    assert not check_model(text).has_errors
    assert "eggs has no value" in remarks(text)[2]
    with pytest.raises(SimulationError, match="eggs has no value"):
        trace(text)


def test_the_first_model_runs_and_the_others_are_listed():
    assert trace(TWO) == ["PRODUCTION-FIRED ONE"]
    assert list(remarks(TWO)) == [3, 4]
    assert "define-model second is kept but not run" in remarks(TWO)[3]


def test_another_model_can_be_chosen_and_its_parameters_set():
    second = project_of(TWO).changed({":dat": 0.1, "two:u": 2}, model_name="Second")
    assert trace(second) == ["PRODUCTION-FIRED TWO"]
    [rule] = Simulation(second.program()).procedural.rules
    assert (rule.delay_ms, rule.utility, second.program().params.dat) == (200, 2, 0.1)
    first = second.changed(model_name="first")
    assert (first.program().params.dat, first.model.count("Model to run")) == (0.05, 1)
    with pytest.raises(SettingError, match="Did you mean second"):
        first.changed(model_name="secnod")
    assert check_model(TWO + ";; Model to run: third").has_errors


def test_rules_need_no_define_model_and_may_be_written_as_in_act_r_6():
    text = """(add-dm (g isa task step step)) (goal-focus g)
    (p* dynamic =goal> isa task step =slot =slot step ==> -goal>)"""
    assert trace(text) == ["PRODUCTION-FIRED DYNAMIC"]
    assert "No chunk type task is defined here" in remarks(text)[1]
    assert project_of(text).changed({":lf": 0.3}).program().params.lf == 0.3


def test_experiment_code_is_listed_by_line_and_never_run(tmp_path):
    victim = tmp_path / "written"
    text = f"""#+:sbcl (require :sb-posix)
(load "helpers.lisp")
(defun experiment (&key (n 3)) (loop repeat n collect #\\( do (run 10) (format t "~r" #(1 2))))
(with-open-file (out "{victim}" :direction :output) (print 1 out))
(define-model m {BODY} (sgp :own-parameter 3)
  #.(open "{victim}" :direction :output)
  (p a =goal> step 1 ==> -goal>))
(experiment))"""
    found = remarks(text)
    assert list(found) == [2, 3, 4, 5, 6, 8]
    assert all("kept but not run" in found[line] for line in (2, 3, 4, 6))
    assert trace(project_of(text).changed(skip_code=True)) == ["PRODUCTION-FIRED A"]
    assert not victim.exists()


@pytest.mark.parametrize(
    ("call", "lack"),
    [
        ("(record 1)", "record is not available"),
        ('("record" 1)', '"record" is not available'),
        ("(helper)", "make-array, which helper uses, is not available"),
        ("(incf *count*)", "*count* has no value"),
        ("(list *elsewhere*)", "*elsewhere* has no value"),
        ("(broken)", "broken cannot be run"),
    ],
)
def test_a_rule_that_lacks_something_stops_the_run(call, lack):
    text = f"""(defun helper () (make-array 2)) (defun broken () (setf (aref x 0) 1))
    (define-model m {BODY}
    (p a =goal> step 1 ==> =goal> step 2)
    (p b =goal> step 2 ==> !eval! {call} =goal> step 3))"""
    assert lack in remarks(text)[4]
    simulation = Simulation(compile_model(text))
    with pytest.raises(SimulationError, match=r"rule b \(line 4\), at 0.1 s"):
        simulation.run(1)
    assert simulation.contents()["GOAL"] == {"STEP": 2}


@pytest.mark.parametrize(
    "action", ["+manual> isa hand-to-joystick1", "+manual> cmd point-hand-at-key"]
)
def test_a_request_that_only_act_r_knows_stops_the_run(action):
    text = f"(define-model m (p a ?manual> state free ==> {action}))"
    assert "the run stops if this rule fires" in remarks(text)[1]
    with pytest.raises(SimulationError, match="is not supported"):
        trace(text)


def test_a_python_task_supplies_functions_and_commands():
    text = f"""(define-model m {BODY}
    (p a =goal> step 1 ==> !bind! =x (twice 4) !bind! =y ("plus_one" =x) !output! =y -goal>))"""
    source = """
def lisp_twice(lab, n): return 2 * n
def lisp_plus_one(lab, n): return n + 1
async def task(lab):
    await lab.wait(1)
"""
    project = project_of(text).changed({"task.python": source}).trusting()
    assert text_diagnostics(project) == ()
    assert trace(project)[-1] == "9"


def test_variables_start_afresh_at_a_reset_and_a_look_leaves_them_alone():
    text = """(defvar *n* 10)
    (define-model m (p a !bind! =n (incf *n*) ==> !output! =n !stop!))"""
    simulation, lines = Simulation(compile_model(text)), []
    simulation.watch(lambda line: line.module or lines.append(line.text))
    for _ in range(2):
        simulation.why_not("a")
        simulation.run(1)
        simulation.reset()
    assert lines == ["11", "11"]


def test_a_form_that_fails_in_loading_leaves_nothing_behind():
    text = f"""(defvar *rate* 1) (setf *rate* (read-rate))
    (define-model m {BODY} (dolist (n '(1 2 x)) (add-dm-fct (list (list 'step (1+ n)))))
      (sgp-fct (list :dat *rate*)))"""
    program = compile_model(text + "\n;; Skip code that cannot run")
    assert [d.line for d in program.diagnostics] == [1, 2, 3]
    assert (program.params.dat, Simulation(program).memory.chunks) == (0.05, [])


SHOW = "(p a =goal> step 1 ==> !bind! =l *l* !output! (=l) -goal>)"


def test_code_outside_the_model_takes_effect_and_an_experiment_does_not():
    text = f"""(defvar *l* nil) (defun fill-list () (dotimes (i 2) (push i *l*))) (fill-list)
    (defun experiment () (setf *l* nil) (run 1))
    (defmacro unused ()) (defvar *table* (make-array 3))
    (define-model m {BODY} {SHOW}) (push 'late *l*) (experiment)"""
    assert trace(text)[-1] == "(LATE 1 0) "


@pytest.mark.parametrize(
    ("inside", "outside"),
    [
        ("(dolist (w (read-words)) (add-dm-fct `((step ,w))))", ""),
        ("(defvar *added* (add-dm-fct (read-words)))", ""),
        ("", "(setf (getf *l* :a) 1)"),
        ("", "(defun more () (push (read-word) *l*)) (defvar *unused* (more))"),
        ("", "(dolist (rule '(a)) (spp-fct (list rule :at 2)))"),
        ("", '(load "chunks.lisp")'),
        ("", "(setf *read-default-float-format* 'double-float)"),
    ],
)
def test_code_that_could_change_the_result_is_skipped_only_by_agreement(inside, outside):
    project = project_of(
        f"(defvar *l* (list 1))\n(define-model m {BODY} {SHOW} {inside}) {outside}"
    )
    with pytest.raises(ModelError, match=r"Line 2 .* cannot be run.*skip_code"):
        trace(project)
    agreed = project.changed(skip_code=True)
    assert trace(agreed) == ["PRODUCTION-FIRED A", "(1) "]
    assert [caveat.kind for caveat in project_caveats(agreed)] == ["skipped code"]
    assert agreed.changed(skip_code=False).model.strip() == project.model.strip()


def test_a_setting_overrides_a_parameter_that_lisp_computes():
    text = "(defvar *lf* 0.2) (define-model m (sgp :esc t :lf 1) (sgp-fct (list :lf *lf*)))"
    assert project_of(text).program().params.lf == 0.2
    assert project_of(text).changed({":lf": 0.4}).program().params.lf == 0.4


def test_a_file_is_kept_whole_through_a_project(tmp_path):
    text = "#| é ''' \\ |#\t; comment \n" + TWO + '(print "\\"""")'
    (tmp_path / "m.lisp").write_text(text, encoding="utf-8")
    save_project(open_project(tmp_path / "m.lisp"), tmp_path / "m.actrproj")
    assert open_project(tmp_path / "m.actrproj").model == text


@pytest.mark.parametrize("query", ["buffer nil", "state idle"])
def test_an_answer_that_a_buffer_never_gives_is_false_as_in_act_r(query):
    rule = "(define-model m {} (p one =goal> step 1 ?retrieval> {} ==> -goal>))"
    assert trace(rule.format(BODY, query)) == []
    assert trace(rule.format(BODY, f"- {query}")) == ["PRODUCTION-FIRED ONE"]
