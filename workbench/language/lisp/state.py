"""What a model's Lisp calls share, and how much work one of them may do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from workbench.language.lisp.data import MAX_ITEMS, Cons, LispError, copied, too_long
from workbench.language.model import Function, Library
from workbench.language.values import NUMBERS, Value

MAX_STEPS = 1_000_000
MAX_CALL_DEPTH = 100
MAX_CELLS = 1_000_000  # In all of the variables together.


@dataclass(slots=True)
class SavedVariables:
    """The variables at one moment. Their lists are copied only when one is about to change."""

    variables: dict[Any, Value]
    run: object = None
    is_shared: bool = True


class LispState:
    def __init__(self) -> None:
        # A task's functions by upper-case name, which serves for (name ...) and ("name" ...) alike.
        self.supplied: dict[str, Callable[..., Value]] = {}
        self.variables: dict[Any, Value] = {}  # The global ones, and the quoted lists in use.
        self.specials: dict[str, int] = {}  # The names given to `defvar` and its kin, numbered.
        self.functions: dict[str, Function] = {}
        self.compiled: dict[str, Callable[..., Value]] = {}
        # By parameter. Each calls the hook's functions, and returns their results.
        self.hooks: dict[str, Callable[..., tuple[Value, ...]]] = {}
        self.shadowed: list[tuple[str, Value]] = []  # What the special variables will return to.
        self.steps_left = MAX_STEPS  # Of the call that is being evaluated.
        self.depth = 0
        self.is_quiet = False  # Inside `no-output`.
        self.run = object()  # Marks the lists that slots have got since the last reset.
        self._loaded = SavedVariables({})
        self._snapshots = [self._loaded]
        self._cells: dict[Cons, list[Cons]] = {}
        self._steps_since_count = 0

    def load(self, library: Library) -> None:
        self.functions, self.specials = library.functions, dict(library.specials)
        self._loaded.variables = copied(library.variables)[0]

    def reset(self) -> None:
        self.run = object()
        self.variables, self._loaded.is_shared = self._loaded.variables.copy(), True

    def save(self) -> None:
        """Remember the variables, until `restore` returns to them."""
        self._snapshots.append(SavedVariables(self.variables.copy(), self.run))
        self.run = object()

    def restore(self) -> None:
        snapshot = self._snapshots.pop()
        self.variables, self.run = snapshot.variables, snapshot.run

    def will_change(self, cell: Cons) -> None:
        """Call this before changing a cell."""
        if cell.held is self.run:
            raise LispError(
                "This would change a list that a rule's variable or a slot holds."
                " Use copy-list on it first."
            )
        self._cells.clear()
        for snapshot in self._snapshots:
            if snapshot.is_shared:
                snapshot.variables, snapshot.is_shared = copied(snapshot.variables)[0], False

    def extend(self, last: Cons, more: Value) -> None:
        """Join two lists, of which the first was made during the present call."""
        self._cells.clear()
        last.cdr = more

    def cells(self, items: Value, dotted: bool = False) -> list[Cons]:
        """Return a list's cells. Those of a long list are kept, so that `nth` is quick."""
        if type(items) is Cons and items in self._cells:
            return self._cells[items]
        cells, rest = [], items
        for _ in range(MAX_ITEMS + 1):
            if type(rest) is not Cons:
                break
            cells.append(rest)
            rest = rest.cdr
        else:
            raise too_long()
        if rest is not None and not (dotted and cells):
            raise TypeError
        self.spend(len(cells) // 8)
        if len(cells) > 16 and rest is None:
            if len(self._cells) > 8:
                self._cells.clear()
            self._cells[items] = cells
        return cells

    def items(self, items: Value) -> list[Value]:
        cells = self.cells(items)
        self.spend(len(cells) // 3)
        return [cell.car for cell in cells]

    def number_from(self, hook: str, *values: Value) -> float | None:
        """Return the sum of the numbers that a hook's functions give, if they give any."""
        total: float | None = None
        for result in self.hooks[hook](*values) if hook in self.hooks else ():
            if type(result) in NUMBERS:
                total = float(result) if total is None else total + float(result)
        return total

    def begin_call(self) -> None:
        """Renew the steps. Now and then, check that the variables have not grown without end."""
        self._steps_since_count += MAX_STEPS - self.steps_left
        self.steps_left = MAX_STEPS
        if self._steps_since_count > MAX_CELLS:
            self._steps_since_count = 0
            if copied(self.variables)[1] > MAX_CELLS:
                problem = f"The variables have grown past {MAX_CELLS:,} items."
                raise LispError(f"{problem} Keep less in them.")

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise LispError(f"This took more than {MAX_STEPS:,} steps. Make its loops shorter.")


class Host(Protocol):
    """What an expression may ask of the model, as it loads or runs."""

    state: LispState
    commands: Mapping[str, Callable[..., Value]]  # ACT-R's own, by name.

    def time_ms(self) -> int: ...
    def draw(self, limit: Value) -> Value: ...
    def noise(self, scale: Value) -> Value: ...
    def trigger_reward(self, reward: Value) -> None: ...
    def output(self, line: str) -> None: ...
    def write(self, text: str) -> None: ...
    def column(self) -> int: ...


# A scope maps a production's variable to its value, and each local variable's key to a cell.
Locals: TypeAlias = dict[Any, Any]
Expression: TypeAlias = Callable[[Host, Locals], Value]
