"""The conditions of the Shuttle study."""

from typing import Any, NamedTuple


class Condition(NamedTuple):
    cost: float | None  # Of a query. None explores at random.
    u1: float | None = None
    fixed_rate: float | None = None

    @property
    def settings(self) -> dict[str, Any]:
        oracle = {"oracle": "none"} if self.cost is None else {"cost": self.cost}
        return oracle | {"u1": self.u1, "fixed_rate": self.fixed_rate}

    def length(self, most: int | None = None) -> int:
        """In episodes."""
        own = 3000 if self.cost is None else 100
        return min(own, most or own)

    @property
    def panel(self) -> str:
        return "Random" if self.cost is None else f"Oracle, cost {self.cost:g}"

    @property
    def label(self) -> str:
        return f"Dual, u1 = {self.u1:g}" if self.u1 else f"Fixed rate {self.fixed_rate:g}"


# The longest first, so that no core is left with a long run at the end.
CONDITIONS = (
    *(Condition(None, u1) for u1 in (2, 20, 200)),
    *(Condition(None, fixed_rate=rate) for rate in (0, 1)),
    *(Condition(cost, u1) for cost in (1, 3) for u1 in (2, 10, 20)),
    *(Condition(cost, fixed_rate=rate) for cost in (1, 3) for rate in (0.158, 0.657, 1)),
)
