"""The settings that turn a model into a learning problem."""

from typing import Any

from workbench.settings import Settings, setting

IDLE_STEPS = 1000  # Without a step cap, how many steps may pass while the task stands still.
MOST_STEPS = 100_000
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
        " (retrieval.form = visual.value). With none, they are found from the model.",
    )
    masking: bool | None = setting(
        None,
        "Masking",
        "Offer only the rules that match. By default on, or with features listed, the agent's own"
        " choice.",
    )
    step_cap: int | None = setting(
        None,
        "Step cap",
        "An episode is cut off after this many choices. By default only when the task has stood"
        f" still for {IDLE_STEPS:,}.",
        ge=1,
        le=MOST_STEPS,
    )
    keep_memory: bool = setting(
        False, "Keep memory", "Each episode starts with the declarative memory that the last left."
    )
    fallible: bool | None = setting(
        None,
        "Errors expected",
        "Being as accurate as the reference solves the task. By default on if the model has noise"
        " or the reference makes errors.",
    )
    time_slack: float = setting(
        0.1,
        "Slack in time",
        "A solution may take longer than the reference by this share.",
        ge=0,
        le=1000,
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
        "",
        "Goal condition",
        "The test that ends an episode well, such as goal.state = done. With none, the end of the"
        " trials does.",
    )
    goal: float = setting(1.0, "Goal reward", "Paid when the goal condition holds.", **_BOUNDS)
    rule_penalty: float = setting(
        0.01, "Rule penalty", "Charged for choosing a rule, even one that cannot fire.", **_BOUNDS
    )
    cost_per_second: float = setting(
        0.1, "Cost per second", "Charged for the model time between choices.", **_BOUNDS
    )
    right: float = setting(
        1.0, "Right response", "Paid if a trial's first response, or its tree, is right.", **_BOUNDS
    )
    wrong: float = setting(
        -1.0, "Wrong response", "Paid if it is wrong. A negative one punishes.", **_BOUNDS
    )
    count_misses: bool = setting(
        True,
        "Count misses",
        "A trial with no response is paid as wrong. Ending early lets the rest time out, and"
        " loses the goal reward.",
    )
