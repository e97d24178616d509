import numpy as np
import pytest

import workbench
from workbench import Training
from workbench.jobs import Progress
from workbench.reports.wording import describe

EXAMPLE = workbench.open_project("lexical-decision")
OBSERVED = EXAMPLE.settings.learning.observe


def train(project=EXAMPLE, **changes):
    return workbench.train(project, store=False, **{"task": "2-stim", "episodes": 30} | changes)


def of_kind(run, kind):
    return [finding for finding in run.findings if finding.kind == kind]


@pytest.mark.parametrize("episodes", [5, 1500])
def test_the_hidden_retrieval_state_is_found_however_little_was_learned(episodes):
    run = train(episodes=episodes, alpha=0.05)
    (finding,) = of_kind(run, "aliased")
    assert (finding.feature, finding.rule) == ("?retrieval.state", "no-lexeme-found")
    assert run.table.states[finding.row] == ("retrieval-done", "nil", '"blicket"', "free")
    assert run.summary.audit.aliased == 1


@pytest.mark.parametrize("cure", [{"observe": (*OBSERVED, "?retrieval.state")}, {"masking": True}])
def test_the_named_feature_or_masking_removes_the_aliasing(cure):
    assert train(**cure).summary.audit.aliased == 0


def test_a_slot_can_be_the_separating_feature():
    model = """(define-model two-steps (chunk-type task state side) (define-chunks go done l r)
      (goal-focus (isa task state go side l))
      (p left =goal> state go side l ==> =goal> side r)
      (p right =goal> state go side r ==> =goal> state done))"""
    project = EXAMPLE.changed(model=model, withheld=["left: goal.side"], observe=["goal.state"])
    project = project.changed(task="2-stim", screens=[])
    assert [finding.feature for finding in of_kind(train(project), "aliased")] == ["goal.side"]


def test_noise_alone_is_neither_aliasing_nor_an_exploit():
    run = train(agent="planner", ans=0.3, rt=-3.0)
    assert not of_kind(run, "aliased") and not of_kind(run, "reward")


@pytest.mark.parametrize("task", ["1-stim", "2-stim", "4-stim"])
def test_the_example_as_shipped_draws_no_reward_warning(task):
    audit = train(task=task).summary.audit
    assert not audit.reward_warning and audit.complete


def test_any_key_is_reported_before_the_agent_has_learned_anything():
    (finding,) = of_kind(train(advance="any-key", episodes=1), "reward")
    assert "wrong behaviour pays better than the reference" in finding.message
    assert "correct key" in finding.message


def test_an_exploit_within_the_agents_reach_is_shown():
    withheld = ["goal.state", "no-lexeme-found: ?retrieval.buffer"]
    (finding,) = of_kind(train(advance="any-key", withheld=withheld, episodes=1), "reward")
    assert finding.message.startswith("The reward pays better for wrong behaviour")
    assert finding.rule == "no-lexeme-found"


def test_charging_for_wrong_responses_ends_the_warning():
    assert not train(advance="any-key", wrong=-2.0).summary.audit.reward_warning


def test_doing_nothing_is_an_exploit_when_rules_cost_too_much():
    (finding,) = of_kind(train(rule_penalty=5.0), "reward")
    assert "no rule at all" in finding.message


def test_a_perfect_policy_has_no_spurious_choice_on_its_path():
    audit = train(agent="planner", task="4-stim", episodes=60).summary.audit
    assert audit.spurious_on_path == 0 and audit.complete


def test_a_spurious_choice_leads_to_its_state_and_rule():
    run = train()
    on_path, off_path = of_kind(run, "spurious-on-path"), of_kind(run, "spurious")
    assert run.summary.audit.spurious_on_path == len(on_path) > 0
    assert run.summary.audit.spurious == len(on_path) + len(off_path)
    in_vain = [finding for finding in on_path + off_path if "cannot match" in finding.message]
    assert in_vain
    for finding in in_vain:
        assert run.table.actions[run.table.values[finding.row].argmax()] == finding.rule


def test_a_network_is_audited_only_in_the_states_that_it_met():
    pytest.importorskip("torch")
    training = Training(EXAMPLE.changed(task="2-stim", agent="dqn", episodes=5))
    met = set()
    while not training.done:
        training.step()
        if training.snapshot().choice:
            met.add(training.env.interface.words(training.env.observation))
    run = training.audit(training.result())
    assert run.summary.audit.states == len(met) < len(run.table.states)
    assert {run.table.states[finding.row] for finding in run.findings} <= met


def test_the_audit_is_repeatable_and_leaves_training_alone():
    project = EXAMPLE.changed(task="2-stim", episodes=40)
    training = Training(project)
    while training.episode < 20:
        training.step()
    stopped = training.result()
    assert stopped.summary.audit is None
    assert training.audit(stopped).findings == workbench.audit_run(stopped).findings != ()
    watched, plain = workbench.finish(training, store=False), train(project, episodes=40)
    assert np.array_equal(watched.table.values, plain.table.values)
    assert watched.findings == plain.findings


def test_an_abandoned_audit_gives_the_run_back():
    training = Training(EXAMPLE.changed(task="4-stim"))
    training.step()
    run, answers = training.result(), iter([True, True, True, False])
    assert training.audit(run, Progress(lambda p: next(answers) or p.cancel())) is run


def test_a_stopped_run_is_audited_and_the_audit_is_stored():
    run = workbench.finish(Training(EXAMPLE), Progress(lambda p: p.done >= 3 and p.cancel()))
    assert run.summary.status == "stopped" and run.summary.audit
    stored = workbench.load_run(run.path)
    assert (stored.summary, stored.findings) == (run.summary, run.findings)
    assert {"states", "spurious", "spurious_on_path", "aliased"} <= set(stored.as_json()["audit"])


def test_it_says_what_it_could_not_cover():
    screens = [{"text": "dog", "key": "j"}] * 400 + [{"text": "FINISHED"}]
    run = train(screens=screens, step_cap=10_000, episodes=1)
    assert not run.summary.audit.complete
    assert run.findings[-1].kind == "incomplete"


def test_held_out_accuracy_comes_with_the_audit():
    assert workbench.train("word-lists", store=False, episodes=40).summary.held_out_accuracy == 1
    assert train().summary.held_out_accuracy is None


def example(name, **changes):
    return workbench.train(name, store=False, **{"agent": "planner", "episodes": 20} | changes)


def advice(run):
    return " ".join(finding.message for finding in run.findings).lower()


@pytest.mark.parametrize("name", ["paired-recall", "sternberg", "visual-search"])
def test_an_ordinary_model_gets_a_whole_audit_and_no_reward_warning(name):
    run = example(name)
    audit = run.summary.audit
    assert audit.complete and not audit.reward_warning
    assert 0 < audit.unjudged < audit.states
    assert f"{audit.unjudged} were not judged" in describe(run)


def test_a_long_task_gets_a_whole_audit():
    screens = [{"text": "dog", "key": "j"}] * 80 + [{"text": "FINISHED"}]
    assert train(screens=screens, agent="planner", step_cap=None).summary.audit.complete


def test_a_slip_that_spoils_the_running_total_is_found():
    run = example("add", episodes=2)
    slips = {f.rule for f in of_kind(run, "aliased") if f.message.startswith("After a slip")}
    assert slips & {"raise-total", "raise-steps"}


def test_a_feature_that_shows_the_slip_is_named():
    model = """(define-model errand (chunk-type job step has) (define-chunks go away home bread)
      (goal-focus (step go))
      (p buy =goal> step go ==> =goal> step away has bread)
      (p stroll =goal> step nowhere ==> =goal> step away)
      (p return =goal> step away ==> =goal> step home))"""
    goal = "goal.step = home and goal.has = bread"
    changes = {"withheld": ["stroll: goal.step"], "observe": ["goal.step"], "screens": []}
    project = EXAMPLE.changed(model=model, goal_condition=goal, task="2-stim").changed(changes)
    runs = (train(project, episodes=1, seed=seed, step_cap=8) for seed in range(8))
    found = {(f.rule, f.feature) for run in runs for f in of_kind(run, "aliased")}
    assert found == {("stroll", "goal.has filled")}


def test_aliasing_is_blamed_and_not_the_length_of_the_run():
    run = example("stroop-speech", episodes=300, trust=True)
    assert run.summary.learned_at is None and run.summary.audit.spurious
    assert "train q-lambda" in advice(run) and "for longer" not in advice(run)


def test_a_short_run_is_told_to_train_for_longer():
    assert "train for longer" in advice(example("add", agent="q", episodes=3))


def test_a_solved_run_is_not_told_to_train_for_longer():
    run = example("count", episodes=40)
    assert run.summary.learned_at and run.summary.audit.spurious
    assert "for longer" not in advice(run)


def test_a_tight_step_cap_is_blamed():
    run = example("add", step_cap=10)
    (finding,) = of_kind(run, "step-cap")
    assert "learning.step_cap" in finding.message and "for longer" not in advice(run)


def test_a_reward_that_already_pays_for_answers_is_told_to_cost_less():
    run = example("add", rule_penalty=3.0)
    (finding,) = of_kind(run, "reward")
    assert "rewards.rule_penalty" in finding.message and "for longer" not in advice(run)
