"""The settings that turn a model into a learning problem."""

from typing import Any

from workbench.settings import Settings, setting

_BOUNDS: dict[str, Any] = {"ge": -1e6, "le": 1e6}


class Problem(Settings):
    withheld: tuple[str, ...] = setting(
        (),
        "Withheld conditions",
        "Tests taken out of the rules, whose order the agent must then learn:"
        " goal.state in every rule, or name: goal.state in one.",
    )
    observe: tuple[str, ...] = setting(
        (),
        "Observed features",
        "What the agent sees: a slot (goal.state), a query (?manual.state) or a test"
        " (retrieval.form = visual.value). With none, it sees what the rules compare to constants.",
    )
    masking: bool | None = setting(
        None, "Masking", "Offer only the rules that match. By default, each agent's usual choice."
    )
    step_cap: int = setting(
        500, "Step cap", "An episode is cut off after this many choices.", ge=1, le=100_000
    )
    keep_memory: bool = setting(
        False, "Keep memory", "Each episode starts with the declarative memory that the last left."
    )
    fallible: bool = setting(
        False,
        "Errors expected",
        "For a noisy model or a task of chance: being as accurate as the reference solves it.",
    )
    stack: tuple[str, ...] = setting(
        (), "Stack slots", "The slots that hold the model's stack, top first, such as goal.top."
    )
    node_label: str = setting(
        "",
        "Node label",
        "The buffer in which the model builds a tree's nodes, and the slot that labels them,"
        " such as imaginal.category.",
    )
    node_children: tuple[str, ...] = setting(
        (), "Node children", "A node's slots that hold a word or another node, left to right."
    )
    node_parent: str = setting(
        "", "Node parent", "A node's slot that holds the node above it, if nodes point upwards."
    )


class Rewards(Settings):
    goal_condition: str = setting(
        "", "Goal condition", "The test that ends an episode well, such as goal.state = done."
    )
    goal: float = setting(1.0, "Goal reward", "Paid when the goal condition holds.", **_BOUNDS)
    rule_penalty: float = setting(
        0.15, "Rule penalty", "Charged for choosing a rule, even one that cannot fire.", **_BOUNDS
    )
    cost_per_second: float = setting(
        1.0, "Cost per second", "Charged for the model time between choices.", **_BOUNDS
    )
    right: float = setting(
        0.0, "Right response", "Paid if a trial's first key, or its tree, is right.", **_BOUNDS
    )
    wrong: float = setting(
        0.0, "Wrong response", "Paid if it is wrong. Make it negative to punish.", **_BOUNDS
    )
