"""The dual-policy agent: its equations, what it learns, and whom it asks."""

from statistics import fmean

import numpy as np
import pytest

import workbench
from workbench import Training, WorkbenchError, open_project
from workbench.learning.agents.dual_policy.episodes import STEP, EpisodeStep
from workbench.learning.agents.dual_policy.histories import Histories
from workbench.learning.agents.dual_policy.policy import Tables
from workbench.learning.evaluation import is_perfect, play
from workbench.training.runs.file import save_run

SEEDS = range(201, 206)
SHUTTLE = open_project("shuttle")
WORDS = open_project("lexical-decision").changed(agent="dual-policy", task="2-stim", episodes=15)

# Link 2 is the start, whose first row is mu.
THETA = Tables(
    np.array([[[0.8, 0.2], [0.3, 0.7]]]),
    np.array([[[[0.1, 0.9], [0.5, 0.5]], [[0.7, 0.3], [0.2, 0.8]], [[0.6, 0.4], [0.5, 0.5]]]]),
)


def episode(*actions):
    steps = zip((2, *actions), actions, strict=False)
    return np.array([EpisodeStep(link, action, 0, 0, False, 0.5) for link, action in steps], STEP)


def runs(project, **changes):
    return [workbench.train(project, store=False, seed=seed, **changes) for seed in SEEDS]


def mean_value(trained):
    return fmean(run.summary.greedy.total_reward for run in trained)


def test_the_passes_on_a_worked_example():
    histories = Histories([episode(0, 1, 1)])
    forward = histories.forward(THETA)
    assert forward.n[1:, 0] == pytest.approx([0.6, 0.61, 0.585246], abs=1e-6)
    t = np.arange(3)
    terms = histories.gather(0.9**t * t / 0.5 ** (t + 1)) * np.exp(forward.log_L)
    assert terms.sum() == pytest.approx(4.093632, abs=1e-6)
    sigma = terms / terms.sum()
    assert sigma[1:, 0] == pytest.approx([0, 0.321866, 0.678134], abs=1e-6)
    counts = histories.counts(THETA, forward, sigma)
    assert counts.pi.ravel() == pytest.approx([0.859434, 0.096117, 0.140566, 1.582018], abs=1e-6)
    expected = [
        [0.019080, 0.840355, 0.023850, 0.116716],
        [0.009574, 0.014360, 0.043613, 0.610587],
        [0.859434, 0.140566, 0, 0],
    ]
    assert counts.W.reshape(3, 4) == pytest.approx(np.array(expected), abs=1e-6)


def test_merging_episodes_changes_no_count():
    def counts(*episodes):
        histories = Histories(episodes)
        weights = histories.gather(np.ones(sum(map(len, episodes))))
        return histories.counts(THETA, histories.forward(THETA), weights)

    episodes = episode(0, 1, 1), episode(1), episode(0, 1, 0, 0), episode(0, 1, 1)
    apart = [counts(one) for one in episodes]
    assert counts(*episodes).pi == pytest.approx(sum(one.pi for one in apart))
    assert pytest.approx(sum(one.W for one in apart)) == counts(*episodes).W


@pytest.mark.parametrize("changes", [{}, {"penalties": False}, {"update": "online"}])
def test_it_learns_to_dock_and_stops_asking(changes):
    trained = runs(SHUTTLE, episodes=60, **changes)
    assert mean_value(trained) > 7
    rates = np.mean([run.curves["exploration"] for run in trained], axis=0)
    assert rates[:3].mean() > 0.7 and rates[-10:].mean() < 0.3


def test_dearer_queries_are_fewer_and_come_off_the_return():
    cheap, dear = (runs(SHUTTLE, episodes=30, cost=cost) for cost in (1, 3))
    assert sum(run.summary.queries for run in dear) < sum(run.summary.queries for run in cheap)
    always = workbench.train(SHUTTLE, store=False, episodes=5, fixed_rate=1, cost=2)
    steps = always.curves["steps"]
    assert always.summary.queries == steps.sum()
    assert always.curves["return"] == pytest.approx(
        10 * 0.95 ** (steps - 1) - 40 * (1 - 0.95**steps)
    )


def test_it_learns_by_random_exploration_without_a_query():
    trained = runs(SHUTTLE, episodes=120, oracle="none", starts=1)
    assert mean_value(trained) > 2
    assert not any(run.summary.queries for run in trained)


@pytest.mark.parametrize("masking", [False, True])
def test_its_memory_makes_it_perfect_where_states_look_alike(masking):
    summaries = [run.summary for run in runs(WORDS, masking=masking)]
    assert sum(is_perfect(summary.greedy, summary.reference) for summary in summaries) >= 4


def test_it_learns_a_task_that_has_only_costs():
    costs = SHUTTLE.task.pomdp + "R: * : * : * : * -1"
    optimum = Training(SHUTTLE.changed(pomdp=costs)).reference.total_reward
    assert mean_value(runs(SHUTTLE, pomdp=costs, episodes=20)) > optimum - 1


def test_following_the_oracle_is_running_the_reference_model():
    env = WORDS.environment()
    assert play(env, env.advice, 1) == Training(WORDS).reference


def test_the_oracle_answers_for_the_state_that_the_agent_has_got_into():
    env = WORDS.environment()
    env.reset(seed=1)
    index = env.interface.actions.index
    while env.advice() != index("retrieving"):
        env.step(index("wait"))
    env.step(index("retrieving"))
    assert (env.actr_choice(), env.advice()) == (index("retrieving"), index("wait"))
    env.step(index("retrieving"))  # Out of turn: it starts the retrieval again.
    while not any(env.step(env.advice())[2:4]):
        pass
    assert env.outcome().rules[:3] == ("retrieving", "retrieving", "lexeme-retrieved")
    assert env.outcome().accuracy == 1


@pytest.mark.parametrize(
    "project",
    [
        SHUTTLE.changed(episodes=30),
        SHUTTLE.changed(episodes=30, update="online", oracle="none"),
        SHUTTLE.changed(episodes=30, agent="q"),
        WORDS,
    ],
    ids=["replay", "online", "q", "rules"],
)
def test_a_stored_run_resumes_bit_for_bit(project, tmp_path):
    whole, broken = workbench.train(project, store=False), Training(project)
    while broken.episode < 11:
        broken.step()
        broken.snapshot(), broken.controller()
    stored = workbench.load_run(save_run(broken.result(), tmp_path / "half.actrrun").path)
    assert stored.controller == broken.controller()
    resumed = workbench.finish(Training.resume(stored), store=False)
    for part in ("curves", "evaluations", "agent_state"):
        np.testing.assert_equal(getattr(resumed, part), getattr(whole, part))


def test_the_controller_is_in_the_tasks_own_words():
    training = Training(SHUTTLE)
    assert training.controller().regions == ()
    while training.episode < 30:
        training.step()
    training.step()
    controller = training.controller()
    numbers = {region.number for region in controller.regions}
    assert sum(region.belief for region in controller.regions) == pytest.approx(1, abs=0.05)
    assert all(sum(region.actions) == pytest.approx(1) for region in controller.regions)
    assert all({edge.source, edge.target} <= numbers for edge in controller.edges)
    assert ("forward", "nothing") in {(edge.action, edge.observation) for edge in controller.edges}
    assert Training(SHUTTLE.changed(agent="q")).controller() is None


def test_the_user_is_asked_less_and_less():
    totals = np.zeros(15)
    for seed in SEEDS:
        training = Training(WORDS.changed(task="1-stim", episodes=15, oracle="user", seed=seed))

        def answer(snapshot, actions, env=training.env):
            assert any(buffer.name == "goal" for buffer in snapshot.buffers)
            return actions.index(env.interface.actions[env.advice()])

        training.ask = answer
        totals += workbench.finish(training, store=False).curves["queries"] / len(SEEDS)
    assert totals[0] > 9 and totals[-5:].mean() < 1 and totals.sum() < 45


def test_an_answer_is_an_index_among_the_actions_offered():
    training = Training(WORDS.changed(oracle="user", masking=True, fixed_rate=1, episodes=1))
    offers = []
    training.ask = lambda _, actions: offers.append(actions) or len(actions) - 1
    workbench.finish(training, store=False)
    assert offers and all(1 < len(actions) < 5 and actions[-1] == "wait" for actions in offers)
    assert training.env.outcome().rules == ()


def test_declining_ends_the_episodes_questions_and_stopping_asks_none():
    training, asked = Training(SHUTTLE.changed(oracle="user", fixed_rate=1)), []
    training.ask = lambda *_: asked.append(training.episode)
    while training.episode < 3:
        training.step()
    assert asked == [0, 1, 2]
    training.ask = lambda *_: asked.append("again") or 1
    training.step()
    assert training.result().summary.queries == asked.count("again") == 1


def test_with_nobody_to_ask_it_says_so():
    with pytest.raises(WorkbenchError, match="nobody"):
        workbench.train(SHUTTLE, store=False, oracle="user")
