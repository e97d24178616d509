"""Which line is longer? Each has a button beside it, and the model clicks one.

Run it with: workbench script longer_line.py --trust
"""

import actr

actr.load_act_r_model("longer_line.lisp")

clicks = []
actr.add_command("choose", lambda row: clicks.append((row, actr.get_time())))


def trial(top, bottom):
    """Show two lines of these lengths. Return the row that is chosen, and the time in seconds."""
    actr.reset()
    clicks.clear()
    window = actr.open_exp_window("Lines", visible=False, width=400, height=200)
    for row, y, length in ("top", 50, top), ("bottom", 150, bottom):
        actr.add_button_to_exp_window(window, text=row, x=10, y=y - 10, action=["choose", row])
        actr.add_line_to_exp_window(window, [100, y], [100 + length, y], "blue")
    actr.install_device(window)
    actr.start_hand_at_mouse()
    actr.run(10)
    row, time_ms = clicks[0]
    return row, time_ms / 1000


if __name__ == "__main__":
    print("top  bottom  chosen  seconds")
    for top, bottom in (200, 80), (60, 240), (150, 140):
        row, seconds = trial(top, bottom)
        print(f"{top:3}  {bottom:6}  {row:6}  {seconds:7.3f}")
