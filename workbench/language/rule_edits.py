"""Reads and changes what `spp` gives one rule, in a model that has no errors."""

from workbench.language.edits import Edit
from workbench.language.layout import MODEL_FORMS, editable_layout
from workbench.language.model import Model, SetParameters
from workbench.language.printer import print_value
from workbench.language.values import Value, spell


def rule_parameter(model: Model, rule: str, name: str) -> Value:
    """None unless an `spp` names the rule and gives it that parameter."""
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
