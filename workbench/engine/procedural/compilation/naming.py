"""Names for new rules, and for the variables that both parents call the same."""

from collections import Counter
from collections.abc import Container

from workbench.engine.procedural.compilation.parent import variables_of
from workbench.engine.procedural.compilation.substitution import substituted
from workbench.language.bindings import buffer_variable
from workbench.language.model import Production
from workbench.language.values import Value, Variable

_PROVISIONAL = " "  # Ends a name that has yet to be numbered. No written name can hold it.


def set_apart(first: Production, second: Production, folds: bool) -> dict[Variable, Value]:
    """Provisional names for those of the second rule's variables that the first one also has."""
    chunks = {buffer_variable(clause.buffer) for clause in second.tested("=")}
    clashes = set(variables_of(first)).intersection(variables_of(second)) - chunks
    if folds:  # The second rule's =retrieval is a chunk that the new rule will never see.
        clashes.add(buffer_variable("RETRIEVAL"))
    return {variable: Variable(variable.name + _PROVISIONAL) for variable in clashes}


class Namer:
    """Never gives a name twice."""

    def __init__(self, reserved: Container[str]) -> None:
        self._reserved = reserved
        self._used: Counter[str] = Counter()

    def rule(self) -> str:
        return self._next("PRODUCTION", self._reserved)

    def variables(self, production: Production) -> Production:
        """Number the variables that have provisional names."""
        taken = [variable.name for variable in variables_of(production)]
        numbered: dict[Variable, Value] = {}
        for name in [name for name in taken if name.endswith(_PROVISIONAL)]:
            taken.append(self._next(name.removesuffix(_PROVISIONAL), taken))
            numbered[Variable(name)] = Variable(taken[-1])
        return substituted(production, numbered) if numbered else production

    def _next(self, prefix: str, taken: Container[str]) -> str:
        number = self._used[prefix]
        while (name := f"{prefix}{number}") in taken:
            number += 1
        self._used[prefix] = number + 1
        return name
