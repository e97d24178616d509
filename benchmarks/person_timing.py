"""How exact a person's times are: `xvfb-run -a python benchmarks/person_timing.py [TRIALS]`.

This process plays the person. It watches the middle of the screen, and a known time after a square
appears, it has xdotool press a key. The error is the recorded time less that true one, so it
includes xdotool's own delay. It needs xdotool and openbox.
"""

import csv
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QGuiApplication

PROJECT = """format = 3
model = "(define-model m)"
[tasks.t]
advance = "any-key"
timeout = 5.0
feedback_right = " "
feedback_time = 0.2
repeat = {trials}
trials = [{{ shape = "square", color = "red", width = 100, height = 100, key = "j" }}]
"""
SCRIPT = """import actr
keys = []
actr.add_command("key", lambda model, key: keys.append(actr.get_time(model)))
actr.monitor_command("output-key", "key")
window = actr.open_exp_window("Timing")
actr.process_events()
print("rt")
for _ in range({trials}):
    actr.add_button_to_exp_window(window, x=100, y=100, width=100, height=100, color="red")
    keys.clear()
    start = actr.get_time(False)
    while not keys:
        actr.process_events()
    print((keys[0] - start) / 1000)
    actr.clear_exp_window(window)
    while actr.get_time(False) < keys[0] + 200:
        actr.process_events()
"""


def errors_ms(words, trials, ending):
    screen = QGuiApplication.primaryScreen()
    middle = screen.geometry().center()

    def wait_until(is_red):
        while True:
            pixel = screen.grabWindow(0, middle.x(), middle.y(), 1, 1).toImage().pixelColor(0, 0)
            if (pixel.red() - pixel.green() > 50) == is_red:
                return time.perf_counter()
            time.sleep(0.0002)

    def press(key):
        print(f"key --delay 0 {key}", file=keyboard.stdin, flush=True)
        return time.perf_counter()

    keyboard = subprocess.Popen(["xdotool", "-"], stdin=subprocess.PIPE, text=True)
    program = subprocess.Popen([sys.executable, "-m", "workbench", *words], stdout=subprocess.PIPE)
    time.sleep(8)
    press("Return")
    true_times = []
    for _ in range(trials):
        onset = wait_until(True)
        time.sleep(random.uniform(0.2, 0.4))
        true_times.append(press("j") - onset)
        wait_until(False)
    for key in ending:
        time.sleep(2)
        press(key)
    keyboard.communicate()
    rows = csv.DictReader(program.communicate()[0].decode().splitlines())
    return [1000 * (float(row["rt"]) - true) for row, true in zip(rows, true_times, strict=True)]


def main():
    trials = int(sys.argv[1]) if sys.argv[1:] else 100
    _application = QGuiApplication([])
    with TemporaryDirectory() as folder, subprocess.Popen("openbox") as manager:
        project, script = Path(folder, "timing.actrproj"), Path(folder, "timing.py")
        project.write_text(PROJECT.format(trials=trials))
        script.write_text(SCRIPT.format(trials=trials))
        try:
            for words, ending in [
                (["participate", str(project)], ["Escape"]),
                (["script", str(script), "--trust"], []),
            ]:
                errors = sorted(errors_ms(words, trials, ending))
                print(
                    f"workbench {words[0]}: median {statistics.median(errors):+.1f} ms,"
                    f" SD {statistics.stdev(errors):.1f} ms,"
                    f" from {errors[0]:+.1f} to {errors[-1]:+.1f} ms, in {trials} trials"
                )
        finally:
            manager.terminate()


if __name__ == "__main__":
    main()
