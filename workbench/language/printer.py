"""Prints the parts of productions as model text."""

from workbench.language.model import STACK_KINDS, Call, Clause, SlotTest
from workbench.language.reader import is_plain_symbol
from workbench.language.values import Value, Variable, spell


def print_part(part: Clause | Call) -> str:
    if isinstance(part, Call):
        words = [f"!{'safe-' * part.safe}{part.kind}!"]
        words += [print_value(bound)] if (bound := part.variable or part.variables) else []
        words += [print_value(part.expression)] if part.kind != "stop" else []
    else:
        header = (
            part.kind if part.kind in STACK_KINDS else print_value(f"{part.kind}{part.buffer}>")
        )
        words = [header, *map(print_test, part.tests)]
        if part.chunk is not None:
            named = " ".join([print_value(part.chunk), *words[1:]])
            words = [header, f"({named})" if part.tests else named]
    return " ".join(words)


def print_test(test: SlotTest) -> str:
    modifier = "" if test.modifier == "=" else f"{test.modifier} "
    return f"{modifier}{print_value(test.slot)} {print_value(test.value)}"


def print_value(value: Value) -> str:
    """Print a value so that reading it gives the same value."""
    match value:
        case tuple():
            return "(" + " ".join(map(print_value, value)) + ")"
        case Variable(name):
            return print_value(name)
        case str() if not is_plain_symbol(value):
            return "|" + value.replace("|", "|\\||") + "|"
    return spell(value)
