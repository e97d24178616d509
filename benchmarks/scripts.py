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


def hearing(trials):
    """Hardly any simulation: the script puts examples in memory, and reads a buffer back."""
    for trial in range(trials):
        if trial % 100 == 0:
            actr.reset()
        for _ in range(3):
            actr.set_buffer_chunk("imaginal", ["amount", actr.random(20)])
            actr.chunk_slot_value(actr.buffer_read("imaginal"), "amount")
            actr.clear_buffer("imaginal")
        actr.run_full_time(1)


def salience(chunk):
    goal = actr.buffer_chunk("goal")[0]
    return float(actr.chunk_slot_value(chunk, "amount") == actr.chunk_slot_value(goal, "amount"))


def reading_hook(trials):
    """A hook that reads the slots of every candidate for retrieval."""
    for trial in range(trials):
        if trial % 100 == 0:
            actr.reset()
            actr.set_parameter_value(":cmdt", False)
            actr.set_parameter_value(":activation-offsets", "'salience'")
        actr.mod_focus("step", "recall", "amount", actr.random(20))
        actr.run_full_time(5)


def logging(trials):
    """After each trial, the script notes every rule's utility and a memory's last activation."""
    for _ in range(trials // 100):
        actr.reset()
        for _ in range(100):
            actr.mod_focus("step", "recall", "amount", actr.random(20))
            actr.run_full_time(5)
            actr.hide_output()
            for rule in actr.all_productions():
                actr.spp(rule, ":u")
            actr.sdp("first", ":last-retrieval-activation")
            actr.unhide_output()


def timing(trials):
    """The temporal module ticks all through each trial."""
    actr.reset()
    for _ in range(trials):
        actr.mod_focus("step", "wait")
        actr.run_full_time(5)


EXPERIMENTS = study_list, instances, reloading, hearing, reading_hook, logging, timing

if __name__ == "__main__":
    gc.freeze()  # As `workbench script` does.
    gc.set_threshold(100_000, 50, 100)
    actr.start_afresh(Path(__file__).parent / "models")
    actr.add_command("closeness", lambda a, b: abs(a - b) / -20 if type(b) is int else None)
    actr.add_command("salience", salience)
    actr.add_command("pressed", lambda model, key: actr.get_time())
    actr.monitor_command("output-key", "pressed")
    actr.load_act_r_model("instances.lisp")
    for name in sys.argv[1:] or [each.__name__ for each in EXPERIMENTS]:
        seconds = best_time(partial(globals()[name], 2000), 3)
        print(f"{name:<14}{2000 / seconds:>10,.0f} trials/s")
