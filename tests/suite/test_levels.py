"""The levels at which a model is given to an agent."""

import pytest

import workbench
from workbench.project.checking import has_errors
from workbench.project.levels import at_level


def conditions_kept(project):
    return [rule.steps for rule in project.environment().rules]


def test_level_b_withholds_every_slot_and_query_that_is_tested():
    withheld = at_level(workbench.open_project("stroop-speech"), "B").settings.learning.withheld
    places = "goal.state visual.value visual.color goal.ink retrieval.hue retrieval.spoken"
    assert set(withheld) == {*places.split(), "?vocal.state"}


@pytest.mark.parametrize("name", ["add", "three-term", "parser", "fan-effect"])
def test_level_c_deletes_just_what_level_a_withholds(name):
    project = workbench.open_project(name)
    stripped = at_level(project, "c")
    assert not stripped.settings.learning.withheld and not has_errors(stripped)
    assert len(stripped.model) < len(project.model)
    for ours, theirs in zip(conditions_kept(stripped), conditions_kept(project), strict=True):
        assert [step[1:] for step in ours] == [step[1:] for step in theirs]


def test_an_unknown_level_is_refused():
    with pytest.raises(workbench.WorkbenchError, match="Choose A, B or C"):
        at_level(workbench.open_project("add"), "D")
