"""Listing, labelling, comparing and exporting stored runs, in Python and in the terminal."""

import csv
import json
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.jobs import Progress
from workbench.reports.figures import figure_bytes

AWKWARD = '=<script>alert("$x$")</script> café'


@pytest.fixture
def project(tmp_path):
    changed = workbench.open_project("lexical-decision").changed(episodes=10)
    return workbench.save_project(changed, tmp_path / "mine.actrproj")


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_band_is_the_t_interval_over_seeds(project):
    runs = [workbench.train(project, seed=seed, episodes=200) for seed in (1, 2, 3)]
    (group,) = workbench.compare(workbench.stored_runs(project)).groups
    blocks = np.array([run.curves["return"].reshape(100, 2).mean(axis=1) for run in runs])
    curve = group.curves["return"]
    assert (group.block, curve.first[1], curve.last[1]) == (2, 3, 4)
    assert curve.mean == pytest.approx(blocks.mean(axis=0))
    interval = stats.ttest_1samp(blocks[:, 7], 0).confidence_interval()
    assert (curve.low[7], curve.high[7]) == pytest.approx(tuple(interval))
    greedy = np.mean([run.evaluations["return"][14:16] for run in runs])
    assert group.curves["greedy_return"].mean[7] == pytest.approx(greedy)
    (early,) = workbench.compare(runs, "range", episodes=30).groups
    assert (
        early.curves["steps"].high.tolist()
        == np.max([r.curves["steps"][:30] for r in runs], 0).tolist()
    )


def test_a_repeated_seed_counts_once_and_a_stopped_run_as_far_as_it_got(project):
    training = workbench.Training(project.changed(seed=2))
    while training.episode < 4:
        training.step()
    whole = workbench.train(project)
    comparison = workbench.compare([whole, training.result(), workbench.train(project)])
    curve = comparison.groups[0].curves["return"]
    assert curve.seeds.tolist() == [2] * 4 + [1] * 6
    assert curve.mean[4:].tolist() == whole.curves["return"][4:].tolist()
    assert np.isnan(curve.low[4:]).all()
    assert "1 left out" in comparison.caption and "ended early" in comparison.caption


def test_groups_are_told_apart_by_what_mattered_to_training(project):
    changes = [
        {},
        {"seed": 2, "description": "other", "agents.sarsa.alpha": 0.5, "tasks.4-stim.timeout": 9},
        {"alpha": 0.5},
        {":lf": 0.2},
        {"model": project.model.replace('key "f"', 'key "d"')},
    ]
    runs = [workbench.train(project.changed(change), store=False) for change in changes]
    runs[1] = replace(
        runs[1], summary=runs[1].summary.model_copy(update={"condition": ""})
    )  # As released.
    groups = workbench.compare(runs).groups
    assert [len(group.runs) for group in groups] == [2, 1, 1, 1]
    usual = {"model": "version 1", "agent.alpha": 0.001, ":lf": 0.05}
    own = [{}, {"agent.alpha": 0.5}, {":lf": 0.2}, {"model": "version 2"}]
    assert [group.settings for group in groups] == [usual | each for each in own]
    assert len({group.label for group in groups}) == 4


def test_models_pomdps_and_agents_overlay_in_the_terminal(project, tmp_path):
    workbench.label_run(workbench.train(project, agent="planner").path, "_" + AWKWARD)
    workbench.train(project)
    workbench.train("tiger", episodes=5)
    figure, table = tmp_path / "a.svg", tmp_path / "a.csv"
    result = command("compare", project.path, "tiger", "--log", "-o", figure, "-o", table, "--json")
    groups = json.loads(result.stdout)["groups"]
    assert [group["settings"]["agent"] for group in groups] == ["planner", "q", "dual-policy"]
    assert f"_{AWKWARD} (n = 1)" in unescape(figure.read_text("utf-8"))
    measures = {row["measure"] for row in rows_of(table) if row["agent"] == "dual-policy"}
    assert "queries" in measures and "accuracy" not in measures
    assert "1-stim, q" in command("compare", project.path, "--agent", "q").stdout
    assert "There are runs of" in command("compare", project.path, "--task", "9-stim").stderr


def test_a_run_is_labelled_deleted_and_brought_back(project, tmp_path):
    path = workbench.train(project).path
    assert command("label-run", project.path, "--name", AWKWARD, "--note", "a\nb").exit_code == 0
    assert AWKWARD in command("runs", project.path, "--csv", tmp_path / "runs.csv").stdout
    (row,) = rows_of(tmp_path / "runs.csv")
    assert (row["name"], row["note"], row["episodes"]) == (f"'{AWKWARD}", "a\nb", "10")
    content = path.read_bytes()
    deleted = re.search('"(.*)"', command("delete-run", path).stderr)[1]
    assert workbench.stored_runs(project) == []
    assert deleted in command("runs", project.path, "--deleted").stdout
    assert command("undelete-run", deleted).exit_code == 0
    assert path.read_bytes() == content
    for slip in (("delete-run",), ("runs", project.path, "--csv"), ("report", path, "-o")):
        assert command(*slip, project.path).exit_code == 1
    assert workbench.open_project(project.path) == project


def test_a_restored_project_repeats_its_run(project, tmp_path):
    run, restored = workbench.train(project, seed=5, alpha=0.3), tmp_path / "then.actrproj"
    assert command("restore-project", run.path, "-o", restored).exit_code == 0
    assert np.array_equal(workbench.train(restored).table.values, run.table.values)
    assert "exists already" in command("restore-project", run.path, "-o", project.path).stderr


def test_each_table_holds_the_runs_own_numbers(project, tmp_path):
    run, path = workbench.train(project), tmp_path / "table.csv"

    def table(name):
        assert (
            command("report", run.path, "--table", name, "-o", path, "--overwrite").exit_code == 0
        )
        return rows_of(path)

    assert [float(row["return"]) for row in table("curves")] == run.curves["return"].tolist()
    assert [int(row["solved"]) for row in table("evaluations")] == run.evaluations[
        "solved"
    ].tolist()
    values = [float(row["value"]) for row in table("values")]
    assert values == run.table.values.ravel().tolist()
    assert [float(row["value"]) for row in table("history") if row["episode"] == "10"] == values
    assert [row["message"] for row in table("findings")] == [f.message for f in run.findings] != []


@pytest.mark.parametrize("example", ["lexical-decision", "tiger", "hanoi"])
def test_a_report_stands_alone_and_keeps_text_as_text(example, tmp_path):
    run = workbench.train(workbench.open_project(example).changed(description=AWKWARD), episodes=3)
    workbench.label_run(run.path, AWKWARD, AWKWARD)
    assert command("report", example, "-o", tmp_path / "run.html").exit_code == 0
    page = (tmp_path / "run.html").read_text("utf-8")
    assert "<script" not in page and f"<h1>{AWKWARD}</h1>" in unescape(page)
    assert re.findall(r'(?:src|href)="(?!#)(.{5})', page) == ["data:"]
    assert run.project_text in unescape(page) and f"{run.table.values.max():.4f}" in page


def test_a_run_with_no_episodes_still_exports(project, tmp_path):
    run = workbench.finish(workbench.Training(project), Progress(Progress.cancel))
    assert figure_bytes(workbench.curves_figure(run), "svg")
    assert workbench.run_table(run, "history").empty
    with pytest.raises(workbench.WorkbenchError, match="no runs with finished episodes"):
        workbench.compare([run])


def test_a_damaged_latest_run_is_passed_over_with_a_warning(project, caplog):
    workbench.train(project, seed=7)
    workbench.train(project).path.write_bytes(b"")
    assert "seed 7" in command("audit", project.path).stdout
    assert "damaged" in caplog.text and "damaged" in command("runs", project.path).stderr


def test_a_label_names_only_the_features_that_tell_groups_apart(project):
    seen = [["goal.state"], ["goal.state", "visual.value"]]
    runs = [workbench.train(project, store=False, observe=features) for features in seen]
    labels = [group.label for group in workbench.compare(runs).groups]
    assert labels == ["observe no more", "observe also visual.value"]
