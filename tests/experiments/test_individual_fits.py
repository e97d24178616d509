"""Fitting each person."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import WorkbenchError
from workbench.experiments.individual.sequences import TrialMatcher
from workbench.project.file import parse_project
from workbench.tasks.people import trials_text

pytest.importorskip("zuko")

MODEL = """format = 3
model = '''
(define-model recall
(sgp :esc t :lf 0.5 :ans 0.2 :rt -20)
(chunk-type word form)
(add-dm (strong isa word form "house") (weak isa word form "gherkin"))
(set-base-levels (strong 1) (weak 0))
(attend-visual-coordinates 160 106)
(p look-up =visual> value =letters ==> +retrieval> form =letters)
(p answer =retrieval> ==> +manual> cmd punch hand right finger index))
'''
[experiment]
simulations = 320
free = [{ name = ":lf", low = 0.1, high = 1.5 }]
[tasks.words]
"""
TABLE = """advance = "any-key"
timeout = 0
gap = 1
draw = 16
replace = true
trials = [
    { text = "house", key = "j", condition = "common" },
    { text = "gherkin", key = "j", condition = "rare" },
]
"""
PYTHON = """python = '''
async def task(lab):
    for _ in range(10):
        lab.show(lab.random.choice(["house", "gherkin"]))
        lab.record(rt=(await lab.key()).rt)
        lab.show()
        await lab.wait(1)
'''
"""
TRUE = {"quick": 0.25, "middling": 0.7, "slow": 1.2}
COLUMNS = "condition", "stimulus", "rt", "correct"


def trials(project, lf, seed):
    made = workbench.simulate(project, participants=1, lf=lf, seed=seed, workers=0, store=False)
    return [dict(zip(made.columns, row, strict=True)) for row in made.rows]


def with_people(project, people, columns=COLUMNS):
    rows = [(name, *map(row.get, columns)) for name, own in people.items() for row in own]
    return project.changed({"people.data": trials_text(("participant", *columns), rows)})


def fitted(project, **options):
    return workbench.fit_each(project, **{"workers": 0, "store": False} | options)


@pytest.fixture(scope="module")
def study():
    project = parse_project(MODEL + TABLE, "recall.actrproj")
    people = {name: trials(project, lf, seed) for seed, (name, lf) in enumerate(TRUE.items())}
    people["slow"] = people["slow"][:12]
    people["middling"][3]["rt"] = 30.0  # A lapse, which the exclusions leave out.
    people["middling"][5]["condition"] = "filler"
    people["asleep"] = [row | {"rt": 9.0} for row in people["quick"]]
    people["tester"] = people["quick"]
    exclusions = {"people.slowest": 10, "people.skip_people": "tester"}
    return with_people(project, people).changed(exclusions)


@pytest.fixture(scope="module")
def fits(study):
    return fitted(study)


def test_each_person_gets_their_own_value_with_an_interval(fits):
    for name, true in TRUE.items():
        low, high = fits.person(name).intervals[":lf"]
        assert low < true < high < low + 0.7
        assert fits.person(name).parameters[":lf"] == pytest.approx(true, rel=0.25)
    (recovered,) = fits.recovery.summaries
    assert recovered.r > 0.9 and recovered.covered > 0.85


def test_somebody_unlike_every_simulation_is_flagged_and_the_excluded_are_absent(fits):
    assert [(each.participant, each.trials) for each in fits.people] == [
        ("quick", 16),
        ("middling", 15),
        ("slow", 12),
        ("asleep", 16),
    ]
    assert fits.people[-1].parameters == {} and "9 s" in fits.people[-1].flag
    assert {"flagged", "unknown trials", "exclusions"} <= dict(fits.header.caveats).keys()


def test_a_fit_is_judged_on_the_persons_own_sequence_which_the_debugger_replays(study, fits):
    project = fits.project_of("slow")
    again = workbench.simulate(project, workers=0, store=False)
    shown = again.table.query("participant == 2")
    own = study.model_task.people.rows()["slow"]
    assert list(shown["stimulus"]) == [row["stimulus"] for row in own]
    assert again.comparisons[0].conditions == fits.person("slow").comparisons[0].conditions
    presses = workbench.debug(project, participant=2).playback.presenter.presses
    assert [at / 1000 for at, _ in presses] == pytest.approx(list(shown["onset"] + shown["rt"]))


def test_the_terminal_gives_the_same_with_workers_and_stores_it(study, fits, tmp_path):
    def command(*arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    path = workbench.save_project(study, tmp_path / "recall.actrproj").path
    people = json.loads(command("fit", path, "--each", "--json", "--workers", 1))["people"]
    assert people == json.loads(json.dumps(fits.as_json()))["people"]
    assert {"participant", "parameters", "intervals"} <= people[0].keys()
    (stored,) = tmp_path.glob("recall.runs/*")
    assert workbench.load_result(stored) == fits
    assert "middling" in command("show", stored)
    command("restore-project", stored, "--person", "slow", "-o", tmp_path / "slow.actrproj")
    assert workbench.open_project(tmp_path / "slow.actrproj") == fits.project_of("slow")


def test_every_figure_and_table_can_be_made(fits):
    found = workbench.contents(fits)
    assert all(found.figure(plot.name).axes for plot in found.plots)
    assert [len(found.table(name)) for name in ("estimates", "recovery", "means")] == [4, 1, 12]


def test_people_whose_times_are_spread_unlike_the_models_are_still_fitted():
    project, random = parse_project(MODEL + TABLE, "recall.actrproj"), np.random.default_rng(0)
    project, true = project.changed(ans=0.02, draw=24), np.linspace(0.4, 1.2, 8).tolist()
    people = {
        str(seed): [
            r | {"rt": r["rt"] * random.lognormal(0, 0.2)} for r in trials(project, lf, seed)
        ]
        for seed, lf in enumerate(true)
    }
    fits = fitted(with_people(project, people), simulations=200)
    assert "discrepancy" in dict(fits.header.caveats)
    assert [each.parameters[":lf"] for each in fits.people] == pytest.approx(true, rel=0.2)


def test_a_learning_rate_is_found_from_choices_and_outcomes_alone():
    game = [{"text": "guess", "key": "j"}, {"text": "guess", "key": "f"}]
    project = workbench.open_project("probability-learning").changed(
        {":egs": 0.05, "trials": game, "repeat": 1, "draw": 40, "feedback_time": 0.01}
    )
    people = {}
    for seed, alpha in enumerate((0.08, 0.8)):
        made = workbench.simulate(
            project.changed({":alpha": alpha}), participants=1, seed=seed, workers=0, store=False
        )
        people[str(alpha)] = made.table.to_dict("records")
    project = with_people(project, people, ("repetition", "key", "correct"))
    fits = fitted(project, free={":alpha": (0.02, 0.95)}, simulations=240)
    assert fits.person("0.08").intervals[":alpha"][1] < fits.person("0.8").parameters[":alpha"]
    shown = fits.project_of("0.8").model_task.trials
    assert [each.key for each in shown] == [row["correct_key"] for row in people["0.8"]]


def test_a_sentence_is_known_by_all_its_words():
    sentences = [{"words": f"the {noun} runs", "condition": "short"} for noun in ("dog", "cat")]
    project = parse_project(MODEL, "reading.actrproj").changed(trials=sentences)
    rows = [
        {"trial": trial, "word": place, "stimulus": word, "condition": "short", "rt": 0.3}
        for trial, noun in enumerate(("cat", "cat", "dog"), 1)
        for place, word in enumerate(("the", noun, "runs"), 1)
    ]
    task = with_people(project, {"reader": rows}, tuple(rows[0])).model_task
    steps = TrialMatcher(task).sequence("reader").steps
    assert [step.candidates for step in steps] == [(1,), (1,), (0,)]


def test_a_python_task_is_fitted_on_its_own_trials_and_says_so():
    project = parse_project(MODEL + PYTHON, "recall.actrproj").trusting()
    people = {name: trials(project, TRUE[name], 1) for name in ("quick", "slow")}
    fits = fitted(with_people(project, people, ("rt",)), simulations=200)
    assert fits.person("quick").intervals[":lf"][1] < fits.person("slow").parameters[":lf"]
    assert "chooses its own trials" in dict(fits.header.caveats)["sequence"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"people.data": ""}, "no people's trials"),
        ({"people.data": "participant,condition,rt\n1,odd,0.5\n"}, "has no condition odd"),
        ({"people.data": "participant,liking\n1,5\n"}, "lack rt and correct"),
        ({"people.slowest": 0.01}, "leave nobody"),
        ({"free": []}, "No parameter is free"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_reason(study, changes, message):
    with pytest.raises(WorkbenchError, match=message):
        fitted(study.changed(changes))


@pytest.mark.parametrize("stage", ["", "Training the networks…"])
def test_it_can_be_cancelled_while_it_simulates_and_while_it_trains(study, stage):
    def stop(progress):
        if progress.done and progress.message == stage:
            progress.cancel()

    with pytest.raises(workbench.Cancelled):
        fitted(study, progress=workbench.Progress(stop), simulations=200)
