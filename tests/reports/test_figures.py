import re
import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app_for
from workbench.errors import WorkbenchError
from workbench.experiments.comparison import Comparison, ConditionMean
from workbench.reports.experiment_figure import means_plot
from workbench.reports.figures import figure_bytes, figure_pixels
from workbench.tasks.measures import HumanMean, Measure
from workbench.tasks.people import trials_text


def plot_of(by, conditions):
    means = [
        ConditionMean(at, 5, 0.5 + n / 50, 0.45, 0.9, 0.6, 0.02, 0)
        for n, at in enumerate(conditions)
    ]
    human = [HumanMean(at=at, mean=0.6) for at in conditions]
    measure = Measure(name="Time", by=by, trials="correct", human=human)
    return means_plot([Comparison(measure, tuple(means))])


def words(svg):
    return {text.strip() for text in ElementTree.XML(svg).itertext()}


@pytest.mark.parametrize(
    ("by", "conditions"),
    [
        (["condition"], [("",)]),
        (["condition"], [(f"condition {n}",) for n in range(16)]),
        (["kind"], [("a rare word after an unrelated prime",), ("pseudohomophone_nonword",)]),
        (["prime", "size"], [(a, b) for a in "abcde" for b in "124"]),
    ],
)
def test_a_figure_fits_a_page_and_names_all_that_it_shows(by, conditions):
    figure = plot_of(by, conditions).figure()
    figure_pixels(figure, 60)
    (legend,), drawn = figure.legends, figure.get_tightbbox()
    assert figure.get_figwidth() <= 7
    assert drawn.x0 >= 0 and drawn.x1 <= figure.get_figwidth()
    assert [t.get_text() for t in legend.get_texts()] == ["Model (95% CI)", "People (±1 SE)"]
    assert not any(legend.get_window_extent().overlaps(a.get_tightbbox()) for a in figure.axes)
    assert len(figure.axes[-1].get_xticklabels()) == len({at[-1] for at in conditions})
    model, people = (each.lines[0] for each in figure.axes[0].containers)
    assert model.get_color() != people.get_color() and model.get_marker() != people.get_marker()
    assert figure.axes[0].get_title().startswith("Correct trials only")


@pytest.fixture(scope="module")
def flanker():
    project = workbench.open_project("flanker")
    people = [
        (person, condition, rt, correct)
        for person in "ab"
        for condition in ("compatible", "incompatible")
        for rt, correct in ((0.5, 1), (0.6, 1), (0.7, 1), (0.2, 0), (5.0, 1))
    ]
    data = trials_text(("participant", "condition", "rt", "correct"), people)
    project = project.changed({"people.data": data, "people.slowest": 2})
    return workbench.simulate(project, participants=6, workers=0, store=False)


def test_distributions_hold_the_trials_that_the_measure_counts(flanker):
    found = workbench.contents(flanker)
    table = found.table("quantiles").set_index(["condition", "source"])
    assert table.loc["compatible", "people"][["trials", "q0.5"]].tolist() == [6, 0.6]
    own = flanker.table.query("condition == 'incompatible' and correct == 1").rt
    assert table.loc["incompatible", "model"]["q0.3"] == pytest.approx(own.quantile(0.3))
    (axes,) = found.figure("distributions", panels=["incompatible"]).axes
    drawn = {patch.get_label(): patch.get_data() for patch in axes.patches}
    for who, mean in ("Model", 1000 * own.mean()), ("People", 600):
        shares, edges, _ = drawn[who]
        assert shares.sum() == pytest.approx(1)
        assert shares @ edges[:-1] <= mean <= shares @ edges[1:]


def test_options_change_units_and_refuse_nonsense(flanker):
    found = workbench.contents(flanker)
    usual, seconds = (found.figure(time_unit=unit).axes[0] for unit in ("ms", "s"))
    assert np.allclose(usual.get_ylim(), 1000 * np.array(seconds.get_ylim()))
    for options, message in [
        ({"widht": 3}, "Did you mean width"),
        ({"width": 85}, "between 1 and 60 in"),
        ({"colours": ["red"]}, "like #0072B2"),
        ({"panels": ["Acuracy"]}, "Did you mean accuracy"),
    ]:
        with pytest.raises(WorkbenchError, match=message):
            found.figure(**options)
    with pytest.raises(WorkbenchError, match="Its figures are means, distributions"):
        found.figure("pie")


def test_the_terminal_writes_a_figure_at_exactly_its_size(flanker, tmp_path):
    path = str(workbench.save_result(flanker, tmp_path / "one.actrsim").path)
    files = [tmp_path / f"f.{kind}" for kind in ("png", "svg", "pdf")]
    options = "--set size_unit=mm --set width=127 --set height=50.8 --set dpi=100 --panel Accuracy"
    call = [
        "figure",
        path,
        *options.split(),
        "--label",
        "condition=Flankers",
        "--colour",
        "#123456",
    ]
    done = CliRunner().invoke(app_for("figure"), call + [f"-o{file}" for file in files])
    assert done.exit_code == 0, done.output
    png, svg, pdf = (file.read_bytes() for file in files)
    assert struct.unpack(">II", png[16:24]) == (500, 200)
    assert b'width="360pt" height="144pt"' in svg and b"#123456" in svg
    assert re.search(rb"MediaBox \[ 0 0 360 144 \]", pdf)
    assert {"Flankers", "Accuracy"} <= words(svg) and "Response time (ms)" not in words(svg)
    assert "distributions" in CliRunner().invoke(app_for("figure"), ["figure", path]).stdout


def test_a_comparison_has_a_reference_line_and_no_caption():
    project = workbench.open_project("lexical-decision").changed(agent="q", episodes=10)
    runs = [workbench.train(project, seed=seed, store=False) for seed in (1, 2)]
    comparison = workbench.compare(runs)
    figure = comparison.figure()
    texts = words(figure_bytes(figure, "svg"))
    assert {"Reference (nothing withheld)", "95% CI over seeds", "Episode"} <= texts
    assert "Lines are means" in comparison.caption and "Lines are" not in " ".join(texts)
    assert figure.axes[0].lines[-1].get_ydata()[0] == runs[0].summary.reference.steps


def test_a_sweep_draws_times_in_their_unit_beside_peoples_trials(flanker):
    sweep = workbench.sweep(
        flanker.project, {":dat": [0.05, 0.1]}, of="participants", participants=1, workers=0
    )
    (axes,) = workbench.sweep_figure(sweep, "Response time[*]").axes
    assert axes.get_ylabel().endswith("(ms)") and axes.containers[-1].get_label() == "People"
    assert np.nanmean(axes.containers[-1].lines[0].get_ydata().astype(float)) == pytest.approx(600)


def test_without_people_the_answer_gives_the_means():
    results = workbench.simulate("task-switching", participants=2, workers=0, store=False)
    low, high = sorted(results.comparisons[0].conditions, key=lambda each: each.mean)
    expected = f"from {1000 * low.mean:.0f} ms ({low.at[0]}) to {1000 * high.mean:.0f} ms"
    assert expected in workbench.contents(results).answer


def test_counts_of_exclusions_are_in_the_caption_and_not_in_the_figure(flanker):
    plot = workbench.contents(flanker).plot()
    assert "4 too slow" in plot.caption and any("4 too slow" in text for text in flanker.warnings)
    for figure in (plot.figure(), workbench.results_figure(flanker)):
        assert "too slow" not in figure.get_suptitle()


@pytest.mark.parametrize(("width", "height", "columns"), [(4, 2, 2), (4.5, 7, 1)])
def test_panels_are_arranged_to_suit_a_given_size(flanker, width, height, columns):
    figure = workbench.results_figure(flanker, width=width, height=height)
    assert figure.axes[0].get_gridspec().ncols == columns
