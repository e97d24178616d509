"""Tabular training on 4-stim beside pyactr on the same model: `python benchmarks/training.py`.

A step is one conflict resolution on both sides. Ours includes the agent, the evaluations and
the reset of each episode. pyactr's includes no agent, and its time to build the model is left out.
"""

import contextlib
import time
import warnings

import pyactr
import simpy

import workbench

TARGET = 40
STIMULI = ["elephant", "blicket", "dog", "wug", "FINISHED"]
CENTRE = (160, 106)

RULES = {
    "retrieving": """=g> isa task state retrieving
        =visual> isa _visual value =letters value ~FINISHED ?manual> state free
        ==> =g> isa task state looked_up +retrieval> isa word form =letters""",
    "lexeme retrieved": """=g> isa task state looked_up ?retrieval> buffer full state free
        ==> =g> isa task state retrieving ~retrieval> +manual> isa _manual cmd press_key key J""",
    "no lexeme found": """=g> isa task state looked_up ?retrieval> buffer empty state error
        ==> =g> isa task state retrieving +manual> isa _manual cmd press_key key F""",
    "finished": """=g> isa task state retrieving =visual> isa _visual value FINISHED
        ==> =g> isa task state done""",
}


def pyactr_simulation():
    screen = pyactr.Environment(focus_position=CENTRE)
    model = pyactr.ACTRModel(screen, motor_prepared=True, automatic_visual_search=False)
    for form in ("elephant", "dog"):
        model.decmem.add(pyactr.makechunk(typename="word", form=form))
    model.goal.add(pyactr.makechunk(typename="task", state="retrieving"))
    for name, rule in RULES.items():
        model.productionstring(name=name, string=rule)
    simulation = model.simulation(
        trace=False,
        gui=False,
        environment_process=screen.environment_process,
        stimuli=[{1: {"text": text, "position": CENTRE}} for text in STIMULI],
        triggers=["J", "F", "J", "F", ""],
        times=2,
    )
    return simulation


def pyactr_rate(episodes=100):
    """Conflict resolutions per CPU second, and per episode."""
    steps, seconds = 0, 0.0
    for _ in range(episodes):
        simulation, last = pyactr_simulation(), None
        start = time.process_time()
        while last is None or last.action != "RULE FIRED: finished":
            try:
                simulation.step()
            except simpy.core.EmptySchedule:
                raise SystemExit("The pyactr model did not finish the task.") from None
            event = simulation.current_event
            steps += event is not last and event.action == "CONFLICT RESOLUTION"
            last = event
        seconds += time.process_time() - start
    return steps / seconds, steps / episodes


def our_rate():
    summary = workbench.train("lexical-decision", task="4-stim", store=False).summary
    return summary.steps / summary.cpu_seconds


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pyactr.chunktype("task", "state")
    pyactr.chunktype("word", "form")
    with contextlib.redirect_stdout(None):  # It prints each screen.
        theirs, per_episode = max(pyactr_rate() for _ in range(3))
    ours = max(our_rate() for _ in range(3))
    print(f"pyactr     {theirs:>9,.0f} steps/s ({per_episode:.0f} an episode)")
    print(f"workbench  {ours:>9,.0f} steps/s")
    print(f"ratio      {ours / theirs:>9.1f} (target {TARGET})")
