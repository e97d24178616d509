"""Tasks with shapes, buttons, sounds and clicks, and tasks that reset the model."""

from pathlib import Path

import pytest

import workbench
from workbench.errors import WorkbenchError
from workbench.project.file import parse_project, project_text
from workbench.project.plain_run import PlainRun

EXPORTED = Path(__file__).parents[1] / "language" / "exported"
POINTING = parse_project((EXPORTED / "pointing.actrproj").read_text(encoding="utf-8"), "pointing")
# It answers only while its goal is fresh, and is slower the longer ago it learned its fact.
ONCE = """(sgp :esc t :bll 0.5 :rt -9 :lf 0.3) (chunk-type fact key step)
    (attend-visual-coordinates 160 106) (add-dm (known key "j")) (goal-focus (step 1))
    (p recall =goal> step 1 =visual> ==> =goal> step 2 +retrieval> - key nil)
    (p press =goal> step 2 =retrieval> key =key ?manual> state free
       ==> -goal> +manual> cmd press-key key =key)"""


def project(task, rules=ONCE):
    return parse_project(
        f"format = 3\nmodel = '''(define-model m {rules})'''\n[tasks.t]\n{task}", "t"
    )


def columns(project, names):
    results = workbench.simulate(project, participants=1, workers=0, trust=True)
    places = [results.columns.index(name) for name in names.split()]
    return [tuple(row[at] for at in places) for row in results.rows]


def test_a_click_is_scored_by_the_item_that_it_hits():
    pointing = POINTING.changed({":cursor-noise": False})
    assert columns(pointing, "stimulus correct_key key correct") == [
        ("red circle blue circle 3 800 Hz", "red circle", "red circle", 1),
        ("Yes No no", "yes", "no", 0),
        ("black line 7", "black line", "black line", 1),
    ]


def test_a_key_does_not_answer_for_a_click():
    task = 'trials = [{ text = "a", click = "a" }]'
    assert columns(project(task), "key correct") == [(None, 0)]


def test_a_snapshot_has_the_items_the_sound_the_cursor_and_the_click():
    run, seen = PlainRun(POINTING, 2), []
    run.simulation.between_events = lambda: seen.append(run.snapshot())
    while not run.done:
        run.advance(1)
    assert [item.shape for item in seen[0].screen] == ["circle", "circle", "triangle", "text"]
    assert (seen[0].sounds, seen[0].cursor, seen[0].click) == (("800 Hz",), (0, 0), None)
    click = next(snapshot for snapshot in seen if snapshot.click)
    assert click.click == click.cursor == pytest.approx((55, 55), abs=15)


def test_each_trial_meets_a_fresh_model_only_if_it_is_reset():
    task = 'advance = "any-key"\ntrials = [{ text = "a", key = "j", copies = 3 }]'
    [first, *later] = columns(project(task), "correct rt")
    assert first[0] == 1
    assert later == [(0, None)] * 2
    fresh = project(f"reset_model = true\n{task}")
    assert columns(fresh, "correct rt") == [first] * 3
    assert [onset for (onset,) in columns(fresh, "onset")] == pytest.approx(
        [0, first[1], 2 * first[1]]
    )


def test_a_python_task_shows_shapes_plays_sounds_and_resets():
    source = """async def task(lab):
    for word in ("no", "yes", "no"):
        await lab.reset_model()
        lab.add_shape("button", "Yes", x=60, y=150)
        lab.add_shape("button", "No", x=200, y=150)
        lab.play(word)
        choice, rt = await lab.choice(3)
        lab.record(choice=choice, rt=rt)
"""
    model = POINTING.model.replace(":cursor-noise t", "")
    text = f"format = 3\nmodel = '''{model}'''\n[tasks.t]\npython = '''\n{source}'''"
    first, second, third = columns(parse_project(text, "t"), "choice rt")
    assert (first[0], second[0]) == ("no", "yes")
    assert third == first


@pytest.mark.parametrize(
    ("trial", "problem"),
    [
        ('shape = "cirle"', "Did you mean circle"),
        ('text = "a", width = 9', "Only a shape has a width"),
        ('shape = "square", height = 0', "cannot measure 0 pixels"),
        ('shape = "square", color = "red", click = "square"', "Use one of red square"),
        ('text = "a", click = "a", key = "j"', "no other answer"),
    ],
)
def test_a_faulty_trial_is_explained(trial, problem):
    with pytest.raises(WorkbenchError, match=problem):
        project(f"trials = [{{ {trial} }}]")


def test_trials_that_differ_only_in_shape_or_sound_can_be_held_out():
    held_out = 'held_out = [{ shape = "square", sound = "a" }, { shape = "circle", sound = "b" }]'
    assert project(f'trials = [{{ shape = "circle", sound = "a" }}]\n{held_out}').task.held_out


def test_they_survive_a_project_file_and_a_table(tmp_path):
    workbench.save_csv(workbench.trials_table(POINTING), tmp_path / "t.csv")
    again = workbench.import_trials(project(""), tmp_path / "t.csv").project
    assert again.task.trials == POINTING.task.trials
    assert parse_project(project_text(again), "t").task.trials == POINTING.task.trials


def test_columns_that_only_share_a_name_stay_slots(tmp_path):
    (tmp_path / "t.csv").write_text("word,shape,sound,width\ndog,round,dog.wav,3\n")
    [trial] = workbench.import_trials(project(""), tmp_path / "t.csv").project.task.trials
    assert trial.slots == {"shape": "round", "sound": "dog.wav", "item-width": 3}
