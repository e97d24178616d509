"""Changes to model text that leave everything else, comments included, as it was."""

from collections.abc import Iterable
from typing import NamedTuple

from workbench.language.layout import MODEL_FORMS, editable_layout
from workbench.language.model import Model, SetParameters
from workbench.language.printer import print_value
from workbench.language.reader import atoms_in
from workbench.language.values import Value, spell


class Edit(NamedTuple):
    """Replace the characters from `start` up to `end` with `text`."""

    start: int
    end: int
    text: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


def apply_all(source: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. Insertions at one place keep their order."""
    pieces: list[str] = []
    at = 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += source[at:start], text
        at = end
    return "".join([*pieces, source[at:]])


def difference(old: str, new: str) -> Edit:
    """Return the shortest single edit that makes one text into another."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    return Edit(head, len(old) - tail, new[head : len(new) - tail])


def _shared_start(a: str, b: str) -> int:
    low, high = 0, min(len(a), len(b))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if a[low:middle] == b[low:middle] else (low, middle - 1)
    return low


def deletion(source: str, start: int, end: int) -> Edit:
    """Remove some words, and their line if nothing else is on it."""
    line, line_end = source.rfind("\n", 0, start) + 1, source.find("\n", end)
    if before := source[line:start].rstrip(" \t"):
        return Edit(line + len(before), end, "")
    if line_end < 0 or source[end:line_end].strip():
        return Edit(start, end, " " * (end - start))  # What follows keeps its column.
    return Edit(line, line_end + 1, "")


def set_parameter(source: str, name: str, value: Value, last_set_at: int = -1) -> Edit:
    """Return the edit that gives an `sgp` parameter such as `:lf` a value.

    `last_set_at` is a position in the last form that set it, which may be a call of a function.
    """
    layout = editable_layout(source)
    body, pair = layout.own, f"{name.lower()} {spell(value)}"
    for form in reversed(body):
        if form.head != "SGP":
            # Lisp would otherwise have the last word, even if only ACT-R can run it.
            words = () if form.head in MODEL_FORMS else (word.value for word in atoms_in(form))
            if form.start <= last_set_at < form.end or name.upper() in words:
                return Edit(form.end, form.end, f"\n(sgp {pair})")
            continue
        for key, old in reversed(list(zip(form.value[1::2], form.value[2::2], strict=False))):
            if key.value == name.upper() and not str(old.value).startswith(":"):
                return Edit(old.start, old.end, spell(value))
    # Some parameters only reach what is defined after them, so a new one goes at the top.
    if body and body[0].head == "SGP":
        end = body[0].value[-1].end
        return Edit(end, end, f" {pair}")
    return Edit(layout.start, layout.start, f"\n(sgp {pair})" + "\n" * (not layout.models))


def rule_parameter(model: Model, rule: str, name: str) -> Value:
    """Return the value that the last `spp` naming a rule gives to a parameter, or None."""
    given = [
        statement.values[name.upper()]
        for statement in model.statements
        if isinstance(statement, SetParameters) and statement.command == "SPP"
        if rule.upper() in statement.targets and name.upper() in statement.values
    ]
    return given[-1] if given else None


def set_rule_parameter(source: str, rule: str, name: str, value: Value) -> Edit:
    """Change the rule's own `spp` if that has the last word, or else add one at the end."""
    layout = editable_layout(source)
    for form in reversed(layout.own):
        if form.head not in MODEL_FORMS:  # Lisp that is evaluated may reach this rule too.
            break
        if form.head != "SPP":
            continue
        _, target, *settings = form.value if len(form.value) > 1 else [form, form]
        pairs = zip(settings[::2], settings[1::2], strict=False)
        own = [old for key, old in pairs if key.value == name.upper()]
        if target.value == rule.upper() and own:
            return Edit(own[-1].start, own[-1].end, spell(value))
        if target.is_form or str(target.value).startswith(":"):  # It may reach this rule too.
            break
    added = f"\n(spp {print_value(rule.upper())} {name.lower()} {spell(value)})\n"
    return Edit(layout.end, layout.end, added)
