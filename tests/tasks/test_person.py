"""A person on a task. The time is given by the test, so nothing here waits."""

from pathlib import Path

import pytest

import workbench
from workbench import actr
from workbench.cli.script import run_script
from workbench.errors import WorkbenchError
from workbench.project.file import parse_project
from workbench.tasks.person import PersonOnTask, check_name, keys_in_words, unused_name, with_trials
from workbench.tasks.scene import PersonResponse

HUMAN = """
import actr
actr.load_act_r_model("m.lisp")
heard = []
actr.add_command("key", lambda model, key: heard.append((model, key, actr.get_time(model))))
actr.monitor_command("output-key", "key")

def experiment(letters, human=False):
    rows, window = [], actr.open_exp_window("Letters", visible=human)
    for letter in letters:
        heard.clear()
        actr.clear_exp_window(window)
        actr.add_text_to_exp_window(window, letter)
        start = actr.get_time(not human)
        if human and actr.visible_virtuals_available():
            while not heard:
                actr.process_events()
        else:
            actr.install_device(window)
            actr.run(10)
        model, key, time = heard[0]
        rows.append({"who": str(model), "right": key == letter, "time": time - start})
    return rows
"""


def project(task):
    return parse_project(f"format = 3\nmodel = '(define-model m)'\n[tasks.t]\n{task}", "t")


def play(project, answer, delay_ms=400):
    """Respond to each new screen after a delay. `answer` gives the response, or None."""
    task = project.model_task
    person = PersonOnTask(task, project.program() if task.code else None, True, seed=1)
    person.start()
    seen, due_ms = None, None
    while not person.is_over:
        if person.scene != seen:
            seen, due_ms = person.scene, person.now_ms + delay_ms
        person.advance(person.now_ms + 1)
        if person.now_ms == due_ms and person.scene == seen and (response := answer(seen)):
            due_ms = None
            person.respond(response)
    return person.trials("ada")


def shown_key(scene):
    return PersonResponse("key", scene.drawings[0].text) if scene.drawings else None


def cells(rows, names):
    return [tuple(row.get(name) for name in names.split()) for row in rows]


def test_a_table_is_scored_for_a_person_as_for_a_model():
    trials = '{ text = "f", key = "f" }, { text = "j", key = "k" }, { text = "+", key = "j" }'
    table = project(f'advance = "any-key"\ntimeout = 1.0\ntrials = [{trials}]')
    columns, rows = play(table, lambda scene: shown_key(scene) if "+" not in str(scene) else None)
    assert cells(rows, "participant trial key rt correct") == [
        ("ada", 1, "f", 0.4, 1),
        ("ada", 2, "j", 0.4, 0),
        ("ada", 3, None, None, 0),
    ]
    assert columns == workbench.simulate(table, participants=1, workers=0).columns

    people = table.model_task.people
    table = table.changed({"people.data": with_trials(people, columns, rows)})
    more = [{"participant": "bo", "trial": 1, "rt": 0.2, "hand": "left"}]
    people = table.model_task.people
    people = table.changed({"people.data": with_trials(people, list(more[0]), more)}).task.people
    assert cells(people.rows()["ada"], "key rt hand")[0] == ("f", 0.4, None)
    assert (cells(people.rows()["bo"], "rt hand"), unused_name(people)) == ([(0.2, "left")], "p3")
    with pytest.raises(WorkbenchError, match="already have Ada"):
        check_name(people, "Ada")


def test_the_keys_are_explained_and_a_person_builds_no_tree():
    stroop = workbench.open_project("stroop").model_task
    assert keys_in_words(stroop) == "Press f for red, j for green, k for blue."
    reading = project('timeout = 0\ntrials = [{ tree = "(s (n dogs) (v bark))" }]')
    _, rows = play(reading, lambda _: PersonResponse("key", "space"))
    assert cells(rows, "stimulus rt correct") == [("dogs", 0.4, None), ("bark", 0.4, None)]


def test_a_python_task_takes_clicks_and_words_and_shows_its_sounds():
    code = """async def task(lab):
    lab.add_shape("button", "Yes", x=10, y=10, width=40, height=20)
    choice, rt = await lab.choice()
    lab.record(key=choice, rt=rt)
    lab.show()
    lab.play("800 Hz", 1)
    words, rt = await lab.speech()
    lab.record(key=words, rt=rt)"""

    def answer(scene):
        if scene.sounds:
            return PersonResponse("speech", scene.sounds[0])
        return PersonResponse("click", place=(20, 20))

    _, rows = play(project(f"python = '''{code}'''"), answer)
    assert cells(rows, "key rt") == [("yes", 0.4), ("800 Hz", 0.4)]


@pytest.mark.parametrize(("parameter", "who"), [("human", "None"), ("other", "M")])
def test_a_script_is_told_of_the_person_or_else_takes_it_for_the_model(parameter, who):
    script = HUMAN.replace("human", parameter)
    task = f"""script = '''{script}'''\ncall = "experiment('ab')"\nrows = "returned[*]"
    rt = "returned[*].time"\nrt_unit = "milliseconds"\ncorrect = "returned[*].right"
    condition = "returned[*].who" """
    _, rows = play(project(task), shown_key)
    assert cells(rows, "condition rt correct") == [(who, 0.4, 1)] * 2


class Typist:
    """Stands for the window, and presses each letter that is shown."""

    def is_available(self):
        return True

    def exchange(self, scene):
        self.looks = getattr(self, "looks", 0) + 1
        return [shown_key(scene)] if self.looks % 3 == 0 else []


def test_a_script_by_itself_waits_for_a_person(tmp_path, capsys):
    (tmp_path / "m.lisp").write_text("(define-model m)")
    (path := Path(tmp_path, "task.py")).write_text(HUMAN)
    call = "[(row['who'], row['right']) for row in experiment('ab', True)]"
    run_script(path, calls=[call], person=Typist())
    assert capsys.readouterr().out == "[('None', True), ('None', True)]\n"
    actr.start_afresh()
    assert actr.visible_virtuals_available() is None
