"""Prints a whole production from its parts, to compare it or read it again."""

from workbench.language.printer import print_part, print_value
from workbench.language.values import Text


def print_production(production):
    lines = [f"(p {print_value(production.name)}"]
    if production.documentation:
        lines.append(f"   {print_value(Text(production.documentation))}")
    lines += [f"   {print_part(part)}" for part in production.conditions]
    lines.append(" ==>")
    lines += [f"   {print_part(part)}" for part in production.actions]
    return "\n".join(lines) + ")"
