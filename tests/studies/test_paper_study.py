import csv
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.errors import FileError
from workbench.jobs import Cancelled, Progress
from workbench.studies import shuttle_study
from workbench.studies.paper_study import run_study
from workbench.studies.paper_study.results import settled_at
from workbench.studies.paper_study.table import as_text


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return run_study(tmp_path_factory.mktemp("study"), seeds=1, episodes=20)


def test_it_writes_two_figures_and_the_runs(study):
    starts = [(path.suffix, path.read_bytes()[:4]) for path in study.files[:-1]]
    assert starts == [(".png", b"\x89PNG"), (".pdf", b"%PDF")] * 2
    runs = [workbench.load_run(run.path) for run in study.runs]
    assert sum(run.summary.episodes for run in runs) == 6 * 20


def test_the_table_sets_our_numbers_beside_the_papers(study):
    with study.files[-1].open(newline="") as file:
        rows = list(csv.DictReader(file))

    def cells(measure):
        return [(row["paper"], row["ours"]) for row in rows if row["measure"] == measure]

    assert cells("Steps in a perfect episode") == [("12", "10"), ("18", "18"), ("34", "34")]
    assert all(ours.isdigit() for _, ours in cells("Spurious states"))
    for (_, ours), states in zip(
        cells("Most chosen, the paper's states"), [36, 48, 108], strict=True
    ):
        assert f" of {states};" in ours
    assert "retrieving 82 of 108" in as_text(study.rows)


def test_a_curve_settles_where_it_stays_near_the_reference(study):
    run = study.runs[0]
    steps = run.summary.reference.steps * np.repeat([0.7, 1, 1.2, 1.04], [300, 200, 500, 2000])
    run = replace(run, curves={"steps": steps, "accuracy": np.full(3000, 0.9)})
    assert (settled_at(run, "steps"), settled_at(run, "accuracy")) == (1100, None)


def test_a_stopped_study_writes_nothing(tmp_path):
    with pytest.raises(Cancelled):
        run_study(tmp_path / "study", 1, progress=Progress(Progress.cancel))
    assert not list((tmp_path / "study").iterdir())


def test_a_study_that_is_stopped_in_its_last_audit_writes_nothing(tmp_path, monkeypatch):
    def stop_in_audit(run, progress, project):
        audited.append(run)
        if len(audited) == len(shuttle_study.CONDITIONS):
            whole.cancel()
        return run

    audited, whole = [], Progress()
    monkeypatch.setattr("workbench.training.trainer.audit_run", stop_in_audit)
    with pytest.raises(Cancelled):
        shuttle_study.run_study(tmp_path / "study", 1, 1, workers=0, progress=whole)
    assert not list((tmp_path / "study").iterdir())


def test_a_bad_folder_is_found_before_training(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FileError, match="cannot be written"):
        run_study(
            tmp_path / "file" / "study", 1, progress=Progress(lambda _: pytest.fail("It trained."))
        )
