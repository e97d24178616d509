"""No text, however damaged, large or hostile, does anything but run or give a message."""

import re
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from workbench.engine import Simulation, check_model, compile_model
from workbench.errors import WorkbenchError

CASES = Path(__file__).parents[1] / "conformance" / "cases"
MODELS = """command-forms dynamic-slots goal-style-buffer lisp-formats output-bind-eval overwrite
partial-rule-matching permanent-noise reference-histories request-overrides run-time-warnings
timing-noise negative-associations inherited-base-level utility-learning""".split()
TOKEN = re.compile(r'"[^"]*"|[()\']|[^\s()\']+')
STRANGERS = """( ) ' nil t 0 -1 1e30 1e-30 999999999999 1/3 "" "~a" () (1) =x =goal =goal>
+retrieval> - < ==> isa :x !eval! !bind! !output! !stop! | # é""".split()


def mutated(tokens, random):
    tokens = tokens[:]
    for _ in range(random.randint(1, 2)):
        at = random.choice([at for at, token in enumerate(tokens) if token not in "()"])
        other = random.choice(random.choice([tokens, STRANGERS]))
        tokens[at : at + 1] = random.choice([[], [other], [other], [other], [other, tokens[at]]])
    return " ".join(tokens)


@pytest.mark.parametrize("name", MODELS)
def test_a_damaged_model_gives_diagnostics_or_runs(name):
    text = re.sub(";.*", "", (CASES / f"{name}.lisp").read_text(encoding="utf-8"))
    tokens, random = TOKEN.findall(text), Random(name)
    for _ in range(80):
        damaged = mutated(tokens, random)
        program = check_model(damaged)
        assert all(d.line == 1 and 1 <= d.column <= len(damaged) for d in program.diagnostics)
        if not program.has_errors:
            with suppress(WorkbenchError):
                simulation = Simulation(program, seed=1)
                simulation.watch(str, "high")
                simulation.run(0.6)
                for rule in simulation.procedural.rules:
                    simulation.why_not(rule.name)


@pytest.mark.parametrize(
    "hostile", ["'); raise SystemExit('", '"""\nraise SystemExit\n"""', "{0.__class__} %s \\", "k0"]
)
def test_names_and_strings_stay_text(hostile):
    name = f"|{hostile}|"
    string = '"' + hostile.replace("\\", "\\\\").replace('"', '\\"') + '"'
    text = f"""(define-model {name} (chunk-type t1 {name} b)
      (add-dm ({name} {name} {string})) (goal-focus {name})
      (p {name} {string} =goal> {name} ={name} b nil
       ==> !bind! =|n{hostile}| nil !output! ("~a" ={name})
           =goal> b {name} @imaginal> {name} +retrieval> {name} ={name}))"""
    simulation, lines = Simulation(compile_model(text)), []
    simulation.watch(lambda line: lines.append(line.text), "high")
    simulation.run(1)
    assert {hostile, f"PRODUCTION-FIRED {hostile}", f"RETRIEVED-CHUNK {hostile}"} <= set(lines)
    assert simulation.contents()["GOAL"]["B"] == hostile


def test_a_rule_may_have_thousands_of_slots_and_bindings():
    n = 1200
    slots = " ".join(f"s{i}" for i in range(n))
    values = " ".join(f"s{i} {i}" for i in range(n))
    tests = " ".join(f"- s{i} =v{(i + 1) % n} s{i} =v{i}" for i in range(n))
    binds = " ".join(f"!bind! =b{i} (1+ =b{i + 1})" for i in range(n))
    text = f"""(define-model m (chunk-type t1 {slots}) (goal-focus ({values}))
      (p wide =goal> {tests} ==> {binds} !bind! =b{n} =v1 +goal> s0 =b0))"""
    simulation = Simulation(compile_model(text))
    simulation.run(1)
    assert simulation.contents()["GOAL"] == {"S0": n + 1}
