"""Intervals, recovery, trade-offs, the comparison of models, and their report."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import WorkbenchError
from workbench.experiments.cross_validation import left_out_errors
from workbench.experiments.human_data import HumanData
from workbench.experiments.intervals import uncertainty
from workbench.experiments.search import search
from workbench.jobs import Cancelled, Progress
from workbench.project.file import parse_project
from workbench.tasks.measures import Measure
from workbench.tasks.people import trials_text

# A response takes :lf * exp(-:le * activation), and 0.395 s besides.
RECALL = """format = 3
model = '''
(define-model recall (sgp :esc t :lf 0.5 :le 0.6 :rt -10)
(chunk-type word form) (add-dm (a form "a") (b form "b") (c form "c"))
(set-base-levels (a 1) (b 0) (c -1)) (attend-visual-coordinates 160 106)
(p read =visual> value =v ==> +retrieval> form =v)
(p answer =retrieval> form =v ==> +manual> cmd press-key key "j"))
'''
[experiment]
participants = 1
evaluations = 36
free = [{ name = ":lf", low = 0.1, high = 1 }, { name = ":le", low = 0.1, high = 1.2 }]
[tasks.main]
timeout = 20
advance = "any-key"
trials = [
    { text = "a", key = "j", condition = "high" },
    { text = "b", key = "j", condition = "middle" },
    { text = "c", key = "j", condition = "low" },
]
measures = [{ name = "RT" }]
"""
TIMES = np.linspace(0, 3, 8)


def with_people(count=12, overall=0.05, **changes):
    """Return the model, with people who are like it but for noise and their overall speed."""
    project, random = parse_project(RECALL, "recall"), np.random.default_rng(1)
    means = workbench.simulate(project, workers=0, store=False).comparisons[0].conditions
    rows = [
        (f"<p{person}>", each.at[0], round(each.mean + offset + random.normal(0, 0.02), 3))
        for person, offset in enumerate(random.normal(0, overall, count))
        for each in means
    ]
    data = trials_text(["participant", "condition", "rt"], rows)
    return project.changed({"people.data": data}, **changes)


def command(*arguments, status=0):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def curve(points):
    """A decay curve stands in for a model, so that many studies can be fitted quickly."""
    return points[..., :1] * np.exp(-3 * points[..., 1:] * TIMES) + 0.3 * points[..., :1]


def study(scores, form="people"):
    errors = scores.std(axis=0, ddof=1) / len(scores) ** 0.5
    human = [
        {"at": at, "mean": mean, "error": None if form == "means" else error}
        for at, (mean, error) in enumerate(zip(scores.mean(axis=0), errors, strict=True))
    ]
    return HumanData([Measure(name="m", human=human)], scores if form == "people" else scores[:0])


def fitted_curve(data, noise, random):
    def residuals(points):
        means = curve(points) + random.normal(0, noise, (len(points), len(TIMES)))
        return np.pad((means - data.means) * data.scales, ((0, 0), (0, 1)))

    return search(residuals, np.array([0.3, 0.7]), 50, random)


def test_intervals_hold_the_truth_although_people_differ_overall():
    truth, hits = np.array([0.6, 0.4]), []
    forms = [("people", None), ("errors", None), ("means", 0.85), ("means", 0.0)]
    for seed in range(40):
        random = np.random.default_rng(seed)
        scores = curve(truth) + random.normal(0, 0.14, (24, 1)) + random.normal(0, 0.06, (24, 8))
        minima = fitted_curve(study(scores), 0.02, random)
        found = (uncertainty(minima, study(scores, form), r, random) for form, r in forms)
        hits.append([(each.low <= truth) & (truth <= each.high) for each in found])
    people, errors, correlated, independent = np.mean(hits, axis=(0, 2))
    assert 0.88 < people < 1 and 0.88 < errors < 1 and correlated > 0.88 > independent


def test_a_refit_on_the_surface_is_what_a_new_fit_would_find():
    from scipy.optimize import least_squares

    random = np.random.default_rng(0)
    scores = curve(np.array([0.6, 0.4])) + random.normal(0, 0.05, (6, 8))
    scores[0, 2] = np.nan
    data = study(np.nan_to_num(scores)).with_scores(scores)
    expected = []
    for person in range(6):
        others = np.nanmean(np.delete(scores, person, 0), axis=0)
        best = least_squares(lambda point, means=others: curve(point) - means, [0.5, 0.5]).x
        expected.append(np.nansum(((curve(best) - scores[person]) * data.scales) ** 2))
    assert left_out_errors(fitted_curve(data, 0, random), data) == pytest.approx(expected, rel=0.02)


def test_intervals_widen_as_people_differ_and_say_what_they_rest_on():
    alike, varied = (workbench.fit(with_people(24, s), [":lf"], workers=0) for s in (0, 0.14))
    (narrow,), (wide,) = alike.estimates, varied.estimates
    assert wide.low < 0.5 < wide.high and wide.high - wide.low > 5 * (narrow.high - narrow.low)
    assert varied.people == 24 and "the 24 people" in varied.method and not varied.warnings
    assert "only 3 people" in workbench.fit(with_people(3), [":lf"], workers=0).warnings[0]


def test_a_fit_to_published_means_says_what_it_assumes():
    small = {"participants": 1, "evaluations": 20, "workers": 0}
    assumed = workbench.fit("fan-effect", [":lf"], **small)
    known = workbench.fit("fan-effect", [":lf"], correlation=0, **small)
    assert "correlate 0.8" in assumed.warnings[0] and not known.warnings
    assert assumed.estimates[0].high > known.estimates[0].high > known.estimates[0].value


def test_two_parameters_that_do_the_same_trade_off():
    free = {":dat": (0.01, 0.1), ":motor-initiation-time": (0.01, 0.2)}
    found = workbench.fit(with_people(overall=0.01), free, workers=0)
    assert found.trade_offs.table["r"][0] < -0.9 and ":dat with :motor" in found.trade_offs.verdict
    assert found.draws.shape == (1000, 2)
    apart = workbench.fit(with_people(overall=0), {":lf": (0.2, 1), "gap": (0, 1)}, workers=0)
    assert apart.trade_offs.verdict.startswith("No two")


def test_recovery_tells_a_parameter_that_matters_from_one_that_does_not():
    free = {":lf": (0.1, 1), ":imaginal-delay": (0, 1)}
    found = workbench.recover(with_people(), free, studies=8, evaluations=24, workers=0)
    matters, idle = found.summaries
    assert matters.r > 0.98 and 0.003 < matters.rmse < 0.05 and idle.rmse > 0.15
    assert found.verdict.startswith(":lf is recovered well") and len(found.table) == 16
    assert workbench.load_result(found.path) == found


def test_recovery_needs_no_data_and_does_not_depend_on_the_workers():
    small = {"studies": 3, "study_participants": 2, "evaluations": 10}
    project = parse_project(RECALL, "recall")
    alone, spread = (workbench.recover(project, [":lf"], workers=n, **small) for n in (0, 2))
    assert alone == spread and "differ only by the model's noise" in alone.warnings[0]


def test_studies_that_cannot_be_fitted_are_counted():
    project = with_people(3, evaluations=10, studies=6)
    found = workbench.recover(project, {":rt": (-3, 0)}, workers=0)
    assert "2 of the 6 studies could not be fitted" in found.warnings[0]
    with pytest.raises(WorkbenchError, match="6 of the 6 studies"):
        workbench.recover(project, {":rt": (2, 3)}, workers=0)


def test_the_model_that_made_the_data_predicts_better_and_a_needless_parameter_does_not():
    project = with_people(overall=0.02)
    flat = project.changed({":le": 0.2, "people.data": ""})
    found = workbench.compare_models(project, flat, other_free=[":lf"], workers=0)
    assert found.winner == "untitled (:lf, :le)" and found.high < 0 and not found.warnings
    assert found.people["difference"].mean() == pytest.approx(found.difference)
    assert workbench.load_result(found.path) == found
    nested = workbench.compare_models(project, other_free=[":lf"], workers=0)
    assert nested.winner != "untitled (:lf, :le)"


def test_what_cannot_be_compared_is_explained():
    for arguments, message in (
        (("fan-effect", "fan-effect"), "needs the trials of at least 3"),
        ((with_people(),), "are the same"),
        ((with_people(), "tiger"), "second model: .*POMDP"),
        ((with_people(), with_people(free=[])), "second model: No parameter is free"),
    ):
        with pytest.raises(WorkbenchError, match=message):
            workbench.compare_models(*arguments, workers=0)


def test_checks_can_be_stopped():
    for call, more in ((workbench.recover, {}), (workbench.compare_models, {"free": [":lf"]})):
        stop = Progress(lambda progress: progress.done and progress.cancel())
        with pytest.raises(Cancelled):
            call(with_people(), with_people() if more else None, workers=0, progress=stop, **more)


def test_the_terminal_checks_a_fit_and_gathers_a_report(tmp_path):
    project = with_people(evaluations=14).changed({"people.skip_people": ["<p1>"]})
    path = workbench.save_project(project, tmp_path / "recall.actrproj").path
    figure, one = tmp_path / "trade.svg", ("--workers", 1)
    done = command("trade-offs", path, "--json", "--figure", figure, *one)
    assert json.loads(done.stdout)["pairs"][0]["second"] == ":le" and figure.exists()
    assert "recovered" in command("recover", path, "--free", ":lf", "--studies", 3, *one).stdout
    done = command("compare-models", path, "--other-set", ":dat=0.4", "--json", *one)
    assert json.loads(done.stdout)["winner"] == "recall (1)"
    files = [each.path for each in workbench.list_results(workbench.open_project(path)).results]
    assert "leave-one-person-out" in command("show", files[2]).stdout
    assert ":le" in command("trade-offs", files[0]).stdout
    command("trade-offs", files[1], status=2)
    command("report", *files, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<h2>Data</h2>") == 1 and page.count("<img") >= 4
    assert "33 trials of 11 participants are kept" in page and "the people &lt;p1&gt;" in page
    assert "bootstrap samples of the 11 people" in page and "<p2>" not in page


def test_a_utility_may_turn_out_negative():
    small = {"participants": 40, "search_participants": 4, "evaluations": 24, "free": []}
    human = [{"at": 1, "mean": 0.3}]
    project = workbench.open_project("probability-learning").changed(small, repeat=1, ul=False)
    project = project.changed(measures=[dict(project.task.measures[0]) | {"human": human}])
    found = workbench.fit(project, ["guess-j:u"], workers=0)
    assert found.parameters["guess-j:u"] == pytest.approx(2**0.5 * np.log(0.3 / 0.7), abs=0.5)
