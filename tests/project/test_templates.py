"""Each template shows its paradigm's effect, and can be trained, as it is shipped."""

import pytest

import workbench


def means(name, measure=0):
    results = workbench.simulate(name, participants=12, store=False)
    assert not results.warnings
    return {each.at: each.mean for each in results.comparisons[measure].conditions}


def test_a_clashing_word_slows_the_naming_of_its_ink():
    times = means("stroop")
    assert times["incongruent",] > times["congruent",] + 0.1


def test_false_alarms_come_on_no_go_trials():
    accuracy = means("go-no-go", 1)
    assert 0.5 < accuracy["no-go",] < accuracy["go",]


def test_the_best_arm_comes_to_be_favoured():
    shares = means("bandit")
    assert shares["6",] > max(shares["1",], 0.5)


def test_search_is_steeper_without_a_target():
    times = means("find-the-t")
    present, absent = (times[each, "6"] - times[each, "2"] for each in ("present", "absent"))
    assert absent > 1.4 * present > 0
    assert times["present", "6"] > times["present", "4"] + 0.05


@pytest.mark.parametrize("name", ["stroop", "go-no-go", "bandit", "find-the-t"])
def test_a_template_is_learned(name):
    assert workbench.train(name, store=False).summary.learned_at
