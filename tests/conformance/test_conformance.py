"""Our traces and final values against those that ACT-R 7.28 gives for the same models."""

import json
import re
from pathlib import Path

import pytest

from tests.conformance.steps import Steps
from workbench.engine import Simulation, compile_model
from workbench.language.values import NUMBERS, show
from workbench.tasks.presenter import Presenter
from workbench.tasks.table import read_screens

CASES = Path(__file__).parent / "cases"


def named(pattern):
    return sorted(path.name.split(".")[0] for path in CASES.glob(pattern))


class Case:
    def __init__(self, name, detail=None):
        text = (CASES / f"{name}.lisp").read_text(encoding="utf-8")
        self.program = compile_model(text)
        self.simulation = simulation = Simulation(self.program)
        self.seconds = float(re.match(r";; run (\S+)", text)[1])
        self.lines, self.retrievals, self.keys = [], [], []
        self.presenter = None
        if (task := CASES / f"{name}.task.json").exists():
            self.presenter = Presenter(read_screens(task), simulation)
        else:
            simulation.motor.on_key = lambda key: self.keys.append((simulation.clock.now, key))
        path = CASES / f"{name}.steps.json"
        self.steps = Steps(path, simulation) if path.exists() else None
        if detail:
            simulation.watch(self.lines.append, detail)
        simulation.declarative.watcher = self.retrievals.append

    def run(self):
        self.lines.clear()
        if self.presenter:
            self.presenter.start()
            self.keys = self.presenter.presses
        if self.steps:
            self.steps.start()
        self.simulation.run(self.seconds)
        return "".join(f"{line}\n" for line in self.lines)


@pytest.mark.parametrize(
    "trace", sorted(CASES.rglob("*.trace")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_trace_is_exact_before_and_after_a_reset(trace):
    case = Case(trace.stem, "medium" if trace.parent == CASES else trace.parent.name)
    expected = trace.read_text(encoding="utf-8")
    assert case.run() == expected
    case.simulation.reset()
    assert case.run() == expected


@pytest.mark.parametrize("name", named("*.lisp"))
def test_no_false_alarm(name):
    assert Case(name).program.diagnostics == ()


def close(expected):
    return pytest.approx(expected, abs=1e-4)


def printed(slots):
    return {slot: close(v) if type(v) in NUMBERS else show(v) for slot, v in slots.items()}


@pytest.mark.parametrize("name", named("*.values.json"))
def test_untraced_run_ends_with_the_same_values(name):
    expected = json.loads((CASES / f"{name}.values.json").read_text(encoding="utf-8"))
    case = Case(name)
    case.run()
    simulation = case.simulation
    assert simulation.time == close(expected["time"])
    assert [[time / 1000, key] for time, key in case.keys] == expected["keys"]
    assert {b: printed(chunk) for b, chunk in simulation.contents().items()} == expected["buffers"]

    rules = {rule.name: rule for rule in simulation.procedural.rules}
    assert list(rules) == list(expected["productions"])
    for rule, values in expected["productions"].items():
        assert (rules[rule].utility, rules[rule].delay_ms / 1000) == close(
            (values["u"], values["at"])
        )

    memory = {chunk.name: chunk for chunk in simulation.memory.chunks}
    assert memory.keys() == expected["memory"].keys()
    last = {terms.chunk: terms.activation for r in case.retrievals for terms in r.candidates}
    for chunk_name, values in expected["memory"].items():
        chunk = memory[chunk_name]
        assert printed(chunk.slots) == values["slots"]
        assert (chunk.count, chunk.created / 1000) == close(
            (values["references"], values["created"])
        )
        if "reference_times" in values:
            assert [t / 1000 for t in reversed(chunk.references)] == close(
                values["reference_times"]
            )
        if "activation" in values:
            terms = simulation.declarative.activation.at_rest(chunk)
            assert terms.base_level == close(values["base_level"])
            assert terms.activation == close(values["activation"])
            assert last.get(chunk_name) == close(values.get("last_retrieval_activation"))
