import re
from pathlib import Path

import pytest

import workbench
from workbench.errors import WorkbenchError
from workbench.project.file import parse_project
from workbench.tasks.python.source import TEMPLATE

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "python-tasks.md"
TYPIST = "(p type =visual> value =key ?manual> state free ==> +manual> cmd press-key key =key)"


def project(source, rules=TYPIST):
    model = f"(define-model m (attend-visual-coordinates 160 106) {rules})"
    text = f"format = 2\nmodel = '''{model}'''\n[tasks.t]\npython = '''\n{source}'''"
    return parse_project(text, "t.actrproj")


def task(*lines, rules=TYPIST, after=""):
    return project("async def task(lab):\n" + "".join(f"    {x}\n" for x in lines) + after, rules)


def rows(project, participants=1, workers=0):
    results = workbench.simulate(project, participants=participants, trust=True, workers=workers)
    return [dict(zip(results.columns, row, strict=True)) for row in results.rows]


def test_nothing_runs_it_without_consent(tmp_path):
    mark = tmp_path / "ran"
    example = workbench.open_project("lexical-decision")
    risky = example.changed(python=f"open({str(mark)!r}, 'w').close()\n{TEMPLATE}", episodes=2)
    path = workbench.save_project(risky.trusting(), tmp_path / "risky.actrproj").path
    workbench.check_project(workbench.open_project(path))
    for call in (workbench.run_model, workbench.simulate, workbench.train):
        with pytest.raises(WorkbenchError, match="--trust"):
            call(path)
    with pytest.raises(WorkbenchError, match="--trust"):
        workbench.run_model(
            example.changed(python=TEMPLATE).trusting().changed(python="#" + TEMPLATE)
        )
    assert not mark.exists()
    workbench.run_model(path, trust=True)
    assert mark.exists()


def test_it_runs_in_model_time():
    done = rows(
        task(
            "await lab.wait(1.5)",
            "lab.show('j')",
            "key, rt = await lab.key(timeout=2)",
            "lab.record(key=key, rt=rt, at=lab.time, correct=key == 'j')",
            "lab.show()",
            "key, rt = await lab.key(timeout=2)",
            "lab.record(key=key, rt=rt, at=lab.time, correct=False)",
        )
    )
    assert [(row["key"], row["rt"], row["at"], row["correct"]) for row in done] == [
        ("j", 0.345, 1.845, 1),
        (None, None, 3.845, 0),
    ]


def test_it_trains_as_the_same_table_does():
    table = workbench.open_project("lexical-decision").changed(task="1-stim", agent="planner")
    source = (
        "async def task(lab):\n    lab.show('elephant')\n    key, _ = await lab.key(2)\n"
        "    lab.record(correct=key == 'j')\n    lab.show('FINISHED')"
    )
    runs = [
        workbench.train(each, episodes=60, store=False, trust=True)
        for each in (table, table.changed(python=source))
    ]
    assert runs[1].summary.learned_at and runs[1].summary.audit
    assert runs[1].summary.greedy[:6] == runs[0].summary.greedy[:6]


def test_rules_call_its_functions_with_python_values():
    rules = """(chunk-type job n word) (p ask =goal> n =n word =w !bind! =m (add-up =n 2.5)
        ==> !eval! (note =m =w 'done) -goal>)"""
    after = (
        "def lisp_add_up(lab, a, b): return a + b\n"
        "def lisp_note(lab, total, word, state): lab.record(total=total, word=word, state=state)"
    )
    (row,) = rows(
        task("lab.set_goal(n=1, word='Dog')", "await lab.wait(1)", rules=rules, after=after)
    )
    assert (row["total"], row["word"], row["state"]) == (3.5, "Dog", "done")


def test_it_adds_to_memory_and_hears_speech():
    rules = """(chunk-type fact cue answer) (p recall =visual> value =c ==> +retrieval> cue =c)
        (p say =retrieval> answer =a ==> +vocal> cmd speak string =a)"""
    lines = (
        "lab.add_memory(cue='cat', answer='gato')",
        "lab.show('cat')",
        "lab.record(said=(await lab.speech(3)).value)",
    )
    assert rows(task(*lines, rules=rules))[0]["said"] == "gato"


def test_participants_share_nothing_and_workers_change_nothing():
    counting = task(
        "seen.append(1)", "lab.record(n=len(seen), x=lab.random.random())", after="seen = []"
    )
    here = rows(counting, 6)
    assert {row["n"] for row in here} == {1} and len({row["x"] for row in here}) == 6
    assert rows(counting, 6, workers=2) == here


def test_what_it_prints_goes_to_the_trace(capsys):
    trace = workbench.run_model(task("print('hello', 1)"), trust=True)
    assert "hello 1" in [line.text for line in trace] and not capsys.readouterr().out


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["await lab.wait(1)", "1 / 0"], "Line 3 of the Python task, at 1.0 s: ZeroDivision"),
        (["lab.key()", "await lab.wait(1)"], "Line 3 .* await lab.key"),
        (["lab.wait(1)"], "await lab.wait"),
        (["await lab.wait(-1)"], "Line 2 .* -1"),
        (["lab.show('a', color='plaid')"], "not a colour"),
        (["while True: await lab.wait(0)"], "no time passes"),
        (["import asyncio", "await asyncio.sleep(0)"], "Only the lab"),
        (["raise SystemExit(3)"], "Line 2 .* SystemExit"),
        (["lab.show("], "Line 2 .* not valid Python"),
    ],
)
def test_its_faults_are_explained(lines, message):
    with pytest.raises(WorkbenchError, match=message):
        rows(task(*lines))


def test_checking_finds_faults_without_running():
    (fault,) = workbench.check_project(project("def task(lab): pass"), learning=False)
    assert "async def task" in fault.message
    (warning,) = workbench.check_project(
        task("import numpy as np; np.random.rand()"), learning=False
    )
    assert (warning.line, warning.severity) == (6, "warning")


def test_the_random_module_follows_the_seed():
    project = task(
        "from random import uniform; import random; lab.record(x=uniform(0, random.random()))"
    )
    first, again = ([row["x"] for row in rows(project, 3)] for _ in range(2))
    assert first == again and len(set(first)) == 3


def test_the_manuals_example_finds_a_deadline():
    text = re.search(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    done = rows(parse_project(text, "deadline.actrproj"), 5)
    late = [row for row in done if row["trial"] > 20]
    assert 0.3 < sum(row["correct"] for row in late) / len(late) < 0.7


@pytest.mark.parametrize(
    "lines",
    [
        ["while True: pass"],
        ["for _ in iter(int, 1): continue"],
        ["any(zero for zero in iter(int, 1))"],
        ["while True:", "    try: [0 for _ in range(9)]", "    except Exception: pass"],
    ],
)
def test_an_endless_loop_ends_the_run(lines, monkeypatch):
    monkeypatch.setattr("workbench.tasks.python.source.LONGEST_TURN_S", 0.05)
    with pytest.raises(WorkbenchError, match=r"Line [34] .* at 1.0 s.* still going"):
        workbench.run_model(task("await lab.wait(1)", *lines), trust=True)


def test_an_agent_takes_part_in_a_task_that_was_edited_since(tmp_path):
    mark = tmp_path / "ran"
    example = workbench.open_project("lexical-decision")
    earlier = example.changed(python=f"open({str(mark)!r}, 'w').close()\n{TEMPLATE}")
    stored = workbench.train(earlier, trust=True, episodes=2).path
    mark.unlink()
    edited = example.changed(python=TEMPLATE, participants=1)
    assert workbench.simulate(edited, run=stored, trust=True, workers=0).agent == "q"
    assert not mark.exists()


def test_an_agent_that_was_trained_on_screens_meets_its_new_words():
    example = workbench.open_project("lexical-decision")
    run = workbench.train(example, store=False, agent="planner", episodes=20)
    results = workbench.simulate(
        example, run=run, python=TEMPLATE, trust=True, participants=1, workers=0
    )
    assert len(results.rows) == 2
