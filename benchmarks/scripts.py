"""Small experiments shaped like published ones, in trials per CPU second: `python scripts.py`."""

import gc
import sys
from functools import partial
from pathlib import Path

from engine import best_time

from workbench import actr

WORDS = [f"word{number}" for number in range(20)]


def study_list(trials):
    """Two screens a trial, a key monitor, and a memory that learns."""
    for trial in range(trials):
        if trial % 100 == 0:
            actr.reset()
            window = actr.open_exp_window("Study", visible=False)
            actr.install_device(window)
        for text in WORDS[trial % 20], "+":
            actr.clear_exp_window(window)
            actr.add_text_to_exp_window(window, text, x=100, y=100)
            actr.run_full_time(3)


def instances(trials):
    """No screen: the script sets the goal, and a hook gives the similarity of numbers."""
    for trial in range(trials):
        if trial % 100 == 0:
            actr.reset()
        actr.mod_focus("step", "recall", "amount", actr.random(20))
        actr.run_full_time(5)


def reloading(trials):
    """A reset and new parameters for every trial."""
    for trial in range(trials):
        actr.reset()
        actr.set_parameter_value(":ans", 0.1 + trial % 5 / 10)
        actr.mod_focus("step", "recall", "amount", 3)
        actr.run(5)


if __name__ == "__main__":
    gc.freeze()  # As `workbench script` does.
    gc.set_threshold(100_000, 50, 100)
    actr.start_afresh(Path(__file__).parent / "models")
    actr.add_command("closeness", lambda a, b: abs(a - b) / -20 if type(b) is int else None)
    actr.add_command("pressed", lambda model, key: actr.get_time())
    actr.monitor_command("output-key", "pressed")
    actr.load_act_r_model("instances.lisp")
    for name in sys.argv[1:] or ("study_list", "instances", "reloading"):
        seconds = best_time(partial(globals()[name], 2000), 3)
        print(f"{name:<12}{2000 / seconds:>10,.0f} trials/s")
