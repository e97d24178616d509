"""Printing productions, and editing parameters in place."""

from pathlib import Path

import pytest

from tests.language.printing import print_production
from workbench.engine import check_model, compile_model
from workbench.errors import ModelError
from workbench.language.edits import set_parameter

CASES = sorted((Path(__file__).parents[1] / "conformance" / "cases").glob("*.lisp"))
ODD = r"""(define-model m (chunk-type t1 |a slot| b)
(p |a (rule)| "Says \"hi\" \\ twice;
on two lines."
   =goal> |a slot| =|my value| b "Mixed Case" - b |12| - b |x|\||y| - b || > b 1/3 < b 1.5e-7
 ==> !bind! =n (list 'a '|b| =|my value|) +goal> b (1 "two" |nil|)))"""


@pytest.mark.parametrize("path", [None, *CASES], ids=lambda path: path.stem if path else "odd")
def test_a_printed_production_reads_back_the_same(path):
    text = path.read_text(encoding="utf-8") if path else ODD
    productions = compile_model(text).model.productions
    end = text.rindex(")")
    again = text[:end] + "\n".join(map(print_production, productions)) + text[end:]
    assert compile_model(again).model.productions[len(productions) :] == productions


def test_a_test_knows_its_place_in_the_text():
    text = "(define-model m (chunk-type t1 a (b 2)) (p r =goal> isa t1 -  a 1 ==>))"
    written, default = compile_model(text).model.productions[0].conditions[0].spans
    assert (text[slice(*written)], default) == ("-  a 1", None)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(sgp :LF 1 ; slow\n :rt 0)", "(sgp :LF 0.25 ; slow\n :rt 0)"),
        ("(sgp :lf 1) (sgp :lf 2)", "(sgp :lf 1) (sgp :lf 0.25)"),
        ("(sgp :rt 0 ; :lf 1\n)", "(sgp :rt 0 :lf 0.25 ; :lf 1\n)"),
        ("(chunk-type t1)", "\n(sgp :lf 0.25)(chunk-type t1)"),
        ("(sgp :lf 1) (no-output (sgp :lf 2))", "(sgp :lf 1) (no-output (sgp :lf 0.25))"),
        ("(sgp :lf 1) (sgp-fct '(:lf 2))", "(sgp :lf 1) (sgp-fct '(:lf 0.25))"),
        ("(sgp :lf 1) (sgp :lf :rt)", "(sgp :lf 0.25) (sgp :lf :rt)"),
    ],
)
def test_setting_a_parameter_changes_nothing_else(before, after):
    text = f"(define-model m{before})"
    edited = set_parameter(text, ":lf", 0.25).apply(text)
    assert edited == f"(define-model m{after})"
    assert check_model(edited).params.lf == 0.25


@pytest.mark.parametrize("text", ["", "(define-model m (sgp"])
def test_a_broken_text_cannot_be_edited(text):
    with pytest.raises(ModelError):
        set_parameter(text, ":lf", 1)
