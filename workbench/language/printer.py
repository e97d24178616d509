"""Prints productions as model text."""

from workbench.language.model import Call, Clause, Production, SlotTest
from workbench.language.values import Text, spell


def print_production(production: Production) -> str:
    lines = [f"(p {production.name.lower()}"]
    if production.documentation:
        lines.append(f"   {spell(Text(production.documentation))}")
    lines += [f"   {print_part(part)}" for part in production.conditions]
    lines.append(" ==>")
    lines += [f"   {print_part(part)}" for part in production.actions]
    return "\n".join(lines) + ")"


def print_part(part: Clause | Call) -> str:
    if isinstance(part, Call):
        words = [f"!{'safe-' * part.safe}{part.kind}!"]
        words += [spell(part.variable)] if part.variable else []
        words += [spell(part.expression)] if part.kind != "stop" else []
    else:
        words = [f"{part.kind}{part.buffer.lower()}>", *map(print_test, part.tests)]
        words += [spell(part.chunk)] if part.chunk is not None else []
    return " ".join(words)


def print_test(test: SlotTest) -> str:
    modifier = "" if test.modifier == "=" else f"{test.modifier} "
    return f"{modifier}{spell(test.slot)} {spell(test.value)}"
