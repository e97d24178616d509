"""The suite's models as Gymnasium environments."""

import pickle
import subprocess
import sys
from copy import deepcopy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import workbench
import workbench.envs
from workbench.project.examples import GROUPS, SUITE, example_description
from workbench.tasks.python.source import TEMPLATE


def example(name, **changes):
    return workbench.open_project(name).changed(changes)


PROJECTS = {
    "noisy memory": example("paired-recall"),
    "noisy choice": example("add").changed({":egs": 1.0, ":er": True}),
    "utility learning": example("probability-learning"),
    "kept memory": example("paired-recall", keep_memory=True),
    "goal stack": example("hanoi"),
    "python task": example("lexical-decision").with_task({"python": TEMPLATE}).trusting(),
    "pomdp": example("tiger"),
}


def pickled(env):
    return pickle.loads(pickle.dumps(env))


def played(env, steps):
    """Random and advised choices, through as many episodes as it takes."""
    seen = []
    for step in range(steps):
        advised = [env.advice(), getattr(env, "actr_choice", env.advice)()][step % 2]
        action = advised if step % 7 else env.action_space.sample(mask=env.action_masks())
        *result, info = env.step(action)
        seen.append((action, result, info, env.score()))
        if any(result[2:]):
            seen.append(env.reset())
    return seen


@pytest.mark.parametrize("name", SUITE)
@pytest.mark.filterwarnings("error")
def test_each_model_is_registered_and_passes_gymnasiums_checks(name):
    check_env(gymnasium.make(f"ACTR/{name}-v0"))


def test_every_example_is_in_one_group_and_has_a_description():
    names = [name for group in GROUPS.values() for name in group]
    assert sorted(names) == workbench.example_names()
    for name in names:
        assert example_description(name) == workbench.open_project(name).settings.description != ""


def test_the_id_imports_the_environments_and_the_package_alone_does_not():
    script = """import sys, workbench
assert "gymnasium" not in sys.modules
import gymnasium
print(gymnasium.make("workbench.envs:ACTR/count-v0").action_space)"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (said.stdout, said.stderr) == ("Discrete(6)\n", "")


def test_keywords_choose_the_task_the_level_and_settings():
    env = gymnasium.make("ACTR/lexical-decision-v0", task="4-stim", level="C", step_cap=7)
    assert env.problem.withheld == () and env.step_cap == 7
    assert env.presenter.task.screens == example("lexical-decision", task="4-stim").task.screens
    assert gymnasium.make("ACTR/hanoi-v0").problem.withheld == ("goal.state",)


@pytest.mark.parametrize("copy", [deepcopy, pickled])
@pytest.mark.parametrize("steps", [0, 3, 150])
@pytest.mark.parametrize("kind", PROJECTS)
def test_a_copy_has_the_same_future(kind, steps, copy):
    env = PROJECTS[kind].environment()
    env.reset(seed=3)
    env.action_space.seed(3)
    played(env, steps)
    twin = copy(copy(env))
    np.testing.assert_equal(played(twin, 120), played(env, 120))


@pytest.mark.parametrize("kind", ["noisy memory", "pomdp"])
def test_so_has_a_copy_of_one_that_was_never_seeded(kind):
    env = PROJECTS[kind].environment()
    env.action_space.seed(0)
    twin = pickled(env)
    np.testing.assert_equal(twin.reset(), env.reset())
    np.testing.assert_equal(played(twin, 60), played(env, 60))
    np.testing.assert_equal(played(deepcopy(env), 60), played(env, 60))


def test_masks_pass_through_wrappers_that_can_be_copied_too():
    env = gymnasium.make("ACTR/add-v0", max_episode_steps=500)
    _, info = env.reset(seed=0)
    env = pickled(env)
    assert env.unwrapped.spec.id == "ACTR/add-v0"
    for _ in range(5):
        assert info["action_mask"].tolist() == env.get_wrapper_attr("action_masks")().tolist()
        action = env.action_space.sample(mask=info["action_mask"])
        assert action in (*env.unwrapped.matching(), env.unwrapped.wait)
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            _, info = env.reset()


def test_vector_environments_agree_in_one_process_and_in_several():
    def rewards(mode, **options):
        envs = gymnasium.make_vec("workbench.envs:ACTR/one-back-v0", 2, mode, options)
        _, info = envs.reset(seed=1)
        earned = []
        for _ in range(150):
            _, reward, *_, info = envs.step(info["action_mask"].argmax(axis=1))
            earned.append(reward.tolist())
        envs.close()
        return earned

    assert rewards("sync") == rewards("async", context="spawn")


def test_at_level_c_a_rule_that_fails_ends_only_its_episode():
    env = gymnasium.make("ACTR/column-addition-v0", level="C")
    env.reset(seed=1)
    env.action_space.seed(1)
    for _ in range(20_000):
        if any(env.step(env.action_space.sample(mask=env.action_masks()))[2:4]):
            if "cannot be computed" in env.fault:
                break
            env.reset()
    assert "cannot be computed" in deepcopy(env).outcome().fault
