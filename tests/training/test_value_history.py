from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.training import value_history

PROJECT = workbench.open_project("lexical-decision").changed(task="2-stim")


@pytest.mark.parametrize("agent", ["q", "planner", "dqn"])
def test_each_sample_is_the_table_as_it_then_was(agent):
    training = workbench.Training(PROJECT.changed(agent=agent, episodes=12))
    tables = {}
    while not training.done:
        training.after_this_episode(lambda: tables.update({training.episode: training.values()}))
        training.step()
    table = workbench.load_run(workbench.finish(training).path).table
    assert table.recorded_rows() == list(range(len(table.states)))
    for row in table.recorded_rows():
        episodes, values = table.history_of(row)
        assert episodes.tolist() == list(range(episodes[0], 13))
        for episode, sample in zip(episodes, values, strict=True):
            then = tables[episode]
            at = then.history.rows[then.history.states.index(table.code_of(row))]
            assert sample == pytest.approx(then.values[at], abs=1e-6)


def test_a_long_run_is_sampled_evenly_and_seldom():
    history = workbench.train(PROJECT, episodes=3000, store=False).table.history
    assert len(history.episodes) < 150
    assert history.episodes[:3] == (1, 2, 3) and set(np.diff(history.episodes[-50:])) == {30}


def test_a_large_table_keeps_within_its_room_and_says_what_it_lacks(monkeypatch):
    for name, most in {"MOST_VALUES": 25, "_MOST_KEPT": 200, "_FREE_VALUES": 100}.items():
        monkeypatch.setattr(value_history, name, most)
    project = PROJECT.changed(episodes=150)
    table = workbench.train(project, store=False).table
    assert sum(sample.size for sample in table.history.samples) <= 200
    assert table.history.episodes[-1] > 100 and len(table.recorded_rows()) == 5
    with pytest.raises(workbench.WorkbenchError, match="no history"):
        table.history_of(min(set(range(6)) - set(table.recorded_rows())))
    training = workbench.Training(project)
    while training.episode < 70:
        training.step()
    resumed = workbench.finish(workbench.Training.resume(training.result()), store=False)
    np.testing.assert_equal(resumed.table, table)


def test_a_released_run_says_that_it_has_none():
    run = workbench.load_run(Path(__file__).parents[1] / "released" / "0.1" / "q.actrrun")
    with pytest.raises(workbench.WorkbenchError, match="earlier version"):
        workbench.history_figure(run.table, 0)
