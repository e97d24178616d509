"""No text, however damaged, large or hostile, does anything but run or give a message."""

import pytest

from workbench.engine import Simulation, check_model, compile_model
from workbench.errors import SimulationError
from workbench.language import limits


@pytest.mark.parametrize(
    ("part", "count", "words"),
    [
        ("(p a ==>)", limits.MAX_RULES + 1, "20,000 rules"),
        ("(a 1)", limits.MAX_LISTS + 1, "500,000 chunks"),
        ("a ", limits.MAX_WORDS + 1, "5,000,000 words"),
        ("a", limits.MAX_CHARACTERS + 1, "characters"),
        ("(", 450_000, "nested more than 100"),
    ],
)
def test_a_text_past_a_limit_is_refused_unread(part, count, words):
    [refusal] = check_model(f"(define-model m {part * count})").diagnostics
    assert (refusal.line, refusal.column, refusal.severity) == (1, 1, "error")
    assert words in refusal.message


@pytest.mark.parametrize(
    "work",
    [
        "(f 90)",
        '(dotimes (i 999999) (read-from-string "' + "a " * 4000 + '"))',
        "(let ((x '(" + "1 " * 9000 + "))) (append " + "x " * 2000 + "))",
    ],
    ids=["recursion", "reading", "appending"],
)
def test_endless_work_is_cut_short_in_loading_and_in_a_run(work):
    text = f"""(defun f (n) (if (< n 2) 1 (+ (f (- n 1)) (f (- n 2)))))
      (define-model m {work} (p a ==> !eval! {work}))
;; Skip code that cannot run"""
    program = compile_model(text)
    assert "1,000,000 steps" in program.diagnostics[-1].message
    with pytest.raises(SimulationError, match="1,000,000 steps"):
        Simulation(program).run(1)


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
