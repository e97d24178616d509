"""Is the digit odd or even? The model presses F or J, and gets quicker with practice.

Run it with: workbench script odd_or_even.py --trust
It is also the task of the example project odd-or-even.
"""

import random

import actr

actr.load_act_r_model("odd_or_even.lisp")

presses = []
actr.add_command("note-key", lambda model, key: presses.append((key, actr.get_time())))
actr.monitor_command("output-key", "note-key")


def trial(window, digit):
    """Show a blank and then a digit. Return the first key, and its time in milliseconds."""
    actr.clear_exp_window(window)
    actr.run_full_time(0.5)
    presses.clear()
    actr.add_text_to_exp_window(window, str(digit), x=150, y=100)
    start = actr.get_time()
    actr.run_full_time(2)
    return (presses[0][0], presses[0][1] - start) if presses else (None, None)


def experiment(blocks):
    """Run one participant. Each block has the digits from 1 to 8, in a new order."""
    actr.reset()
    window = actr.open_exp_window("Odd or even", visible=False)
    actr.install_device(window)
    results = []
    for block in range(1, blocks + 1):
        for digit in random.sample(range(1, 9), 8):
            key, time = trial(window, digit)
            right = key == ("f" if digit % 2 else "j")
            row = {"block": block, "digit": digit, "key": key, "time": time, "correct": right}
            results.append(row)
    return results


if __name__ == "__main__":
    print("block  digit  key    ms")
    for row in experiment(2):
        print("{block:5}  {digit:5}  {key:3}  {time:4}".format(**row))
