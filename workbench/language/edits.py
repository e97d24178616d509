"""Changes to model text that leave everything else, comments included, as it was."""

from typing import NamedTuple

from workbench.errors import ModelError
from workbench.language.parser import plain_forms
from workbench.language.reader import Node, Report, TextError, read
from workbench.language.values import Value, spell


class Edit(NamedTuple):
    """Replace the characters from `start` up to `end` with `text`."""

    start: int
    end: int
    text: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


def set_parameter(source: str, name: str, value: Value) -> Edit:
    """Return the edit that gives an `sgp` parameter such as `:lf` a value."""
    try:
        models = [n for n in read(source) if n.head == "DEFINE-MODEL" and len(n.value) > 1]
        if not models:
            raise TextError(Node(None, 0, 1), "There is no model. Write (define-model name ...).")
    except TextError as error:
        report = Report(source)
        report.add(error.node, error.message)
        raise ModelError(report.diagnostics) from None
    _, title, *body = models[0].value
    for form in reversed([node for node in plain_forms(body) if node.head == "SGP"]):
        for key, old in reversed(list(zip(form.value[1::2], form.value[2::2], strict=False))):
            if key.value == name.upper() and not str(old.value).startswith(":"):
                return Edit(old.start, old.end, spell(value))
    pair = f"{name.lower()} {spell(value)}"
    # Some parameters only reach what is defined after them, so a new one goes at the top.
    if body and body[0].head == "SGP":
        end = body[0].value[-1].end
        return Edit(end, end, f" {pair}")
    return Edit(title.end, title.end, f"\n(sgp {pair})")
