import pickle

import numpy as np
import pandas as pd
import pytest

import workbench
from workbench.errors import SettingError
from workbench.tasks.measures import Measure
from workbench.tasks.measuring import kept_people, measures_with_people, people_array
from workbench.tasks.people import People, trials_text

COLUMNS = "participant", "block", "condition", "key", "rt", "correct"


def made_up(seed=1, people=4, trials=60):
    random = np.random.default_rng(seed)
    rows = [
        (
            f"p{person}",
            "practice" if trial < 5 else "main",
            random.choice(["target", "foil"]),
            random.choice(["k", "d"]),
            round(random.lognormal(-0.5 + person / 10, 0.5), 3),
            int(random.random() < 0.85),
        )
        for person in range(people)
        for trial in range(trials)
    ]
    return trials_text(COLUMNS, rows), pd.DataFrame(rows, columns=COLUMNS)


def values(people, **measure):
    return people_array(people, Measure(name="m", **measure)).values


@pytest.mark.parametrize(
    ("settings", "function"),
    [
        ({}, pd.Series.mean),
        ({"statistic": "median"}, pd.Series.median),
        ({"statistic": "quantile", "quantile": 0.3}, lambda times: times.quantile(0.3)),
        ({"statistic": "sd"}, pd.Series.std),
    ],
)
def test_each_persons_statistic_is_that_of_pandas(settings, function):
    text, table = made_up()
    right = table[table.correct == 1].groupby(["participant", "condition"]).rt.apply(function)
    found = values(People(data=text), trials="correct", **settings)
    assert found == pytest.approx(right.unstack().to_numpy())


def test_exclusions_apply_in_order_and_are_counted():
    text, table = made_up()
    people = People(
        data=text, skip_people="P3", skip_blocks="Practice", fastest=0.3, slowest=1.5, trim_sd=1.5
    )
    left = table[(table.participant != "p3") & (table.block == "main")]
    fast, slow = (left.rt < 0.3).sum(), (left.rt > 1.5).sum()
    left = left[left.rt.between(0.3, 1.5)]
    cells = left.groupby(["participant", "condition", "correct"]).rt
    is_far = (left.rt - cells.transform("mean")).abs() > 1.5 * cells.transform("std")
    kept = kept_people(people)
    assert kept.excluded == {
        "of people left out": 60,
        "in a block left out": 15,
        "too fast": fast,
        "too slow": slow,
        "beyond the SD limit": is_far.sum(),
    }
    assert kept.table.rt.tolist() == left[~is_far].rt.tolist()
    right = left[~is_far].groupby(["participant", "condition"]).correct.mean().unstack()
    assert values(people, of="correct") == pytest.approx(right.to_numpy())


def test_people_below_the_lowest_accuracy_are_left_out_whatever_their_practice():
    text = "participant,block,correct\na,practice,0\na,main,1\nb,practice,1\nb,main,0\n"
    kept = kept_people(People(data=text, skip_blocks="practice", lowest_accuracy=0.6))
    assert list(kept.rows) == ["a"]


def test_the_previous_trial_is_the_one_that_was_shown_even_if_it_is_excluded():
    rows = ["1,f,1,0.5", "1,f,0,9", "1,j,1,0.5", "1,j,1,0.5", "1,f,0,0.5", "2,f,1,0.5"]
    people = People(data="\n".join(["block,key,reward,rt", *rows]), slowest=2)
    stay = people_array(people, Measure(name="stay", of="stay", by="previous_reward"))
    assert stay.conditions == (("0",), ("1",))
    assert (stay.values.tolist(), stay.trials.tolist()) == ([[0, 0.5]], [[1, 2]])


def test_trial_numbers_that_start_again_do_not_spread_an_error():
    people = People(data="trial,rt,correct\n1,0.5,1\n2,0.9,0\n1,0.9,0\n2,0.7,1\n")
    assert values(people, by=(), trials="correct").tolist() == [[0.6]]


def test_the_models_own_trials_as_people_give_the_models_means():
    measures = [{"name": "Median", "statistic": "median", "trials": "correct"}]
    exclusions = {"people.slowest": 1.4, "people.trim_sd": 1.2}
    project = workbench.open_project("fan-effect").changed(exclusions, measures=measures)
    first = workbench.simulate(project, participants=3, workers=0)
    assert first.table.rt.max() > 1.4
    project = project.changed({"people.data": trials_text(first.columns, first.rows)})
    (again,) = workbench.simulate(project, participants=3, workers=0).comparisons
    assert len(again.conditions) == 2
    assert again.rmse == pytest.approx(0, abs=1e-9)


def test_workers_get_the_exclusions_without_the_trials():
    changes = {"people.data": made_up(trials=2000)[0], "people.slowest": 1.4}
    project = workbench.open_project("fan-effect").changed(changes)
    assert len(pickle.dumps(project.for_participants())) < len(changes["people.data"]) / 10
    assert project.for_participants().task.people == People(slowest=1.4)


def test_published_means_win_over_trials_and_both_are_saved(tmp_path):
    project = workbench.open_project("fan-effect").changed({"people.data": made_up()[0]})
    assert measures_with_people(project.task) == project.task.measures
    workbench.save_project(project.changed({"people.fastest": 0.2}), tmp_path / "a.actrproj")
    again = pickle.loads(pickle.dumps(workbench.open_project(tmp_path / "a.actrproj")))
    assert again.task.people == People(data=made_up()[0], fastest=0.2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rt\n0.5\nfast", "Row 2 .* “fast” as rt"),
        ("correct\n2", "Write 1 or 0"),
        ("rt,key\n0.5", "1 cells, not 2"),
        ("rt,RT\n1,1", "heading of its own"),
    ],
)
def test_damaged_trials_are_refused(text, message):
    with pytest.raises(SettingError, match=message):
        workbench.open_project("fan-effect").changed({"people.data": text})


def test_a_simulation_counts_what_is_left_out_on_both_sides():
    text = "participant,condition,rt\n" + "a,target,1.2\n" * 9 + "a,target,7\n"
    changes = {"people.data": text, "people.slowest": 1.4, "people.skip_people": "aa"}
    measures = [{"name": "Slow end", "statistic": "quantile", "by": ["condition"]}]
    measures.append({"name": "Accuracy", "of": "correct"})
    results = workbench.simulate("fan-effect", participants=2, measures=measures, **changes)
    slow, said = (results.table.rt > 1.4).sum(), " ".join(results.warnings)
    assert "people's trials: 1 too slow (10%)" in said
    assert f"the model's trials: {slow} too slow" in said
    assert "No person is called aa" in said
    assert "Accuracy: people's trials have no column correct" in said


def test_a_quantile_of_far_fewer_trials_than_peoples_is_flagged():
    measures = [{"name": "Slow end", "statistic": "quantile"}]
    changes = {"people.data": made_up()[0], "measures": measures}
    results = workbench.simulate("fan-effect", participants=1, **changes)
    assert "Slow end (0.9 quantile) depends on the number of trials" in " ".join(results.warnings)


def test_results_can_be_grouped_by_a_trials_colour():
    project = workbench.open_project("fan-effect")
    first, *others = project.task.trials
    trials = first.model_copy(update={"color": "red"}), *others
    measures = [{"name": "Time", "by": "color"}]
    results = workbench.simulate(project.changed(trials=trials, measures=measures), participants=1)
    assert results.table.color.value_counts().to_dict() == {"black": len(others), "red": 1}
    assert results.means.color.tolist() == ["black", "red"]


def test_an_editors_blank_lines_and_trailing_spaces_change_nothing():
    clean = "participant,rt,condition\n1,0.5,a\n2,0.7,a\n"
    padded = f"\n{clean}\n".replace("\n", "  \n")
    assert People(data=padded).rows() == People(data=clean).rows()
