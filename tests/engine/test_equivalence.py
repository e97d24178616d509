"""However a generated model is run or watched, it ends in the same state."""

from random import Random

import pytest

from workbench.engine import Simulation, compile_model
from workbench.engine.simulation import DECISION

SECONDS = 3
OPTIONS = [
    *":er t|:egs 0.5|:ul t|:ut -1|:ppm 1|:do-not-query imaginal|:imaginal-delay 0.05".split("|"),
    *":bll 0.5|:ol nil|:ol 2|:ans 0.3|:pas 0.2|:mp 1|:mas 2 :ga 1".split("|"),
    ":randomize-time t :vpft t :vidt t",
]
VALUES = "x y z 1 2".split()
QUERIES = ["state free", "- state busy", "buffer empty", "buffer failure", "buffer requested"]


def slots(random, values, share):
    return " ".join(f"{slot} {random.choice(values)}" for slot in "abc" if random.random() < share)


def rule(random, number):
    """The first three rules always move the goal on, so the model keeps running."""
    conditions, values = [f"=goal> step {number % 3}"], VALUES[:]
    actions = [f"{random.choice('==*+')}goal> step {(number + 1) % 3}"]
    for buffer in ("retrieval", "imaginal"):
        if number > 2 and random.random() < 0.5:
            conditions.append(f"={buffer}> a =in-{buffer} {slots(random, VALUES, 0.15)}")
            values += [f"=in-{buffer}", f"={buffer}"]
            actions += random.choice([[], [f"={buffer}> b {random.choice(values)}"]])
        elif number > 2 and random.random() < 0.5:
            conditions.append(f"?{buffer}> {random.choice(QUERIES)}")
        if random.random() < 0.4:
            actions.append(f"+{buffer}> {slots(random, values, 0.4)}")
    actions[0] += " " + slots(random, values, 0.5)
    extras = ["+temporal> isa time", "-imaginal>", "!output! (hello)", "!eval! (trigger-reward 2)"]
    actions += random.sample(extras, random.randrange(2))
    if random.random() < 0.05:
        conditions.append("!eval! (< (act-r-random 10) 8)")
    return f"(p r{number} {' '.join(conditions)} ==> {' '.join(actions)})"


def program(seed):
    random = Random(seed)
    facts = (f"(k{i} a {random.choice(VALUES)} {slots(random, VALUES, 0.7)})" for i in range(40))
    return compile_model(f"""(define-model generated
      (sgp :seed ({seed} 0) :esc t :lf 0.05 :rt -2 {" ".join(random.sample(OPTIONS, 5))})
      (chunk-type item a b c step) (define-chunks x y z)
      (add-dm {" ".join(list(facts)[: random.choice([5, 40])])})
      (set-similarities (x y -0.3)) (goal-focus (step 0))
      {" ".join(rule(random, number) for number in range(9))})""")


def state(simulation):
    return (
        simulation.time,
        simulation.contents(),
        [(c.name, c.slots, c.count, list(c.references)) for c in simulation.memory.chunks],
        [rule.utility for rule in simulation.procedural.rules],
        simulation.core.random.state,
    )


def traced(simulation):
    simulation.watch(str, "high")
    simulation.declarative.watcher = str
    simulation.run(SECONDS)


def after_a_reset(simulation):
    simulation.run(SECONDS / 2)
    simulation.reset()
    simulation.run(SECONDS)


def paused(simulation, at_each_pause=lambda: None):
    while (reason := simulation.advance(SECONDS * 1000, pause=True)) == DECISION:
        at_each_pause()
        if selection := simulation.procedural.resolve():
            simulation.procedural.select(selection)
    simulation.end_run(reason, SECONDS * 1000)


def questioned(simulation):
    rules, random = simulation.procedural.rules, Random(0)
    paused(simulation, lambda: simulation.why_not(random.choice(rules).name))


@pytest.mark.parametrize("seed", range(50))
def test_every_way_of_running_ends_alike(seed):
    model = program(seed)
    plain = Simulation(model)
    plain.run(SECONDS)
    for run in (traced, after_a_reset, paused, questioned):
        simulation = Simulation(model)
        run(simulation)
        assert state(simulation) == state(plain), run.__name__


def test_a_seed_overrides_the_models_and_gives_fresh_noise_after_a_reset():
    first, twin = Simulation(program(0), seed=5), Simulation(program(0), seed=5)
    draws = [simulation.core.random.uniform() for simulation in (first, twin)]
    first.reset()
    assert draws[0] == draws[1] != first.core.random.uniform()
