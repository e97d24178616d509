"""Quoted data, into which a rule's variables and backquote's commas put values."""

from collections.abc import Sequence

from workbench.language.lisp.context import Context, SpecialForm
from workbench.language.lisp.formatting import LispError
from workbench.language.lisp.lists import items_of, make_list, weight
from workbench.language.lisp.state import Expression, Host, Locals
from workbench.language.model import variables_in
from workbench.language.values import Value, Variable


def fill(template: Value, context: Context, commas: bool = False) -> Expression:
    if isinstance(template, Variable):
        return context.compile(template)
    if not isinstance(template, tuple) or not (commas or any(variables_in(template))):
        return lambda _host, _scope: template
    if commas and template[0] == "COMMA":
        return context.compile(template[-1])
    parts = [
        (True, context.compile(item[-1]))
        if commas and isinstance(item, tuple) and item[0] == "COMMA-AT"
        else (False, fill(item, context, commas))
        for item in template
    ]

    def build(host: Host, scope: Locals) -> Value:
        items: list[Value] = []
        for spliced, part in parts:
            value = part(host, scope)
            host.state.spend(1 + weight(value) // 10)
            if spliced and not isinstance(value, tuple | None):
                raise LispError(",@ needs a list. Use , for one value.")
            items += items_of(value) if spliced else [value]
        return make_list(*items)

    return build


def _quote(arguments: Sequence[Value], context: Context, commas: bool = False) -> Expression:
    if len(arguments) != 1:
        raise LispError("quote takes one item. Remove the others.")
    return fill(arguments[0], context, commas)


FORMS: dict[str, SpecialForm] = {
    "QUOTE": _quote,
    "BACKQUOTE": lambda arguments, context: _quote(arguments, context, commas=True),
}
