import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench import WorkbenchError
from workbench.cli import app
from workbench.project.file import new_project
from workbench.project.levels import at_level
from workbench.reports.wording import describe_induction

EXAMPLE = workbench.open_project("lexical-decision")
AGENTS = {"q": {"episodes": 2000, "alpha": 0.05}, "planner": {"episodes": 40}}


@cache
def induced(agent):
    run = workbench.train(EXAMPLE, store=False, task="2-stim", agent=agent, **AGENTS[agent])
    return workbench.induce(run)


def from_policy(project, choose):
    """Induce from a table in which `choose(*words)` names the best action of each state."""
    run = workbench.train(project, store=False, episodes=300, epsilon_end=1.0, masking=False)
    states = run.agent_state["states"].tolist()
    words = dict(zip(sorted(map(tuple, states)), run.table.states, strict=True))
    q = [[float(a == choose(*words[tuple(s)])) for a in run.table.actions] for s in states]
    return workbench.induce(replace(run, agent_state=run.agent_state | {"q": np.array(q)}))


def counter(rules, observe, withheld):
    """A model that counts goal.n from 0, and must end with goal.state done."""
    model = f"""(define-model counter (chunk-type task state n m) (define-chunks go done)
(goal-focus (isa task state go n 0 m 2))
{rules})"""
    return EXAMPLE.changed(model=model, observe=observe, withheld=withheld, step_cap=12, screens=[])


def keys_pressed(project):
    lines = map(str, workbench.run_model(project, 20, detail="low"))
    return "".join(line[-1] for line in lines if "PRESS-KEY" in line).lower()


@pytest.mark.parametrize("agent", AGENTS)
def test_the_induced_model_decides_on_words_that_it_never_saw(agent):
    induction = induced(agent)
    assert induction.verified and not induction.inexact
    model = induction.model.replace('"dog"', '"violin"').replace('"elephant"', '"tree"')
    screens = [{"text": text} for text in "florp violin dax dog tree tree FINISHED".split()]
    assert (
        keys_pressed(EXAMPLE.changed(model=model, screens=screens, advance="any-key")) == "fjffjj"
    )


def test_rules_inside_a_wrapper_are_rewritten_too():
    wrapped = EXAMPLE.model.replace("(p retrieving", "(progn (p retrieving").rstrip() + ")"
    induction = induced("planner")
    changed = induction.apply_to(EXAMPLE.changed(model=wrapped))
    assert "(progn (p retrieving" in changed.model
    expected = workbench.compile_model(induction.model).model.productions
    assert changed.program().model.productions == expected


def test_only_the_conditions_that_are_needed_are_induced():
    rules = {rule.name: rule for rule in induced("planner").rules}
    assert rules["retrieving"].induced == ("=goal> state retrieving",)
    assert rules["finished"].hand_written == ("=goal> state retrieving",)
    assert rules["finished"].induced == ()
    changed = [line for line in induced("planner").diff.splitlines()[2:] if line[0] in "+-"]
    assert changed == ["-     state retrieval-done"] * 2 + ["-     state retrieving"]


def test_it_applies_to_a_project_that_has_moved_on():
    edited = EXAMPLE.changed({"model": ";; Mine.\n" + EXAMPLE.model, ":lf": 0.1, "seed": 9})
    applied = induced("planner").apply_to(edited)
    assert applied.model == ";; Mine.\n" + induced("planner").model.replace(":lf 0.05", ":lf 0.1")
    assert applied.settings.training.seed == 9


def test_a_rule_that_was_edited_since_is_not_touched():
    edited = EXAMPLE.changed(model=EXAMPLE.model.replace('key "f"', 'key "d"'))
    with pytest.raises(WorkbenchError, match="no-lexeme-found is no longer as it was"):
        induced("planner").apply_to(edited)


def test_an_entry_with_nothing_left_to_withhold_is_dropped():
    project = EXAMPLE.changed(withheld=["retrieving: goal.state", "finished: goal.state"])
    applied = induced("planner").apply_to(project)
    assert applied.settings.learning.withheld == ("retrieving: goal.state",)
    assert workbench.check_project(applied) == []


def test_two_slots_are_compared_through_a_variable():
    count = "(p count =goal> n =n m =m < n =m !bind! =next (+ =n 1) ==> =goal> n =next)\n"
    rules = count + "(p stop =goal> state go > n 9 ==> =goal> state done)"
    project = counter(rules, ["goal.n = goal.m"], ["stop: goal.n"])
    induction = from_policy(project, lambda same: "stop" if same == "yes" else "count")
    assert "(p stop =goal> state go n =goal-n m =goal-n ==>" in induction.model
    assert induction.verified


def test_a_test_on_a_new_buffer_does_not_clear_it():
    rules = """(p mark =goal> n 0 ==> =goal> n 1 +imaginal> n 1)
(p stop
   =goal>  ; The end.
     state go
 ==>
   =goal>
     state done)"""
    project = counter(rules, ["imaginal.n"], [])
    induction = from_policy(project, lambda n: "stop" if n == "1" else "mark")
    assert "; The end.\n     state go\n   =imaginal> n 1\n ==>\n   =imaginal>\n" in induction.model
    assert induction.verified


def test_a_rule_that_the_agent_never_chooses_is_switched_off():
    rules = "(p stop =goal> state go ==> =goal> state done)\n(p idle =goal> ==> =goal> n 1)"
    induction = from_policy(counter(rules, ["goal.state"], []), lambda _: "stop")
    assert induction.verified and "switched off" in induction.rules[1].note


def test_a_policy_that_needs_an_or_is_refused_with_the_reason():
    rules = """(p raise-m =goal> n 1 m 2 ==> =goal> m 3)
(p stop =goal> n 2 m 3 ==> =goal> state done)
(p count =goal> n =n !bind! =next (+ =n 1) ==> =goal> n =next)"""
    project = counter(rules, ["goal.n = 1", "goal.m = 2", "goal.n = 2"], [])
    policy = {("no", "yes", "no"): "count", ("yes", "yes", "no"): "raise-m"}
    policy |= {("yes", "no", "no"): "count", ("no", "no", "yes"): "stop"}
    induction = from_policy(project, lambda *words: policy.get(words))
    assert induction.inexact == ["count"] and not induction.writable
    assert "“or”" in induction.rules[2].note
    assert "cannot be written as rules" in describe_induction(induction)
    with pytest.raises(WorkbenchError, match="cannot be written as rules"):
        induction.apply_to(project)


def test_a_test_that_the_agent_did_not_observe_can_be_induced():
    run = workbench.train("add", agent="dual-policy", episodes=60, store=False)
    induction = workbench.induce(run)
    assert induction.verified
    assert [check.held_out for check in induction.checks] == [False, True]


@pytest.mark.parametrize("name", ["flanker", "sternberg", "task-switching"])
@pytest.mark.parametrize("seed", [1, 2])
def test_even_a_poor_policy_gives_a_valid_model(name, seed):
    project = at_level(workbench.open_project(name), "B").changed(agent="q", seed=seed, episodes=40)
    training = workbench.Training(project)
    while not training.done:
        training.advance(1)
    induced = project.changed(model=workbench.induce(training.result()).model)
    assert induced.model != project.model and not induced.checked().has_errors


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def file(tmp_path):
    return workbench.save_project(EXAMPLE, tmp_path / "mine.actrproj").path


def test_the_command_shows_exports_and_applies(file):
    assert "no runs yet" in command("induce", file).stderr
    run = workbench.train(file, task="2-stim", agent="planner", episodes=40)
    shown = json.loads(command("induce", file, "--json").stdout)
    assert shown["verified"] and workbench.open_project(file) == EXAMPLE
    for name in ("out.lisp", "out.actrproj"):
        assert command("induce", file, "-o", file.with_name(name)).exit_code == 0
        assert workbench.open_project(file.with_name(name)).model == shown["model"]
    assert command("induce", run.path, "--apply").exit_code == 0
    assert workbench.open_project(file) == EXAMPLE.changed(model=shown["model"])


def test_the_command_overwrites_only_when_asked(file):
    workbench.train(file, agent="planner", episodes=20)
    (taken := file.with_name("taken.lisp")).write_text("mine")
    result = command("induce", file, "-o", taken)
    assert (
        result.exit_code == 1
        and "left alone" in result.stderr
        and taken.read_text(encoding="utf-8") == "mine"
    )
    assert command("induce", file, "-o", taken, "--overwrite").exit_code == 0
    assert "define-model" in taken.read_text(encoding="utf-8")


def test_the_command_does_not_apply_rules_that_fail(file):
    workbench.train(file, task="4-stim", episodes=2)
    result = command("induce", file, "--apply")
    assert result.exit_code == 1 and "has not learned the task" in result.stdout
    assert workbench.open_project(file) == EXAMPLE


def test_a_pomdp_among_the_tasks_is_passed_over():
    project = EXAMPLE.with_task(dict(workbench.open_project("tiger").task), "tiger")
    checks = workbench.induce(workbench.train(project, agent="planner", episodes=5)).checks
    assert {check.task for check in checks} == set(EXAMPLE.settings.tasks)


def test_a_project_stands_for_its_latest_run():
    workbench.train(EXAMPLE, agent="planner", episodes=5)
    assert workbench.induce(EXAMPLE).project.agent_name == "planner"


@cache
def unfinished():
    """Return a run of a model that lacks its tests of state, and gets a third of trials right."""
    model = """(define-model unfinished (chunk-type task state) (define-chunks start seen done)
(goal-focus (isa task state start)) (attend-visual-coordinates 160 106)
(p answer
   =goal>
   =visual> value =letter
 ==>
   =goal> state start
   +manual> cmd press-key key =letter)
(p guess
   =goal>
   =visual>
 ==>
   =goal> state seen
   +manual> cmd press-key key "f")
(p finish =goal> =visual> value "END" ==> =goal> state done))"""
    trials = [{"text": key, "key": key} for key in "fjk"]
    project = new_project().changed(model=model, trials=trials, advance="time")
    return workbench.train(project, store=False)


def test_a_model_that_failed_is_no_standard_of_behaviour():
    run = unfinished()
    assert 0 < run.summary.reference.accuracy < 1 and run.summary.reference.reached_goal
    assert run.summary.verified and not run.findings


def test_rules_that_still_match_together_are_named():
    notes = {rule.name: rule.note for rule in workbench.induce(unfinished()).rules}
    assert "also matches where finish fires" in notes["answer"] and not notes["finish"]
    assert not any("also matches" in rule.note for rule in induced("planner").rules)


def test_applying_its_own_rules_does_not_make_a_run_stale():
    run = unfinished()
    applied = workbench.induce(run).apply_to(run.project)
    assert applied.model != run.project.model and not run.checked_against(applied).warnings
    assert "the model" in run.staleness(applied.changed({":lf": 0.3}))
    assert "step cap" in run.staleness(applied.changed(step_cap=50))
