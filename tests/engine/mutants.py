"""Prints what becomes of mutated conformance models: `python mutants.py FIRST_SEED COUNT`."""

import re
import sys
from hashlib import sha256
from pathlib import Path
from random import Random

from workbench.engine import Simulation, compile_model
from workbench.errors import WorkbenchError
from workbench.tasks.presenter import Presenter
from workbench.tasks.table import read_screens

CASES = sorted((Path(__file__).parents[1] / "conformance" / "cases").glob("*.lisp"))
WORD = re.compile(r'"[^"]*"|[^\s()";]+')
ODD_VALUES = 'nil t 0 1 -1 7 2.5 -0.5 1/3 1000000 123456789012345678901234567890 "a" ""'.split()


def mutant(seed):
    """A model that still passes the checks, with a few words replaced, and its task."""
    random = Random(seed)
    path = random.choice(CASES)
    text = re.sub(";.*", "", path.read_text(encoding="utf-8"))
    program = compile_model(text)
    for _ in range(8):
        words = list(WORD.finditer(text))
        old = random.choice(words)
        new = random.choice(ODD_VALUES) if random.random() < 0.7 else random.choice(words)[0]
        changed = text[: old.start()] + new + text[old.end() :]
        try:
            program, text = compile_model(changed), changed
        except WorkbenchError:
            continue
    return program, path.with_suffix(".task.json")


def outcome(seed):
    program, task = mutant(seed)
    lines = []
    try:
        simulation = Simulation(program, seed)
        simulation.declarative.watcher = lambda r: lines.append((r.latency_ms, r.candidates))
        for trace in (lines.append, None):
            simulation.reset()
            simulation.watch(trace, "high")
            if task.exists():
                Presenter(read_screens(task), simulation).start()
            simulation.run(5)
            lines += [simulation.why_not(rule.name) for rule in simulation.procedural.rules]
            lines.append((simulation.time, simulation.contents()))
    except WorkbenchError as error:
        lines.append(str(error))
    return sha256(repr(lines).encode()).hexdigest()[:12]


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        print(seed, outcome(seed))
