"""Work for the workers in these tests. They import it by its name."""

import os
import time
from contextlib import suppress
from pathlib import Path

from workbench.jobs import Cancelled


def reciprocal(number, progress):
    progress.update(10)
    return 1 / number


def process_id(_, progress):
    return os.getpid()


def die(marker, progress):
    """Ends its process, unless the marker shows that it has done so before. None: always."""
    if marker is None or not Path(marker).exists():
        marker and Path(marker).touch()
        os._exit(9)
    return "survived"


def linger(marker, progress):
    Path(marker).write_text(str(os.getpid()))
    with suppress(Cancelled):
        while True:
            progress.update(1)
            time.sleep(0.01)
    Path(marker).with_suffix(".stopped").touch()
    return "stopped"
