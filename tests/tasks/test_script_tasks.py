"""A script written for ACT-R, as a project's task."""

import gc
import json
import threading
from pathlib import Path
from textwrap import dedent
from typing import Any

import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app_for
from workbench.cli.script import run_script
from workbench.errors import SettingError, WorkbenchError
from workbench.experiments.participants import Participants
from workbench.jobs import Progress
from workbench.project import Project
from workbench.project.plain_run import PlainRun
from workbench.tasks.seeds import REPORTED, participant_seed

MODEL = """(clear-all)
(define-model typist
(sgp :v nil :esc t :lf 0.2)
(chunk-type job state key)
(chunk-type fact shown key)
(define-chunks (ready) (reading) (recalling) (typing))
(add-dm (shown "a" key "f") (shown "b" key "j"))
(goal-focus (state ready))
(p look =goal> state ready =visual-location> ?visual> state free
 ==> +visual> cmd move-attention screen-pos =visual-location =goal> state reading)
(p recall =goal> state reading =visual> value =v ==> +retrieval> shown =v =goal> state recalling)
(p choose =goal> state recalling =retrieval> key =k ==> =goal> state typing key =k)
(p type =goal> state typing key =k ?manual> state free
 ==> +manual> cmd press-key key =k =goal> state ready))
"""
START = """
import actr
actr.load_act_r_model("typist.lisp")
keys = []
actr.add_command("pressed", lambda model, key: keys.append((key, actr.get_time())))
actr.monitor_command("output-key", "pressed")

def show(letter):
    keys.clear()
    window = actr.open_exp_window("Letters", visible=False)
    actr.install_device(window)
    actr.add_text_to_exp_window(window, letter, x=100, y=100)

def trial(letter, run=lambda: actr.run(5)):
    actr.reset()
    show(letter)
    run()
    key, time = keys[0]
    return {"letter": letter, "time": time, "correct": key == "fj"["ab".index(letter)]}
"""
USUAL = """
def participant():
    return [trial(letter) for letter in actr.permute_list("aabb")]
"""


def imported(folder: Path, code: str = USUAL, call: str = "participant()", **settings: Any):
    (folder / "typist.lisp").write_text(MODEL)
    (script := folder / "letters.py").write_text(START + dedent(code))
    return workbench.import_script(script, call, trust=True, **settings)


def rows_of(project: Project, number: int = 1) -> list[dict[str, Any]]:
    run = PlainRun(project, participant=number)
    run.advance(60)
    return list(run.presenter.rows())


@pytest.mark.parametrize(
    "run",
    [
        "actr.run(5)",
        "actr.run_full_time(5)",
        "actr.run(0.1); actr.run_until_time(0.3); actr.run(5)",
        "actr.call_command('run-until-action', 'output-key')",
        "actr.add_command('done', lambda time: bool(keys)); actr.run_until_condition('done')",
        "actr.schedule_break_relative(0.2); actr.run(5); keys.append(('f', actr.get_time()))",
        "actr.schedule_event(0.3, 'pressed', params=['m', 'j']); actr.run(5)",
    ],
)
def test_a_task_gives_what_the_script_gives_by_itself(tmp_path, capsys, run):
    code = f"""
    def go():
        {run}
    def participant():
        return [trial(letter, go) | {{"end": actr.mp_time()}} for letter in "abba"]
    """
    project = imported(tmp_path, code).project
    run_script(tmp_path / "letters.py", calls=["[[*row.values()] for row in participant()]"])
    expected = [
        [r["letter"], round(r["rt"] * 1000), bool(r["correct"]), r["end"]] for r in rows_of(project)
    ]
    assert capsys.readouterr().out.splitlines()[-1] == str(expected)


def test_participants_agents_and_plain_runs_agree(tmp_path):
    project = imported(tmp_path).project
    project = project.changed({":ans": 0.2, ":rt": -9})
    participants = Participants(project)
    participants.simulate(REPORTED, 2, Progress())
    env = project.model_environment()
    env.begin(participant_seed(project.settings.training.seed, REPORTED, 2))
    while not env.over:
        env.act(env.actr_choice())
    assert list(env.presenter.rows()) == list(participants.model.presenter.rows())
    assert list(env.presenter.rows()) == rows_of(project, 2) != rows_of(project, 1)
    assert env.outcome().accuracy == 1


def test_agents_heed_the_rules_that_the_script_disables(tmp_path):
    code = """
    def participant():
        trial("a")
        actr.reset()
        actr.pdisable("look")
        show("a")
        actr.run(1)
        return {"correct": not keys}
    """
    env = imported(tmp_path, code).project.model_environment()
    env.begin(1)
    while not env.over:
        env.act(next(iter(env.matching()), env.wait))
    assert env.outcome().rules == ("look", "recall", "choose", "type")


def test_the_projects_model_runs_and_not_the_file(tmp_path):
    project = imported(tmp_path).project
    (tmp_path / "typist.lisp").unlink()
    usual, slower = rows_of(project), rows_of(project.with_parameters({":lf": 0.5}))
    assert slower[0]["rt"] == pytest.approx(usual[0]["rt"] + 0.3)
    edited = project.changed(model=project.model.replace('key "j"', 'key "k"'))
    assert [row["correct"] for row in rows_of(edited)] == [r["letter"] == "a" for r in usual]


def test_a_parameter_that_the_script_always_sets_moves_into_the_model(tmp_path):
    code = """
    def go():
        actr.set_parameter_value(":lf", 0.4)
        actr.set_parameter_value(":visual-attention-latency", len(seen) / 10)
        seen.append(actr.run(5))
    seen = []
    def participant():
        return [trial("a", go), trial("a", go)]
    """
    project = imported(tmp_path, code).project
    assert project.value_of(":lf") == pytest.approx(0.4)
    first, second = (row["rt"] for row in rows_of(project))
    assert second == pytest.approx(first + 0.1)
    assert rows_of(project.changed(lf=0.1))[0]["rt"] == pytest.approx(first - 0.3)
    (warning,) = workbench.simulate(project, participants=1, workers=1, store=False).warnings
    assert "sets :visual-attention-latency," in warning


def test_randomness_follows_the_seed_and_nothing_leaks(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/counter.py").write_text(
        "import random, actr\nfrom . import base\ncalls = []"
    )
    (tmp_path / "tools/base.py").write_text("")
    code = """
    import random, numpy as np
    from numpy.random import default_rng
    from tools import counter
    random.seed(1)
    def participant():
        counter.calls.append(1)
        draws = random.random(), np.random.rand(), default_rng().random(), actr.random(1.0)
        draws += counter.random.random(), random.Random().random()
        return [trial("a") | {"calls": len(counter.calls), **dict(zip("uvwxyz", draws))}]
    """
    project = imported(tmp_path, code).project
    participants = Participants(project)
    seen = []
    for number in 1, 2, 1:
        participants.simulate(REPORTED, number, Progress())
        seen += participants.model.presenter.rows()
    assert seen[0] == seen[2]
    assert all(seen[0][name] != seen[1][name] for name in "uvwxyz")
    assert [row["calls"] for row in seen] == [1, 1, 1]


def test_two_live_runs_do_not_meet_and_leave_no_thread(tmp_path):
    project = imported(tmp_path).project
    runs = [PlainRun(project, participant=number) for number in (1, 2, 3)]
    while not (runs[0].done or runs[1].done):
        runs[0].step()
        (other := threading.Thread(target=runs[1].step)).start()
        other.join()
    for number, run in enumerate(runs[:2], 1):
        run.advance(60)
        assert list(run.presenter.rows()) == rows_of(project, number)
    del runs, run
    gc.collect()
    for thread in (each for each in threading.enumerate() if each.name == "script"):
        thread.join(5)
        assert not thread.is_alive()


def test_the_debugger_steps_back_across_runs_and_resets(tmp_path):
    code = """
    def participant():
        print("Ready")
        until_key = lambda: actr.call_command("run-until-action", "output-key")
        return [trial("a", lambda: actr.run_full_time(2)), trial("b", until_key), trial("a")]
    """
    debugger = workbench.debug(imported(tmp_path, code).project, participant=1)
    steps = range(len(debugger.recording))
    assert len(debugger.recording.firings()) == 12
    assert list(debugger.recording.times_ms) == sorted(debugger.recording.times_ms)
    seen = []
    for step in *steps, *reversed(steps):
        debugger.go_to(step)
        seen.append(debugger.moment())
    assert seen == seen[::-1]
    assert {item.text for moment in seen for item in moment.snapshot.screen} == {"a", "b"}


def test_search_finds_the_withheld_tests_although_the_script_fails_on_silence(tmp_path):
    code = """
    def participant():
        actr.reset()
        results = []
        for letter in actr.permute_list("ab"):
            show(letter)
            actr.run(2)
            results.append({"correct": [key for key, _ in keys] == ["fj"["ab".index(letter)]]})
            keys[0]
        return results
    """
    project = imported(tmp_path, code).project.changed(withheld=["goal.state"])
    run = workbench.train(project, store=False)
    assert run.summary.verified
    assert "=goal> state typing" in dict(run.search.conditions)["type"]


def test_silence_earns_less_than_a_wrong_response(tmp_path):
    code = """
    def participant():
        wanted = "f"
        show("a")
        actr.run(10)
        return keys[0][0] if keys else False
    """
    project = imported(tmp_path, code).project
    env = project.changed(model=project.model.replace('"f"', '"g"')).model_environment()
    returns = []
    for policy in env.actr_choice, lambda: env.wait:
        env.begin(1)
        while not env.over:
            env.act(policy())
        returns.append((env.outcome().total_reward, env.presenter.wrong, env.presenter.missed))
    assert [each[1:] for each in returns] == [(1, 0), (0, 1)]
    assert returns[1] < returns[0]


def test_rows_that_never_come_count_as_missed(tmp_path):
    code = """
    results = []
    def answer(model, key):
        results.append({"correct": True})
        if len(results) < due:
            show("ab"[len(results) % 2])
    def participant(count=3):
        global due
        due = count
        actr.add_command("answer", answer)
        actr.monitor_command("output-key", "answer")
        show("a")
        actr.run(30)
    """
    project = imported(tmp_path, code).project
    stalling = project.changed(model=project.model.replace('(shown "b" key "j")', ""))
    warnings = workbench.simulate(stalling, participants=1, workers=1, store=False).warnings
    assert "fewer rows than the 3 that are due" in warnings[0]
    other = project.changed(call="participant(4)")
    assert other.task.rows_due is None
    env = other.model_environment()
    env.begin(1)
    while not env.presenter.correct:
        env.act(env.actr_choice())
    while not env.over:
        env.act(env.wait)
    assert env.outcome().accuracy == pytest.approx(1 / 4)


@pytest.mark.parametrize(
    ("value", "settings", "expected"),
    [
        ("[(0.5, 1.25), (1.0, 0)]", {}, [(1, 1.25, 0.5), (2, None, 1.0)]),
        ("(800, False)", {}, [("", 0.8, 0)]),
        ("([1.5, 2.5], [True, False])", {}, [(1, 1.5, 1), (2, 2.5, 0)]),
        ("{'easy': {'rt': 1.5, 'acc': 0.75}}", {}, [("easy", 1.5, 0.75)]),
        ("np.array([[2.5, 1], [3.5, 0]])", {}, [(1, 2.5, 1), (2, 3.5, 0)]),
        ("[Row('x', 900, True)]", {"condition": "returned[*].kind"}, [("x", 0.9, 1)]),
        (
            "{'x': [(1.5, 3)], 'y': [(2.5, 4)]}",
            {"rows": "returned[*][*]", "correct": "returned[*][*][1]", "correct_is": "count"}
            | {"trials_per_row": 4},
            [("x", 1.5, 0.75), ("y", 2.5, 1)],
        ),
    ],
)
def test_what_the_result_means(tmp_path, value, settings, expected):
    code = f"""
    import dataclasses, numpy as np
    Row = dataclasses.make_dataclass("Row", ["kind", "latency", "correct"])
    def participant():
        trial("a")
        return {value}
    """
    rows = rows_of(imported(tmp_path, code, **settings).project)
    assert [(row["condition"], row["rt"], row["correct"]) for row in rows] == expected


def test_a_row_of_means_counts_as_all_its_trials(tmp_path):
    code = "def participant(): return trial('a') and [(0.25, 1.5), (1.0, 2.5)]"
    assert workbench.run_model(imported(tmp_path, code).project).score[:2] == (8, 5)


@pytest.mark.parametrize(("value", "mean"), [("[2, 3, 2, 5]", 3), ("[*'xyxx']", 0.75)])
def test_bare_values_get_a_measure(tmp_path, value, mean):
    code = f"def participant(): return trial('a') and {value}"
    project = imported(tmp_path, code, condition="").project
    results = workbench.simulate(project, participants=1, workers=1, store=False)
    assert results.as_json()["measures"][0]["conditions"][0]["mean"] == mean


def test_a_response_is_scored_against_a_variable(tmp_path):
    code = """
    def participant():
        wanted = "F"
        trial("a")
        return keys[0][0]
    print(participant(), 1 / 0)
    """
    project = imported(tmp_path, code).project
    assert [row["correct"] for row in rows_of(project)] == [1]
    edited = project.changed(model=project.model.replace('"f"', '"g"'))
    assert [row["correct"] for row in rows_of(edited)] == [0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"call": "participants()"}, "no function participants. Did you mean participant?"),
        ({"call": "trial(letter)"}, "write a value in place of letter"),
        ({"call": "participant(3)"}, "The call participant(3) failed. TypeError"),
        ({"call": "trial('c')"}, "Line 18 of the script, at 0.385 s: IndexError"),
        ({"call": "trial(open('x'))"}, "not a call of one function with plain values"),
        ({"rt": "returned[*].tme"}, "gave nothing at returned[*].tme"),
        ({"rt": "returned[*].letter"}, "must be a number"),
        ({"rt": "returned[*][*]"}, "does not give one value for each row"),
        ({"correct": "returned[*].time"}, "no share of right trials"),
        ({"rows": "returned["}, "not a place in the script's data"),
        ({"call": "wait()"}, "keeps running a model that has nothing left to do"),
    ],
)
def test_faults_are_explained(tmp_path, changes, message):
    code = USUAL + "def wait():\n    while True: actr.run(1)"
    project = imported(tmp_path, code).project
    with pytest.raises(WorkbenchError) as error:
        workbench.simulate(project.changed(changes), participants=1, workers=1, store=False)
    assert message in str(error.value)


def test_a_model_that_never_answers_still_becomes_a_project(tmp_path):
    code = """
    def participant():
        while not keys:
            actr.run(1)
    """
    made = imported(tmp_path, code)
    assert "typist" in made.project.model
    assert "nothing left to do" in made.notes[0]


def test_a_model_may_call_the_script_as_it_loads(tmp_path):
    fact = '(shown "b" key "j")'
    model = MODEL.replace(f"{fact})", ')(call-act-r-command "teach")')
    (tmp_path / "m.lisp").write_text(model)
    teach = """actr.add_command("teach", lambda: actr.add_dm(["shown", "'b'", "key", "'j'"]))"""
    start = START.replace('actr.load_act_r_model("typist', f'{teach}\nactr.load_act_r_model("m')
    (tmp_path / "s.py").write_text(start + USUAL)
    project = workbench.import_script(tmp_path / "s.py", "participant()", trust=True).project
    results = workbench.simulate(project, participants=2, workers=1, store=False)
    assert not results.warnings
    assert [row[results.columns.index("correct")] for row in results.rows] == [1] * 8


def test_nothing_runs_without_consent(tmp_path):
    code = f"{USUAL}open('ran', 'w').close()"
    saved = workbench.save_project(imported(tmp_path, code).project, tmp_path / "p.actrproj")
    (tmp_path / "ran").unlink()
    project = workbench.open_project(saved.path)
    assert workbench.check_project(project) == []
    for work in workbench.simulate, workbench.train, workbench.debug:
        with pytest.raises(WorkbenchError, match="--trust"):
            work(project)
    with pytest.raises(WorkbenchError, match="--trust"):
        workbench.import_script(tmp_path / "letters.py", "participant()")
    assert not (tmp_path / "ran").exists()


def test_a_call_that_runs_no_model_is_refused_with_those_that_do(tmp_path):
    with pytest.raises(SettingError, match=r"participant\(\), trial\(letter\)"):
        imported(tmp_path, call="")


def test_the_terminal_makes_a_project_that_workers_simulate_alike(tmp_path):
    words = ["import-script", "odd_or_even.py", "--call", "experiment(1)", "--trust", "--json"]
    words += ["--set", "condition=results[*].digit", "-o", str(tmp_path / "mine")]
    made = json.loads(CliRunner().invoke(app_for(words[0]), words).stdout)
    assert sorted(row["condition"] for row in made["trials"]) == [*range(1, 9)]
    options = {"participants": 3, "trust": True, "store": False}
    here, there = (workbench.simulate(made["file"], workers=n, **options) for n in (1, 2))
    assert here.rows == there.rows
    assert len(here.rows) == 24


def test_the_example_has_the_script_and_the_model_that_come_with_the_program():
    example = workbench.open_project("odd-or-even")
    fresh = workbench.import_script("odd_or_even.py", example.task.call, trust=True).project
    assert example.task.script == fresh.task.script
    assert example.model.strip() == fresh.model.strip()


@pytest.mark.parametrize(("version", "episodes"), [(2, 15_000), (3, 1000)])
def test_a_program_trains_for_fewer_episodes_unless_it_was_saved_earlier(
    tmp_path, version, episodes
):
    path = tmp_path / "p.actrproj"
    path.write_text(f'format = {version}\nmodel = ""\n[tasks.a]\npython = "pass"\n')
    workbench.save_project(workbench.open_project(path).changed(seed=3), path)
    assert workbench.open_project(path).task.episodes == episodes


FORGIVING = """
def participant(letters):
    results = []
    for letter in letters:
        actr.reset()
        show(letter)
        actr.run(5)
        results.append({"letter": letter, "correct": bool(keys) and keys[0][0] == "f"})
    results.sort(key=lambda row: row["letter"])
    return results
"""


def test_the_debugger_finds_each_failed_trial_before_the_scripts_reset(tmp_path):
    project = imported(tmp_path, FORGIVING, "letters.participant('acba')").project
    debugger = workbench.debug(project)
    assert not debugger.moment().stalled and debugger.next_failure()
    silent = debugger.moment()
    assert (
        "no response" in silent.headline and 'no chunk has shown "c"' in silent.nearest[0].summary
    )
    assert debugger.next_failure() and debugger.moment().rule == "type"
    assert debugger.next_failure() and debugger.step == silent.step
    assert workbench.debug(project.changed(call="participant('ac')")).moment().stalled


def test_with_the_models_own_seed_a_run_draws_what_the_script_draws_by_itself(tmp_path, capsys):
    code = """
    def participant():
        for _ in range(2):
            before = actr.random(10**6)
            trial("a")
            print("drew", before, actr.random(10**6))
    """
    project = imported(tmp_path, code).project
    seeded = MODEL.replace(":lf 0.2", ":lf 0.2 :ans 0.3 :rt -9 :seed (7 0)")
    (tmp_path / "typist.lisp").write_text(seeded)
    run_script(tmp_path / "letters.py", calls=["participant()"])
    project = project.replaced({("model",): seeded})

    def drawn(**options):
        texts = workbench.debug(project, **options).recording.texts
        return [text for text in texts if text.startswith("drew")]

    assert drawn() == capsys.readouterr().out.splitlines() != drawn(participant=1)


@pytest.mark.parametrize(
    ("line", "caveat"),
    [
        ("actr.spp('type', ':at', 0.1)", "sets :at with spp"),
        ("actr.call_command('spp', ['type', ':u', 2])", "sets :u with spp"),
        ("actr.sdp(':base-level', 1)", "sets :base-level with sdp"),
        ("actr.spp('type', ':u', ':at')  # actr.spp('type', ':at', 1)", ""),
    ],
)
def test_what_a_script_sets_for_rules_and_chunks_is_a_caveat(tmp_path, line, caveat):
    project = imported(tmp_path, f"{USUAL}\n{line}").project
    warnings = workbench.simulate(project, participants=2, workers=0).warnings
    found = [each for each in warnings if "The script sets" in each]
    assert len(found) == bool(caveat) and all(caveat in each for each in found)
