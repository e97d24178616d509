import json
import runpy
from pathlib import Path
from random import Random

import numpy as np
import pytest
import safetensors.numpy
from safetensors import safe_open

import workbench
from workbench.errors import FileError
from workbench.jobs import Progress
from workbench.project import store


@pytest.fixture
def path():
    training = workbench.Training(workbench.open_project("lexical-decision"))
    training.step()
    return workbench.finish(training, Progress(Progress.cancel)).path


def tamper(path, change):
    """`change` gets the file's header, arrays and details, and alters them."""
    with safe_open(path, "numpy") as file:
        header = file.metadata()
    del header["checksums"]  # As in a released file. They would refuse any change.
    arrays = safetensors.numpy.load(path.read_bytes())
    details = json.loads(arrays["details"].tobytes())
    change(header, arrays, details)
    arrays["details"] = np.frombuffer(json.dumps(details).encode(), np.uint8)
    path.write_bytes(safetensors.numpy.save(arrays, header))


@pytest.mark.parametrize("share", [0, 0.001, 0.2, 0.99])
def test_a_file_that_was_cut_short_is_called_damaged(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    with pytest.raises(FileError, match="damaged"):
        workbench.load_run(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda header, arrays, details: header.update(summary="{}"),
        lambda header, arrays, details: arrays.pop("evaluations.solved"),
        lambda header, arrays, details: arrays.update({"curves.steps": np.zeros(7)}),
        lambda header, arrays, details: details.update(project=3),
        lambda header, arrays, details: details["findings"][0].update(row=10**6),
    ],
)
def test_a_file_whose_parts_disagree_is_called_damaged(path, change):
    tamper(path, change)
    with pytest.raises(FileError, match="damaged"):
        workbench.load_run(path)


def test_a_damaged_agent_is_reported_when_it_is_needed(path):
    tamper(path, lambda header, arrays, details: arrays.pop("agent.q"))
    with pytest.raises(FileError, match="does not fit"):
        workbench.resume(path)
    with pytest.raises(FileError, match="does not fit"):
        workbench.induce(workbench.load_run(path))


def test_a_newer_file_asks_for_an_update(path):
    tamper(path, lambda header, arrays, details: header.update(format="99"))
    with pytest.raises(FileError, match="Update to open it"):
        workbench.load_run(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileError, match=r"gone\.actrrun.*cannot be read"):
        workbench.load_run(tmp_path / "gone.actrrun")


def test_a_changed_bit_never_changes_a_number(path):
    data, random, whole = path.read_bytes(), Random(0), workbench.load_run(path)
    refused = 0
    for _ in range(300):
        changed = bytearray(data)
        changed[random.randrange(len(data))] ^= 1 << random.randrange(8)
        path.write_bytes(changed)
        try:
            np.testing.assert_equal(vars(workbench.load_run(path)), vars(whole))
        except FileError:
            refused += 1
    assert refused > 250


def test_a_part_over_its_limit_is_refused(path, monkeypatch):
    for part in store.MOST_MB:
        with monkeypatch.context() as patch, pytest.raises(FileError, match=f"{part} is over"):
            patch.setitem(store.MOST_MB, part, 0)
            workbench.load_run(path)


def test_randomly_damaged_runs_work_or_are_refused_in_words(tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "fuzz_runs.py"))
    assert not script["faults"](tmp_path, 36)
