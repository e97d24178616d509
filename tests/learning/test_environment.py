import pytest
from gymnasium.utils.env_checker import check_env

import workbench
from workbench.errors import SettingError
from workbench.learning.evaluation import learned_at, play
from workbench.project.schema import ProjectSettings

RETRIEVE, WORD, NON_WORD, FINISH, WAIT = range(5)

COUNTER = """(define-model counter (chunk-type job n limit) (goal-focus (n 0 limit 3))
(p count =goal> n =n limit =l < n =l ==> !bind! =m (+ =n 1) =goal> n =m)
(p restart =goal> n 999 ==> =goal> n 0))"""


def lexical(**changes):
    return workbench.open_project("lexical-decision").changed(changes)


def counter(**changes):
    defaults = {"goal_condition": "goal.n = goal.limit", "withheld": ["restart: goal.n"]}
    return workbench.Project(ProjectSettings(model=COUNTER)).changed(defaults | changes)


def reference(project):
    env = project.environment(reference=True)
    return play(env, env.actr_choice, 0)


def steps(env, *actions):
    env.reset(seed=0)
    return [env.step(action) for action in actions]


@pytest.mark.parametrize("masking", [False, True])
@pytest.mark.parametrize("make", [lexical, counter])
@pytest.mark.filterwarnings("error")
def test_it_is_a_gymnasium_environment(make, masking):
    check_env(make(masking=masking).environment(), skip_render_check=True)


@pytest.mark.parametrize(
    ("task", "length", "rules", "seconds"),
    [("1-stim", 10, 3, 0.58), ("2-stim", 18, 5, 0.98), ("4-stim", 34, 9, 1.78)],
)
def test_the_reference_takes_actrs_steps(task, length, rules, seconds):
    outcome = reference(lexical(task=task))
    assert (outcome.steps, outcome.seconds, outcome.accuracy) == (length, seconds, 1)
    assert outcome.total_reward == pytest.approx(1 - 0.15 * rules - seconds)


def test_the_values_of_each_feature_are_known_beforehand():
    assert [d.words for d in lexical().environment().interface.dimensions] == [
        ["nil", "retrieving", "retrieval-done", "done"],
        ["nil", '"elephant"', '"dog"'],
        ["nil", '"elephant"', '"FINISHED"'],
        ["free", "busy"],
    ]


def test_each_reward_is_a_setting():
    project = lexical(task="2-stim", goal=5, rule_penalty=1, cost_per_second=10, right=0.25)
    assert reference(project).total_reward == pytest.approx(5 - 5 * 1 - 9.8 + 2 * 0.25)
    swapped = project.changed(
        wrong=-7, advance="any-key", model=project.model.replace('"f"', '"j"')
    )
    outcome = reference(swapped)
    assert outcome.accuracy == 0.5
    assert outcome.total_reward == pytest.approx(5 - 5 - 10 * outcome.seconds + 0.25 - 7)


def test_a_rule_that_does_not_match_costs_its_penalty_and_waits():
    env = lexical().environment()
    (tried,), (waited,) = steps(env, WORD), steps(env, WAIT)
    assert tried[0] == waited[0]
    assert (tried[1], waited[1]) == pytest.approx((-0.15 - 0.085, -0.085))


def test_only_the_withheld_test_is_gone():
    offered = {}
    for withheld in ([], ["goal.state"], ["finished: goal.state"], ["retrieving: goal.state"]):
        env = lexical(masking=True, withheld=withheld).environment()
        steps(env, WAIT, RETRIEVE)
        offered[" ".join(withheld)] = env.action_masks()[RETRIEVE]
    assert list(offered.values()) == [False, True, False, True]


def test_waiting_times_out_and_a_step_cap_truncates():
    env = lexical(timeout=1.5).environment()
    assert play(env, lambda _: WAIT, 0)[1:5] == (pytest.approx(-3), 0, 3, False)
    assert steps(lexical(step_cap=2).environment(), WAIT, WAIT)[-1][2:4] == (False, True)


def test_giving_up_with_nothing_pending_costs_the_time_out():
    assert steps(counter(cost_per_second=1).environment(), 2)[0][1:3] == (-2, True)


def test_derived_features():
    observe = [
        "retrieval.form filled",
        "retrieval.form = visual.value",
        'visual.value = "ELEPHANT"',
    ]
    env = lexical(observe=[*observe, "?retrieval.state"]).environment()
    seen = [env.interface.words(step[0]) for step in steps(env, WAIT, RETRIEVE, WAIT)]
    assert seen == [
        ("no", "no", "yes", "free"),
        ("no", "no", "yes", "busy"),
        ("yes",) * 3 + ("free",),
    ]


def test_any_model_can_be_learned_even_with_computed_values():
    run = workbench.train(
        counter(agent="q", alpha=0.5, episodes=200, observe=["goal.n"]), store=False
    )
    assert run.summary.greedy.rules == ("count",) * 3
    assert run.table.states == (("0",), ("1",), ("2",))


def test_too_many_computed_values_are_refused_rather_than_merged():
    project = counter(model=COUNTER.replace("limit 3", "limit 400"), observe=["goal.n"])
    with pytest.raises(SettingError, match="Observe a test of it"):
        reference(project)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"observe": ["gaol.state"]}, "Did you mean goal"),
        ({"observe": ["?manual.state = idle"]}, "free, busy"),
        ({"withheld": ["finishd: goal.state"]}, "Did you mean finished"),
        ({"withheld": ["goal.form"]}, "No such condition"),
        ({"goal_condition": "goal.state = dnoe"}, "Did you mean done"),
        ({"goal_condition": "", "screens": [{"text": "dog"}]}, "says when the task is done"),
    ],
)
def test_settings_that_do_not_fit_the_model(change, complaint):
    with pytest.raises(SettingError, match=complaint):
        lexical(**change).environment()


def test_q_learning_with_the_papers_settings_learns_one_stimulus():
    summary = workbench.train("lexical-decision", store=False).summary
    assert summary.learned_at < summary.episodes == 15_000
    assert summary.greedy == summary.reference


@pytest.mark.parametrize(
    ("solved", "expected"),
    [
        ("0" * 5 + "1" * 10, 6),
        ("1" * 9, None),
        ("1" * 10 + "0" * 5 + "1" * 12, 16),
        ("1" * 10 + "0" + "1" * 9, 1),
    ],
)
def test_learned_at(solved, expected):
    assert learned_at(range(1, len(solved) + 1), list(map(int, solved))) == expected


@pytest.mark.parametrize(("stored", "shown"), [("café", "cafe\u0301"), ("cafe\u0301", "CAFÉ")])
def test_an_accent_matches_however_it_was_typed(stored, shown):
    model = lexical().model.replace('"elephant"', f'"{stored}"')
    screens = [{"text": shown, "key": "j"}, {"text": "FINISHED"}]
    assert reference(lexical(model=model, screens=screens))[:3:2] == (10, 1)
