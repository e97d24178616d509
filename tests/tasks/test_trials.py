import pytest

import workbench
from workbench.errors import FileError, SettingError
from workbench.learning.evaluation import play
from workbench.project.file import parse_project, project_text
from workbench.project.plain_run import PlainRun
from workbench.training.evaluator import held_out_accuracy

TYPIST = """format = 1
model = '''
(define-model typist (chunk-type job state) (define-chunks typing done)
(goal-focus (state typing))
(attend-visual-coordinates 160 106)
(p type =goal> =visual> value =key - value "END" - value "+" ?manual> state free
   ==> +manual> cmd press-key key =key)
(p stop =goal> =visual> value "END" ==> =goal> state done))
'''
[learning]
observe = ["visual.value"]
[rewards]
goal_condition = "goal.state = done"
[tasks.typing]
"""
END = 'screens = [{ text = "END" }]\n'


def letters(text):
    return "[" + ", ".join(f'{{ text = "{c}", key = "{c}" }}' for c in text) + "]"


def typist(task):
    return parse_project(TYPIST + task, "typist.actrproj")


def pool():
    return typist(f"{END}draw = 3\ntrials = {letters('abcdef')}\nheld_out = {letters('xy')}")


def typed(env, seed=None, held_out=None):
    play(env, env.actr_choice, seed, held_out)
    return "".join(key for _, key in env.presenter.presses)


def changes_of_screen(project):
    run, seen = PlainRun(project), {}
    while not run.done:
        for text, *_ in run.snapshot().screen:
            seen.setdefault(text, run.snapshot().seconds)
        run.step()
    return seen


def test_trials_come_in_order_and_then_the_screens():
    env = typist(f"{END}trials = {letters('abc')}").environment()
    assert typed(env, 1) == "abc"
    assert env.outcome().accuracy == 1 and env.outcome().reached_goal


def test_each_episode_draws_afresh_and_never_a_held_out_trial():
    env = pool().environment()
    draws = [typed(env, 1), *(typed(env) for _ in range(40))]
    assert all(len(draw) == len(set(draw)) == 3 for draw in draws)
    assert set("".join(draws)) == set("abcdef")
    assert len(set(draws)) > 20


def test_draws_in_order_take_the_next_trials_and_start_again_after_the_last():
    project = typist(f"{END}draw = 2\nrepeat = 4\nin_order = true\ntrials = {letters('abcde')}")
    assert {typed(project.environment(), seed) for seed in range(3)} == {"abcdeabc"}


def test_the_agent_and_the_reference_meet_the_same_draw():
    env, reference = pool().environment(), pool().environment(reference=True)
    typed(env, 9)
    assert [typed(env, seed) for seed in range(5)] == [typed(reference, seed) for seed in range(5)]


def test_draws_go_on_where_they_were_saved():
    env, other = pool().environment(), pool().environment()
    typed(env, 1)
    other.set_state(env.get_state())
    assert [typed(env) for _ in range(3)] == [typed(other) for _ in range(3)]


def test_a_plain_run_draws_by_its_seed():
    def keys(seed):
        run = PlainRun(pool(), seed=seed)
        run.advance(10)
        return run.snapshot().keys

    assert keys(1) == keys(1) != keys(2)


def test_a_held_out_trial_is_tried_among_the_others():
    env = pool().environment()
    assert [typed(env, 1, number) for number in range(2)] == ["xy", "yx"]
    with pytest.raises(ValueError, match="no held-out trial 2"):
        typed(env, 1, 2)


class OwnRules:
    def __init__(self, project):
        self.interface = project.environment().interface

    def policy(self, env):
        return env.actr_choice


def test_held_out_accuracy_counts_only_the_held_out_answers():
    project = typist(
        'screens = [{ text = "a", key = "a" }, { text = "END" }]\n'
        'held_out = [{ text = "x", key = "x" }, { text = "y", key = "z" }, { text = "q" }]'
    )
    assert held_out_accuracy(project, OwnRules(project)) == 0.5
    assert held_out_accuracy(typist(END), OwnRules(project)) is None


def test_a_trial_shows_its_screens_then_its_words_then_its_text():
    cross = 'screens = [{ text = "+", timeout = 0.5 }]'
    project = typist(f'{END}trials = [{{ {cross}, words = "space b", text = "j", key = "j" }}]')
    seen = changes_of_screen(project)
    assert list(seen) == ["+", "space", "b", "j", "END"]
    assert seen["space"] == 0.5
    assert seen["b"] < 1  # The model has pressed space.
    assert seen["j"] == pytest.approx(seen["b"] + 2)  # Pressing b does not bring the next word.
    env = project.environment()
    assert play(env, env.actr_choice, 1).accuracy == 1  # Only the last key is scored.


def test_changed_trials_are_saved_and_read_back():
    project = pool().changed(draw=1, trials=[{"tree": "(A b)", "screens": [{"text": "+"}]}])
    assert parse_project(project_text(project), "saved") == project


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (f"draw = 3\ntrials = {letters('ab')}", r"draw: There are too few trials \(2\) to draw 3"),
        (f"trials = {letters('ab')}\nheld_out = {letters('B')}", "held_out: “b” is also among"),
        ('trials = [{ tree = "(S (NP a)" }]', r"trials.0.tree: .* never closed"),
        ('trials = [{ word = "a" }]', "Did you mean words"),
    ],
)
def test_a_bad_task_is_refused_with_its_place(task, message):
    with pytest.raises(FileError, match=message):
        typist(task)


def test_a_tree_cannot_be_scored_until_the_nodes_are_named():
    with pytest.raises(SettingError, match=r"learning\.node_label: The task scores trees"):
        workbench.Training(typist('trials = [{ tree = "(A b)" }]'))
