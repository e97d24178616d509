from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def chores(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return import_module("chores")
