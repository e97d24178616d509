import os
import time
from importlib.util import find_spec

import pytest

from workbench.errors import WorkbenchError

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Keeps each test's runs and preferences out of the user's own."""
    folder = tmp_path / "user-data"
    monkeypatch.setenv("WORKBENCH_DATA", str(folder))
    return folder


@pytest.fixture
def wait_for():
    def wait_for(condition):
        while not (result := condition()):  # The suite's time-out ends a wait in vain.
            time.sleep(0.02)
        return result

    return wait_for


def skip_without_torch():
    """PyTorch is optional, so a test that turns out to need it is skipped without it."""
    try:
        return (yield)
    except WorkbenchError as error:
        if "needs PyTorch" in str(error) and not find_spec("torch"):
            pytest.skip("PyTorch is not installed")
        raise


pytest_runtest_setup = pytest_runtest_call = pytest.hookimpl(wrapper=True)(skip_without_torch)
