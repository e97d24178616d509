"""However a generated model is run or watched, it ends in the same state."""

from random import Random

import pytest

from tests.engine.generated_models import SECONDS, generated_project
from workbench.engine import Simulation
from workbench.engine.clock import ms
from workbench.engine.simulation import DECISION
from workbench.tasks.presenter import Presenter

SEEDS = 60


def started(project, simulation):
    simulation.reset()
    if project.settings.tasks:
        Presenter(project.task, simulation).start()
    return simulation


def state(simulation):
    return (
        simulation.time,
        simulation.contents(),
        [(c.name, c.slots, c.count, list(c.references)) for c in simulation.memory.chunks],
        [rule.utility for rule in simulation.procedural.rules],
        simulation.core.random.state,
    )


def traced(simulation, _):
    simulation.watch(str, "high")
    simulation.declarative.watcher = str
    simulation.run(SECONDS)


def after_a_reset(simulation, project):
    simulation.run(SECONDS / 2)
    started(project, simulation).run(SECONDS)


def paused(simulation, _, at_each_pause=lambda: None):
    while (reason := simulation.advance(ms(SECONDS), pause=True)) == DECISION:
        at_each_pause()
        if selection := simulation.procedural.resolve():
            simulation.procedural.select(selection)
    simulation.end_run(reason, ms(SECONDS))


def questioned(simulation, project):
    rules, random = simulation.procedural.rules, Random(0)
    paused(simulation, project, lambda: simulation.why_not(random.choice(rules).name))


def without_the_index(simulation, _):
    procedural = simulation.procedural
    while (reason := simulation.advance(ms(SECONDS), pause=True)) == DECISION:
        matches = [procedural.compiled(rule).match() for rule in procedural.rules]
        if selection := procedural.choose([match for match in matches if match]):
            procedural.select(selection)
    simulation.end_run(reason, ms(SECONDS))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_way_of_running_ends_alike(seed):
    project = generated_project(seed)
    plain = started(project, Simulation(project.program()))
    plain.run(SECONDS)
    for run in (traced, after_a_reset, paused, questioned, without_the_index):
        simulation = started(project, Simulation(project.program()))
        run(simulation, project)
        assert state(simulation) == state(plain), run.__name__


def test_a_seed_overrides_the_models_and_gives_fresh_noise_after_a_reset():
    first, twin = (Simulation(generated_project(0).program(), seed=5) for _ in range(2))
    draws = [simulation.core.random.uniform() for simulation in (first, twin)]
    first.reset()
    assert draws[0] == draws[1] != first.core.random.uniform()
