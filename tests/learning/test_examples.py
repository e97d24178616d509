"""The examples with human data, whose models make errors, also train."""

import pytest

import workbench


def trained(name, episodes, **changes):
    training = workbench.Training(
        workbench.open_project(name).changed(episodes=episodes, **changes)
    )
    while not training.done:
        training.advance(1)
    return training.result().summary


@pytest.mark.parametrize("name", ["probability-learning", "paired-associates", "word-frequency"])
def test_the_agent_comes_to_do_as_well_as_the_reference(name):
    summary = trained(name, 25)
    assert summary.learned_at
    assert summary.greedy.total_reward >= summary.reference.total_reward


def test_unless_errors_are_expected_a_task_of_chance_is_never_solved():
    assert trained("probability-learning", 25, fallible=False).learned_at is None
