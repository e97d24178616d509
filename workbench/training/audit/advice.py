"""Decides what would help a run, so that its findings all point to the same cause."""

from typing import NamedTuple


class Standing(NamedTuple):
    """What the audit is told about a run, beyond its policy."""

    is_solved: bool
    is_brief: bool  # Whether it has had too little experience of its states to settle.
    cut_off: str  # If the step cap ended episodes, what to do about that.
    explores: bool  # Whether a longer run would also explore for longer.
    bootstraps: bool  # Whether it values a choice by the next state alone.
    lists_features: bool  # Whether the project lists what is observed.


def remedy(standing: Standing, reward: bool, aliased: bool, spoiled: bool) -> str:
    """Return the advice for a poor choice. The flags say which other faults were found."""
    if standing.is_solved:
        return "The task is solved all the same, so nothing need be done."
    if reward:
        return "Mend the reward first."
    if standing.cut_off:
        return standing.cut_off
    if aliased:
        return "Mend the aliasing first."
    if standing.is_brief:
        return "The run was short. Train for longer."
    if spoiled and standing.bootstraps:
        return "The aliasing after a slip is the likely cause. Train q-lambda, or search."
    if standing.explores:
        return "Train for longer, or with more exploration."
    return "More episodes are unlikely to help. Try another agent, such as search or q-lambda."
