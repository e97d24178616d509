import re
from itertools import pairwise
from math import log
from pathlib import Path
from random import Random

import pytest

import workbench
from workbench import Breakpoints, WorkbenchError
from workbench.debugger.moment import verdict_on
from workbench.debugger.playback import PlainPlayback
from workbench.debugger.recorder import Recorder
from workbench.learning.snapshot import take_snapshot
from workbench.tasks.table import read_screens

CASES = sorted((Path(__file__).parents[1] / "conformance" / "cases").glob("*.lisp"))

RECALL = """(define-model recall
(sgp :esc t :bll 0.5 :ol nil :ans 0.2 :rt -3 :lf 0.1 :mas 2 :ga 1 :seed (3 0))
(chunk-type fact key colour) (define-chunks red blue)
(add-dm (a key 1 colour red) (b key 1 colour blue) (c key 2))
(goal-focus (key 1 colour red))
(p ask =goal> key =k ?retrieval> buffer empty state free ==> +retrieval> key =k)
(p use =retrieval> key 1 ==>)
(p rival =retrieval> key 1 ==>)
(spp use :u 2))"""


@pytest.fixture
def model(tmp_path):
    def write(text):
        (path := tmp_path / "model.lisp").write_text(text, encoding="utf-8")
        return workbench.open_project(path)

    return write


def seen_live(project, seconds, detail):
    """What an observer sees at each step of one unbroken run."""
    playback, seen = PlainPlayback(project, seconds), []
    recorder = Recorder(playback.simulation, detail)

    def look():
        if recorder.note():
            seen.append(take_snapshot(playback.simulation, playback.presenter))

    recorder.attach(look)
    playback.advance(100)
    look()
    return seen


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_any_step_reached_in_any_order_is_as_it_was(path):
    project, random = workbench.open_project(path), Random(path.stem)
    if (task := path.with_suffix(".task.json")).exists():
        project = project.replaced({("tasks",): {"screens": read_screens(task)}})
    seconds = float(re.match(r";; run (\S+)", project.model)[1])
    detail = random.choice(["low", "medium", "high"])
    debugger, live = (
        workbench.debug(project, seconds, detail=detail),
        seen_live(project, seconds, detail),
    )
    seed = None if project.program().params.seed else 1
    trace = workbench.run_model(project, seconds, detail=detail, seed=seed)
    assert list(debugger.recording.lines()) == trace
    assert len(debugger.recording) == len(live)
    for _ in range(12):
        debugger.go_to(random.choice([random.randrange(len(live)), debugger.step + 1, len(live)]))
        assert debugger.moment().snapshot._replace(choice="") == live[debugger.step]


def test_stepping_by_rule_and_to_breakpoints_both_ways():
    debugger = workbench.debug("lexical-decision", task="2-stim")
    fired = []
    while debugger.next_rule(back=True):
        fired.insert(0, debugger.moment().rule)
    assert fired == ["retrieving", "lexeme-retrieved", "retrieving", "no-lexeme-found", "finished"]

    def stops(breakpoints):
        debugger.go_to(0)
        times = []
        while debugger.next_break(breakpoints):
            times.append(debugger.moment().snapshot.seconds)
        return times

    assert stops(Breakpoints(rules={"retrieving"})) == [0.085, 0.535]
    assert stops(Breakpoints(buffers={"retrieval"})) == [0.185, 0.235, 0.635, 0.685]
    assert stops(Breakpoints(seconds={0.3}, rules={"finished"})) == [0.385, 0.93]
    assert debugger.next_break(Breakpoints(buffers={"goal"}), back=True)
    assert debugger.moment().snapshot.seconds == 0.685


def test_a_rule_that_matches_and_loses_is_told_to_whom(model):
    debugger = workbench.debug(model(RECALL), 1)
    assert debugger.next_break(Breakpoints(rules={"use"}), back=True)
    moment = debugger.moment()
    assert moment.conflict_set == ["use", "rival"]
    assert "higher utility: 2.000 against 0.000" in verdict_on(debugger.why_not("rival"), moment)
    (lack,) = debugger.why_not("ask").lacks
    assert lack[:4] == ("?retrieval> buffer empty", "empty", "full", False)
    assert RECALL[slice(*lack.span)] == "buffer empty"
    with pytest.raises(WorkbenchError, match="Did you mean rival"):
        debugger.why_not("rivl")


def test_a_retrieval_shows_the_share_of_each_source_and_each_mismatch(tmp_path):
    (path := tmp_path / "m.lisp").write_text(
        """(define-model m (sgp :esc t :mas 2 :ga 0.5 :mp 3)
        (chunk-type pair cue mate) (chunk-type job step hint) (define-chunks salt pepper sugar go)
        (add-dm (p1 cue salt mate pepper)) (set-similarities (sugar salt -0.25))
        (set-buffer-chunk 'imaginal '(cue salt)) (goal-focus (step go hint pepper))
        (p ask =goal> step go ==> +retrieval> cue sugar))"""
    )
    debugger = workbench.debug(path, 0.06)
    debugger.go_to_time(0.06)
    shares = {share[:3]: share.amount for share in debugger.moment().retrieval.shares["p1"]}
    assert shares == pytest.approx(
        {
            ("IMAGINAL", "CUE", "SALT"): 2 - log(2),
            ("GOAL", "HINT", "PEPPER"): (2 - log(2)) / 4,
            ("GOAL", "STEP", "GO"): 0,
            (None, "CUE", "SUGAR"): -0.75,
        }
    )


def test_each_retrieval_is_the_one_that_happened(model):
    project, happened = model(RECALL), []
    simulation = workbench.Simulation(project.program())
    simulation.declarative.watcher = happened.append
    simulation.run(2)
    debugger = workbench.debug(project, 2)
    steps = debugger.recording.retrievals
    assert len(steps) == len(happened) > 5
    for step, wanted in reversed(list(zip(steps, happened, strict=True))):
        debugger.go_to(step + 1)
        shown = debugger.moment().retrieval
        assert shown.chunk == wanted.chunk.lower() == shown.candidates[0].chunk
        assert {t[1:] for t in shown.candidates} == {t[1:] for t in wanted.candidates}


def test_memory_is_searched_and_a_curve_passes_through_what_it_lists(model):
    debugger = workbench.debug(model(RECALL), 2)
    assert [chunk.name for chunk in debugger.memory("COLOUR bl").chunks] == ["b"]
    curve = debugger.activation("a")
    (listed,) = debugger.memory("red").chunks
    assert (curve.seconds[0], curve.seconds[-1], curve.threshold) == (0, 2, -3)
    assert curve.activation[-1] == pytest.approx(listed.activation)
    rises = sum(b > a for a, b in pairwise(curve.base_level))
    assert rises == listed.uses - 1 > 1
    with pytest.raises(WorkbenchError, match="No chunk called d"):
        debugger.activation("d")


def test_a_run_that_ends_in_an_error_can_be_debugged_up_to_it(model):
    text = """(define-model m (chunk-type n n) (goal-focus (n 2))
    (p down =goal> n =n ==> !bind! =m (- =n 1) !eval! (/ 1 =n) =goal> n =m))"""
    debugger = workbench.debug(model(text))
    assert "down" in debugger.recording.reason
    assert debugger.moment().snapshot.seconds == 0.15
    debugger.next_rule(back=True)
    assert debugger.moment().snapshot.buffers[0].slots == (("n", "0"),)


@pytest.mark.parametrize("agent", ["q", "utility", "planner", "dual-policy", "dqn"])
def test_episodes_are_those_of_the_run(agent):
    run = workbench.train("word-lists", agent=agent, episodes=6, store=False)
    for kind, outcome in ("test", run.summary.greedy), ("reference", run.summary.reference):
        debugger = workbench.debug_episode(run, kind)
        assert tuple(rule.lower() for rule in debugger.recording.firings()) == outcome.rules
    debugger = workbench.debug_episode(run, "training", 5)
    assert f"return {run.curves['return'][4]:.3f}" in debugger.recording.reason
    fired = []
    while debugger.next_rule(back=True):
        fired.insert(0, (moment := debugger.moment()).rule)
        assert moment.rule in moment.conflict_set
    assert fired == [rule.lower() for rule in debugger.recording.rules]
    with pytest.raises(WorkbenchError, match="from 1 to 6"):
        workbench.debug_episode(run, "training", 7)


def test_a_later_stage_of_a_curriculum_is_reached_through_the_earlier_ones():
    run = workbench.train("lexical-decision", task="2-stim", curriculum="1-stim", episodes=30)
    debugger = workbench.debug_episode(run, "training", 30)
    assert f"return {run.curves['return'][-1]:.3f}" in debugger.recording.reason
    debugger.next_rule(back=True)
    conditions = debugger.why_not("finished").conditions
    assert ("=goal> state retrieving", "withheld") in [(c.condition, c.actual) for c in conditions]


def test_the_first_difference_ignores_spacing_and_notices_an_ending():
    trace = workbench.run_model("lexical-decision")
    slower = workbench.run_model("lexical-decision", **{":lf": 0.06})
    assert "RETRIEVED-CHUNK" in workbench.first_difference(trace, slower).first
    assert (
        workbench.first_difference(trace, [" ".join(str(line).split()) for line in trace]) is None
    )
    assert workbench.first_difference(trace[:4], trace) == (4, None, str(trace[4]))


def test_an_episode_starts_from_the_memory_that_was_kept():
    changes = {"keep_memory": True, ":bll": 0.5, ":rt": -9, "episodes": 8}
    run = workbench.train("lexical-decision", agent="planner", store=False, **changes)
    for kind, number in ("reference", 1), ("training", 8):
        debugger = workbench.debug_episode(run, kind, number)
        debugger.go_to(0)
        assert debugger.moment().snapshot.seconds > 1
        assert debugger.memory("elephant").chunks[0].uses > 2


@pytest.mark.parametrize("name", workbench.example_names())
def test_no_example_is_said_to_stall(name):
    if workbench.open_project(name).task.uses("model"):
        assert not workbench.debug(name, trust=True).moment().stalled
