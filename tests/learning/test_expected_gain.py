import json
import re

import pytest

import workbench
from workbench.learning.goal_view import goal_view
from workbench.project.plain_run import PlainRun
from workbench.reports.wording import describe
from workbench.training.runs.file import save_run

SEEDS = range(1, 5)
DISKS = {"3-disks": 3, "4-disks": 4}


def hanoi(**changes):
    return workbench.open_project("hanoi").changed(changes)


def trained(project_or_training, episodes=None):
    training = project_or_training
    if isinstance(training, workbench.Project):
        training = workbench.Training(training)
    while not training.done and training.episode != episodes:
        training.step()
    return training


def trace_of(project, seed):
    lines = []
    run = PlainRun(project, seed=seed, trace=lines.append)
    while not run.done:
        run.advance(1)
    return "\n".join(line.text for line in lines)


def moves_on_the_board(project, seed, choose):
    """Play an episode, and read each move off the board and not from what the model says."""
    env, moves, before, over = project.environment(), [], None, False
    env.reset(seed=seed)
    while not over:
        over = any(env.step(choose(env))[2:4])
        board = env.simulation.contents().get("IMAGINAL")
        changed = [disk for disk in before or () if board[disk] != before[disk]]
        assert len(changed) <= 1
        moves += [(int(disk[-1]), before[disk], board[disk]) for disk in changed]
        before = board
    return moves, env.outcome()


def solves(moves, disks):
    """Replay moves on three real pegs, failing at any that is illegal."""
    tower = list(range(disks, 0, -1))
    pegs = {"A": tower[:], "B": [], "C": []}
    for disk, source, target in moves:
        assert pegs[source].pop() == disk
        assert all(disk < under for under in pegs[target])
        pegs[target].append(disk)
    return pegs["C"] == tower


@pytest.mark.parametrize(("task", "disks"), DISKS.items())
def test_both_strategies_solve_hanoi_by_legal_moves(task, disks):
    lengths = set()
    for seed in range(1, 9):
        said = re.findall(r"MOVE DISK (\d) FROM (.) TO (.)", trace_of(hanoi(task=task), seed))
        assert solves([(int(disk), source, target) for disk, source, target in said], disks)
        lengths.add(len(said))
    assert lengths == {2**disks - 1, 3**disks - 1}


@pytest.mark.parametrize("withheld", [[], ["goal.waiting"]])
def test_accuracy_means_a_legal_solution_whoever_chooses(withheld):
    def mostly_fire(env):
        *rules, wait = env.interface.offered(env.observation)
        return env.np_random.choice(rules) if rules and env.np_random.random() < 0.97 else wait

    accuracies = set()
    for seed in range(20):
        moves, outcome = moves_on_the_board(hanoi(agent="q", withheld=withheld), seed, mostly_fire)
        assert outcome.accuracy == solves(moves, 3)
        accuracies.add(outcome.accuracy)
    assert accuracies == {0, 1}


@pytest.mark.parametrize("seed", SEEDS)
def test_it_comes_to_prefer_the_cheaper_strategy(seed):
    training = trained(hanoi(seed=seed))
    assert training.greedy.rules[1] == "choose-direct"
    assert training.greedy.accuracy == 1
    direct = [steps == training.greedy.steps for steps in training.curves["steps"]]
    assert sum(direct[-100:]) >= 80
    rules = {rule.name: rule for rule in training.result().goals.rules}
    assert rules["choose-direct"].gain > rules["choose-stepwise"].gain


def test_a_lower_goal_value_gives_up_at_a_shallower_level():
    def level_given_up(value, seed):
        trace = trace_of(hanoi(task="4-disks", **{":g": value}), seed)
        assert "SOLVED" not in trace
        return int(re.search(r"POP-GOAL LEVEL (\d) FAILURE", trace)[1])

    for seed in SEEDS:
        assert level_given_up(4, seed) >= 4 > level_given_up(2, seed)
        assert not any(trained(hanoi(seed=seed, episodes=10, **{":g": 3})).curves["accuracy"])


@pytest.mark.parametrize(("step_cap", "reached"), [(1000, True), (12, False)])
def test_the_end_of_an_episode_pops_every_goal(step_cap, reached):
    view = goal_view(trained(hanoi(episodes=1, step_cap=step_cap)).env.simulation)
    last = [credit for credit in view.credits if "end of the episode" in credit.cause]
    assert {credit.success for credit in last} == {reached}
    assert {"set-up-three", "recall-route"} <= {credit.rule for credit in last}
    assert view.levels == ()
    for rule in view.rules:  # Every firing has had both of its credits.
        prior = 49 * rule.name.startswith("choose")
        own = rule.successes + rule.failures - prior
        assert own == rule.eventual_successes + rule.eventual_failures


def test_evaluation_discounts_goals_by_what_was_learned():
    training = trained(hanoi(episodes=30))
    poor = hanoi(**{":g": 3.5}).environment(like=training.env.interface)
    state, _ = poor.reset(seed=1)
    policy, over = training.agent.policy(poor), False
    while not over:
        state, _, over, _, _ = poor.step(policy(state))
    assert poor.outcome().reached_goal  # With the prior b of 1 s a level, it would give up.


@pytest.mark.parametrize("agent", ["expected-gain", "utility", "q"])
def test_a_stored_run_keeps_its_credits_and_resumes_exactly(agent, tmp_path):
    project = hanoi(agent=agent, episodes=5)
    stopped = save_run(trained(project, 4).result(), tmp_path / "run")
    loaded = workbench.load_run(stopped.path)
    assert loaded.goals == stopped.goals
    resumed, unbroken = trained(workbench.Training.resume(loaded)), trained(project)
    assert resumed.result().goals == unbroken.result().goals
    assert resumed.curves == unbroken.curves


def test_the_terminal_shows_the_estimates():
    run = trained(hanoi(episodes=2)).result()
    assert re.search(r"q +a +r +b +gain\n.*set-up-three +1\.000 +0\.050", describe(run))
    assert json.loads(json.dumps(run.as_json()))["goals"]["rules"][0]["a"] == pytest.approx(0.05)


def test_an_ordinary_model_needs_no_edit():
    project = workbench.open_project("lexical-decision").changed(task="2-stim", episodes=3)
    assert trained(project).result().goals is None
    run = trained(project.changed(agent="expected-gain", withheld=[])).result()
    assert run.summary.greedy[:6] == run.summary.reference[:6]
    assert {"retrieval failed", "retrieval succeeded"} <= {c.cause for c in run.goals.credits}
