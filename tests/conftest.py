import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Keeps each test's runs and preferences out of the user's own."""
    folder = tmp_path / "user-data"
    monkeypatch.setenv("WORKBENCH_DATA", str(folder))
    return folder
