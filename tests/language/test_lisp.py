"""The Lisp of `!eval!`, `!bind!` and `!output!`. Expected values are those that SBCL prints."""

import json
import re
from pathlib import Path

import pytest

from tests.language.lisp_expressions import KINDS, PRELUDE, our_value
from workbench.engine import Simulation, compile_model
from workbench.errors import ModelError, SimulationError
from workbench.language.lisp.built_ins import REDEFINABLE
from workbench.language.lisp.evaluator import BUILT_IN


def model(actions):
    return f"(define-model m (sgp :seed (42 0)) (p a ==> {actions} !stop!))"


def printed(actions):
    lines = []
    simulation = Simulation(compile_model(model(actions)))
    simulation.watch(lines.append)
    simulation.run(1)
    return "\n".join(line.text for line in lines if not line.module)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(+)", "0"),
        ("(- 10 1 2)", "7"),
        ("(/ 36 4)", "9"),
        ("(/ 36 8)", "9/2"),
        ("(/ 36 8.0)", "4.5"),
        ("(+ 0.1 0.2)", "0.3"),
        ("(* 1/3 1e7)", "3333333.5"),
        ("(* 10 1e6)", "1.0e7"),
        ("(/ 1 4000.0)", "2.5e-4"),
        ("(* 12345.678 12)", "148148.13"),
        ("(expt 2 100)", "1267650600228229401496703205376"),
        ("(expt 2 -2)", "1/4"),
        ("(list (mod -7 2) (rem -7 2) (round 2.5) (floor -7 2))", "(1 -1 2 -4)"),
        ("(list (log 7) (sqrt 16))", "(1.9459101 4.0)"),
        (r'(list (eql #\a #\a) (eql #\a #\A) (case (char "ab" 1) (#\b 1) (t 2)))', "(T NIL 1)"),
        ("(list (= 1 1.0) (eql 1 1.0) (equalp 1 1.0) (< 1 2 2))", "(T NIL T NIL)"),
        ('(list (equal "a" "A") (equalp "a" "A") (string= \'a "A"))', "(NIL T T)"),
        ("(list (and) (or) (if 0 1 2) (when 1) (unless nil 3))", "(T NIL 1 NIL 3)"),
        ("(or 1 (/ 1 0))", "1"),
        ("(cond (nil 1) (2))", "2"),
        ("(case 3 (1 'a) ((2 3) 'b) (t 'c))", "B"),
        ("(let ((a 1) b) (let ((a 2) (c a)) (list a b c)))", "(2 NIL 1)"),
        ("(let* ((a 1) (b (1+ a))) b)", "2"),
        ("(list (member 2 '(1 2 3)) (position 2 '(1 2)) (nth 5 '(1)))", "((2 3) 1 NIL)"),
        ("(assoc 'b '((a 1) (b 2)))", "(B 2)"),
        ('(concatenate \'string (subseq "Hello" 1 3) (reverse "ab"))', '"elba"'),
        ('(read-from-string "12")', "12"),
        ("(let ((a 1)) (let ((b 2)) (incf a b)) a)", "3"),
        ("(let (l) (dotimes (i 3 l) (push i l)))", "(2 1 0)"),
        ("(dolist (x '(1 2 3)) (when (> x 1) (return x)))", "2"),
        ("(let ((l '(1 2))) (list (pop l) l))", "(1 (2))"),
        ('(cdr (assoc "b" \'(("a" . 1) ("b" . 2)) :test #\'string=))', "2"),
        ("(cons 1 2)", "(1 . 2)"),
        ("(let ((n 2)) (mapcar (lambda (x y) (* n x y)) '(1 2) '(3 4)))", "(6 16)"),
        ("(sort (list '(2 a) '(1 b)) #'< :key #'car)", "((1 B) (2 A))"),
        ("(list (reduce #'+ '(1 2 3)) (apply #'max 1 '(5 2)))", "(6 5)"),
        ("(list (remove-if-not #'evenp '(1 2)) (remove-duplicates '(a b a)))", "((2) (B A))"),
        ("(let ((x '(2 3))) `(1 ,@x ,(car x)))", "(1 2 3 2)"),
        ('(list (intern (string-upcase "a")) (search "l" "hello"))', "(A 2)"),
        ("(list #+act-r 1 #-act-r 2 #+(or ccl (not act-r)) 3 (string #\\a))", '(1 "a")'),
        ("(mp-time)", "0.05"),
        ("(act-r-random 1.0)", "0.37454012"),
    ],
)
def test_value(expression, value):
    assert printed(f"!bind! =v {expression} !output! (=v)") == f"{value} "


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ('"Hi"', '"Hi"'),
        ('(a "b" 1.50)', 'A "b" 1.5 '),
        ('("~a ~s~%~~" "b" "b")', 'b "b"\n~'),
        ('("~,2f ~,2f ~,0f" 2.675 0.125 3)', "2.67 0.13 3."),
        ('("~5f|~3,2f|~6,1f" 1/3 0.5 -2)', ".3333|.50|  -2.0"),
        ('("~3d|~3a|~3@a|~:d" 7 x x 1234)', "  7|X  |  X|1,234"),
        ('("~{~a~^, ~}" (1 2))', "1, 2"),
        ('("a~0%b~0~c~2~")', "abc~~"),
    ],
)
def test_output(output, text):
    assert printed(f"!output! {output}") == text


@pytest.mark.parametrize("call", ["!eval! (format nil {} =l)", "!output! ({} =l)"])
def test_directives_that_print_nothing_count_as_steps(call, monkeypatch):
    monkeypatch.setattr("workbench.language.lisp.state.MAX_STEPS", 5000)
    control, items = '"~{~a' + "~^" * 100 + '~}"', '"" ' * 100
    with pytest.raises(SimulationError, match="steps"):
        printed(f"!bind! =l '({items}) {call.format(control)}")


def test_random_expressions_have_the_values_that_sbcl_gave():
    answers = json.loads(Path(__file__).with_name("sbcl_values.json").read_text(encoding="utf-8"))
    ours = {form: our_value(form) for form in answers}
    assert {form: value for form, value in ours.items() if value not in (None, answers[form])} == {}
    assert sum(ours[form] != value for form, value in answers.items()) < len(answers) / 50


def test_the_random_expressions_use_all_of_common_lisp_that_we_have():
    forms = " ".join([PRELUDE, *(text for texts in KINDS.values() for text in texts)])
    words = set(re.split(r"[\s()|']+", forms.upper()))
    # The conformance cases have these, which print or are ACT-R's own.
    others = """ACT-R-NOISE ACT-R-RANDOM BACKQUOTE CALL-ACT-R-COMMAND DECLAIM DEFVAR FUNCTION
    GET-TIME MODEL-OUTPUT MP-TIME MP-TIME-MS MS->SECONDS NO-OUTPUT PRIN1 PRINC PRINT
    PUSH-LAST RANDOM SECONDS->MS SUPPRESS-WARNINGS TERPRI TRIGGER-REWARD WRITE-LINE""".split()
    ours = BUILT_IN - REDEFINABLE.keys()
    assert {name for name in ours - words if not re.fullmatch("C[AD]{4}R", name)} == set(others)


@pytest.mark.parametrize(
    "actions",
    [
        "!bind! =l (list 3 1 2) !eval! (sort =l #'<)",
        "!bind! =l (setf *l* (list 1)) !eval! (push-last 2 *l*)",
    ],
)
def test_changing_a_list_that_a_rule_holds_is_refused(actions):
    with pytest.raises(SimulationError, match="Use copy-list"):
        printed(actions)


def test_lists_and_closures_that_a_run_changes_return_at_a_reset_and_after_a_look():
    program = compile_model(
        """(defvar *l* (list 1 2)) (defvar *alias* (cdr *l*))
        (defvar *next* (let ((n 0)) (lambda () (incf n))))
        (defun literal () (incf (car '(10))))
        (define-model m (p a !bind! =a (progn (incf (second *l*)) (car *alias*))
          !bind! =b (funcall *next*) !bind! =c (literal) ==> !output! (=a =b =c)))"""
    )
    for simulation in (Simulation(program), Simulation(program)):
        for _ in range(2):
            lines = []
            simulation.watch(lines.append)
            for _ in range(2):
                simulation.why_not("a")
                simulation.run(0.05)
            assert [line.text for line in lines if not line.module] == ["3 1 11 ", "4 2 12 "]
            simulation.reset()


@pytest.mark.parametrize("call", ["(setf +k+ 2)", "(let ((+k+ 2)) +k+)"])
def test_a_constant_cannot_be_changed(call):
    with pytest.raises(ModelError, match=r"\+k\+ cannot be"):
        compile_model(f"(defconstant +k+ 1) {model(f'!eval! {call}')}")


def test_variables_cannot_grow_without_end(monkeypatch):
    monkeypatch.setattr("workbench.language.lisp.state.MAX_CELLS", 1000)
    text = "(defvar *l* nil) (define-model m (p a ==> !eval! (push (make-list 100) *l*)))"
    with pytest.raises(SimulationError, match="grown past"):
        Simulation(compile_model(text)).run(100)


def test_a_bind_moves_ahead_of_its_use():
    assert printed("!output! =b !output! 0 !bind! =b (1+ =a) !bind! =a 1") == "2\n0"


@pytest.mark.parametrize(
    "expression",
    [
        "(/ 1 0)",
        "(+ 1 'a)",
        "(sqrt -1)",
        "(* 1e30 1e30)",
        "(expt 9 999999999)",
        "(car 1)",
        "(loop)",
        "(let ((l (make-list 90000))) (loop (copy-list l)))",
        "(let ((l (list 1))) (setf (cdr l) l) (length l))",
        "(let ((l (list 1))) (setf (cdr l) l) (member 2 l))",
        "(let ((l (list 1))) (setf (car l) l) (equal l (list l)) l)",
        "(act-r-random 0)",
        '(format nil "~a")',
        '(format nil "~{x~}" \'(1))',
        '(read-from-string "(")',
        "(dotimes (i 1000000000) 1)",
        "(let ((f (lambda (f) (funcall f f)))) (funcall f f))",
        "(let ((x '(eval *x*))) (setf *x* x) (eval x))",
        "(funcall (block done (lambda () (return-from done 1))))",
        "(let* ((a '(1)) " + "(a (list a a)) " * 40 + ") a)",
        '(let* ((a "x") ' + "(a (concatenate 'string a a)) " * 40 + ") a)",
        "(let* ((a 9) " + "(a (* a a)) " * 40 + ") a)",
        "(let* ((a 1) " + "(a (list a)) " * 2000 + ") a)",
    ],
)
def test_a_failure_names_the_rule_and_the_time(expression):
    with pytest.raises(SimulationError, match=r"rule a \(line 1\), at 0.05 s"):
        printed(f"!bind! =v {expression}")


@pytest.mark.parametrize(
    "expression",
    ['(open "file")', '(load "x")', '(eval \'(run-program "sh"))', '(funcall (intern "OPEN") "f")'],
)
def test_nothing_can_reach_outside(expression):
    with pytest.raises(SimulationError, match="is not available"):
        printed(f"!eval! {expression}")
