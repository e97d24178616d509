"""Seeded damage to model text, and random Lisp. For a long search, run this with SECONDS."""

import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from workbench.engine import Simulation, check_model
from workbench.errors import WorkbenchError
from workbench.exchange.lisp_export import exported
from workbench.language import reuse
from workbench.language.advice import ModelContext
from workbench.language.layout import model_choice
from workbench.language.lisp.evaluator import BUILT_IN
from workbench.project import Project
from workbench.project.schema import ProjectSettings

CASES = Path(__file__).parents[1] / "conformance" / "cases"
MODELS = """command-forms dynamic-slots goal-style-buffer lisp-formats output-bind-eval overwrite
partial-rule-matching permanent-noise reference-histories request-overrides run-time-warnings
timing-noise negative-associations inherited-base-level utility-learning lisp-definitions
lisp-hooks""".split()
TOKEN = re.compile(r'"[^"]*"|;.*\n|[()\']|[^\s()\']+')
STRANGERS = r"""( ) ' nil t 0 -1 1e30 1e-30 999999999999 1/3 "" "~a" () (1) =x =goal =goal> " || \
+retrieval> - < ==> isa :x !eval! !bind! !output! !stop! | # é ` , ,@ #' #+ #- #. #( #\a #| |# . p
(p p* defun defvar *x* &rest &key lambda define-model with-model progn add-dm-fct eval quote
:sim-hook +imaginal-action> ?imaginal-action> start-tracking (f) ((f)) (defun) (setf) ;
=slot""".split()
VALUES = r"""0 1 -1 2 0.5 1e38 1/3 nil t 'a "" "Ab" "~a" "~{~a~}" '(1 2) '((a . 1) (b)) '(1 . 2)
+k+ #\a 1d0 1d300 for in collect from to do x *g* #'car #'+ #'f #'if (lambda(x)x) :test :key =v
'string 'goal 'step ((x)) (x) (x[2) (expt[2[999)""".split()
FUNCTIONS = [
    *sorted(BUILT_IN),
    *'f "f" mod-focus mod-focus-fct goal-focus-fct new-name-fct'.split(),
]
FUNCTIONS += (
    "buffer-read chunk-slot-value-fct add-dm-fct sgp-fct spp-fct set-buffer-chunk p-fct".split()
)


def mutated(text, random):
    tokens = TOKEN.findall(text)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(tokens))
        if tokens[at] in "()" and random.random() < 0.7:
            continue
        other = random.choice(random.choice([tokens, STRANGERS]))
        cut = tokens[at][: random.randrange(len(tokens[at]) + 1)] or "x"
        tokens[at : at + 1] = random.choice([[], [cut], [other], [other], [other, tokens[at]]])
    return " ".join(tokens).replace("(p ", "\n(p ")


def expression(random, depth=3):
    if not depth or random.random() < 0.3:
        return random.choice(VALUES).replace("[", " ")
    parts = (expression(random, depth - 1) for _ in range(random.choice([0, 1, 1, 2, 2, 2, 3, 4])))
    return f"({random.choice(FUNCTIONS)} {' '.join(parts)})"


def lisp_model(random):
    body, loaded, bound = (expression(random, random.randint(1, 3)) for _ in range(3))
    return f"""(defvar *g* '(1 2)) (defvar x 3) (defconstant +k+ 1)
      (defun f (&optional x) {body})
      (define-model m (chunk-type c step a) (goal-focus (step 1)) {loaded}
        (p r =goal> step =v ==> !bind! =r {bound} !output! =r +goal> a =r +retrieval> a =r))"""


def exercise(text):
    """Anything but a message for the user is a fault, and so is a change made by the cache."""
    reuse._known.clear()
    check_model("")
    program = check_model(text)
    found = program.all_diagnostics(ModelContext())
    assert check_model(text).all_diagnostics(ModelContext()) == found
    lines = text.split("\n")
    assert all(1 <= d.column <= len(lines[d.line - 1]) + 1 for d in found)
    model_choice(text)
    with suppress(WorkbenchError):
        assert not check_model(exported(Project(ProjectSettings(model=text))).text).has_errors
    with suppress(WorkbenchError):
        simulation = Simulation(program, seed=1)
        simulation.watch(str, "high")
        simulation.run(0.6)
        for rule in simulation.procedural.rules:
            simulation.why_not(rule.name)


@pytest.mark.parametrize("name", MODELS)
def test_a_damaged_model_gives_diagnostics_or_runs(name):
    text, random = (CASES / f"{name}.lisp").read_text(encoding="utf-8"), Random(name)
    for _ in range(40):
        exercise(mutated(text, random))


def test_random_lisp_gives_a_value_or_a_message():
    random = Random(1)
    for _ in range(600):
        exercise(lisp_model(random))


if __name__ == "__main__":
    paths = [*CASES.glob("*.lisp"), *map(Path, sys.argv[2:])]
    texts, faults = [path.read_text(encoding="utf-8") for path in paths], set()
    random, count = Random(), 0
    while time.process_time() < float(sys.argv[1]):
        count += 1
        text = lisp_model(random) if count % 3 else mutated(random.choice(texts), random)
        start = time.process_time()
        try:
            exercise(text)
            assert time.process_time() - start < 5, "slow"
        except Exception as error:
            place = error.__traceback__
            while place.tb_next:
                place = place.tb_next
            if (fault := (place.tb_frame.f_code.co_name, place.tb_lineno)) not in faults:
                faults.add(fault)
                Path(f"fault-{len(faults)}.lisp").write_text(text, encoding="utf-8")
                print(len(faults), fault, f"{error!r:.200}")
    print(f"{count:,} texts, {len(faults)} kinds of fault")
