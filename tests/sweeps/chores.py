"""Work for the workers in these tests. They import it by its name."""

import os
import time
from pathlib import Path


def reciprocal(number, go_on):
    go_on(10)
    return 1 / number


def process_id(_, go_on):
    return os.getpid()


def die(marker, go_on):
    """Ends its process, unless the marker shows that it has done so before. None: always."""
    if marker is None or not Path(marker).exists():
        marker and Path(marker).touch()
        os._exit(9)
    return "survived"


def linger(marker, go_on):
    Path(marker).write_text(str(os.getpid()))
    while go_on(1):
        time.sleep(0.01)
    Path(marker).with_suffix(".stopped").touch()
    return "stopped"
