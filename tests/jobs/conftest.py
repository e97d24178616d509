import time
from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def chores(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return import_module("chores")


@pytest.fixture
def wait_for():
    def wait_for(condition):
        while not (result := condition()):  # The suite's time-out ends a wait in vain.
            time.sleep(0.02)
        return result

    return wait_for
