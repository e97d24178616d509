import os
import random
import re

import pytest

import workbench
from workbench.errors import FileError, SettingError
from workbench.project import project_text
from workbench.project.checking import check_project
from workbench.project.file import new_project
from workbench.tasks.screens import Screen
from workbench.tasks.table import TableTask


@pytest.fixture
def example():
    return workbench.open_project("lexical-decision")


@pytest.fixture
def path(tmp_path, example):
    return workbench.save_project(example, tmp_path / "p.actrproj").path


@pytest.mark.parametrize("name", workbench.example_names())
def test_examples_have_no_problems(name):
    assert workbench.check_project(workbench.open_project(name)) == []


def test_a_new_project_runs_and_learns():
    assert workbench.train(new_project(), store=False).summary.learned_at


def test_saving_keeps_comments_and_order(path):
    text = path.read_text(encoding="utf-8").replace("goal = 1.0", "# mine\ngoal = 1.0  # too")
    path.write_text(text, encoding="utf-8")
    workbench.save_project(workbench.open_project(path).changed(goal=2.5), path)
    assert path.read_text(encoding="utf-8") == text.replace("goal = 1.0", "goal = 2.5")


def test_a_project_that_has_lost_its_only_pomdp_can_be_saved(path):
    emptied = workbench.open_project("tiger").replaced({("tasks",): {}})
    workbench.save_project(emptied, path)
    assert workbench.open_project(path).settings == emptied.settings


def test_any_text_and_any_series_of_changes_survive_saving(path):
    chance = random.Random(0)
    pieces = [
        "'''",
        '"""',
        "\n",
        "\r\n",
        "\r",
        "\\",
        "\x00",
        "\t",
        "é",
        "слово",
        "🙂",
        "'",
        "#",
        "a",
    ]
    project = workbench.open_project(path)
    for _ in range(80):
        text = "".join(chance.choices(pieces, k=chance.randrange(6)))
        tasks = dict(chance.sample(sorted(project.settings.tasks.items()), k=2))
        tasks[f"t{text}"] = TableTask(
            screens=(Screen(text=text, key="j"),), timeout=chance.random()
        )
        changes = [
            {("model",): text},
            {("description",): text},
            {
                ("tasks",): tasks | {"plain": TableTask(), "other": TableTask()},
                ("training", "task"): "",
            },
            {("learning", "masking"): chance.choice([None, True, False])},
            {("learning", "observe"): chance.choice([(), (text,)])},
            {("agents", "q", "epsilon_end"): chance.choice([0.01, 0.5])},
        ]
        for change in chance.sample(changes, k=2):
            project = project.replaced(change)
        project = workbench.save_project(project, path)
        assert workbench.open_project(path) == project


def test_a_file_saved_on_windows_reads_the_same(path, example):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert workbench.open_project(path) == example


def test_a_failed_save_leaves_the_old_file(path, example, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match="disk is full"):
        workbench.save_project(example.changed(goal=3), path)
    assert path.read_bytes() == before
    assert [file.name for file in path.parent.iterdir()] == [path.name]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("alpha = 0.001", "alpha = 7", "agents.q.alpha: The value should be less than"),
        ("gamma = 0.95", "gama = 0.95", "Did you mean gamma?"),
        ("goal = 1.0", "goal = 1,0", "damaged"),
        ('task = "1-stim"', 'task = "9-stim"', "There is no task called 9-stim"),
        ("format = 3", "format = 4", "newer"),
    ],
)
def test_a_fault_is_named_with_its_line(path, old, new, complaint):
    text = path.read_text(encoding="utf-8").replace(old, new)
    path.write_text(text, encoding="utf-8")
    with pytest.raises(FileError, match=complaint) as caught:
        workbench.open_project(path)
    assert text.split("\n")[caught.value.line - 1] == new


def test_damage_never_gives_a_traceback(path):
    chance, whole = random.Random(1), path.read_bytes()
    refused = 0
    for _ in range(300):
        at = chance.randrange(len(whole))
        noise = chance.choice([b"", b"[", b'"', b"=", b"\xff", b"\n", b"{", b"9"])
        path.write_bytes(whole[:at] + noise + whole[at + chance.choice([0, 1, 9, 9999]) :])
        try:
            refused += bool(workbench.check_project(workbench.open_project(path)))
        except FileError:
            refused += 1
    assert refused > 100


def test_a_plain_model_opens_and_saves_as_a_project(tmp_path, example):
    (tmp_path / "m.lisp").write_text(example.model, encoding="utf-8")
    project = workbench.open_project(tmp_path / "m.lisp").changed(timeout=3)
    with pytest.raises(FileError, match="must end in"):
        workbench.save_project(project, project.path)
    assert workbench.save_project(project, tmp_path / "m.actrproj").task.timeout == 3
    assert "\n(p retrieving\n" in project_text(project)


def test_short_keys_mean_the_chosen_task_and_agent(example):
    project = example.changed({"timeout": 1, "alpha": 0.5, ":alpha": 0.3, "lf": 0.2}, task="2-stim")
    assert [task.timeout for task in project.settings.tasks.values()] == [2, 1, 2]
    assert project.agent_settings.alpha == 0.5
    assert "(sgp :esc t :lf 0.2 :alpha 0.3)" in project.model


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"alfa": 1}, "Did you mean alpha"), ({":lf": -1}, "greater than"), ({":lff": 1}, ":lf")],
)
def test_a_wrong_change_is_refused(example, change, complaint):
    with pytest.raises(SettingError, match=complaint):
        example.changed(change)


@pytest.mark.parametrize("name", workbench.example_names())
def test_an_unchanged_project_is_saved_as_it_was_written(name):
    example = workbench.open_project(name)
    assert project_text(example) == example.source


def test_an_older_file_gets_the_present_format_when_it_is_changed(path):
    path.write_text(path.read_text("utf-8").replace("format = 3", "format = 1"), encoding="utf-8")
    assert project_text(workbench.open_project(path).changed(seed=5)).startswith("format = 3\n")


@pytest.mark.parametrize(
    "written",
    [
        '[[tasks.a.trials]] # one\ntext = "]"\n[rewards]\n[[tasks.a.screens]]\n[tasks.b]\n',
        "tasks = { a = { trials = [{ text = '''=[''' }] } } # one\nagents = { q = {} }",
        "tasks.a.gap = 1\nrewards.right = 1 # one\ntasks.b.gap = 1\ntasks.a.episodes = 4\n",
        '[tasks.a]\nscreens = [ # one ]\n  { text = """\\"""""  },\n]\n',
    ],
)
def test_any_style_of_toml_can_be_changed_and_saved(path, written):
    path.write_text(f"format = 1\nmodel = ''\n{written}", encoding="utf-8")
    project = (
        workbench.open_project(path).changed(goal=3, agent="q", alpha=0.3).with_task({"timeout": 9})
    )
    assert "# one" in workbench.save_project(project, path).source
    assert workbench.open_project(path) == project


def test_names_and_texts_stay_text(path, example):
    for text in ("<b>'x'</b>", '"\n[a]\nb = 1', "__import__('os')", "\\u0041\x7f\r", "a.b = [", ""):
        trial = {"text": text, "condition": text, "slots": {"é": text}, "screens": [{"text": text}]}
        project = example.with_task({"trials": [trial], "python": text}, f"{text}!")
        project = project.replaced({("lexicons", text): {}})
        assert workbench.open_project(workbench.save_project(project, path).path) == project


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (lambda: "a." * 100_000 + "a = 1", "far too long"),
        (lambda: "a = 0x" + "f" * 5000, "far too long"),
        (lambda: "a = " + "[" * 100_000, "damaged"),
        (lambda: "a = [" + "{}," * 2_000_000, "limit of 1,000,000"),
        (lambda: "".join(f"[tasks.t{n}]\n" for n in range(1001)), "limit of 1,000 entries"),
    ],
)
def test_excess_is_refused(path, line, complaint):
    path.write_text(f"format = 1\nmodel = ''\n{line()}", encoding="utf-8")
    with pytest.raises(FileError, match=complaint):
        workbench.open_project(path)


def test_any_value_in_any_setting_is_taken_or_refused_with_a_message(path):
    chance, whole = random.Random(2), workbench.open_project("word-frequency").source
    places = list(re.finditer(r'(?<== )("[^"\n]*"|[-\d.]+|true|\[[^\]\n]*\])', whole))
    values = 'nan -1 0 1e308 true "" [] {} [[]] [{}] {a=1} 2020-01-01 "\\u0000" [1,"a"]'.split()
    refused = 0
    for place in chance.choices(places, k=150):
        text = whole[: place.start()] + chance.choice(values) + whole[place.end() :]
        path.write_text(text, encoding="utf-8")
        try:
            workbench.check_project(project := workbench.open_project(path))
        except FileError:
            refused += 1
        else:
            workbench.save_project(project.changed(goal=3), path)
    assert 50 < refused < 150


def test_a_project_too_large_to_open_is_not_saved(path, example):
    before = path.read_bytes()
    with pytest.raises(FileError, match="over the limit of 32 MB"):
        workbench.save_project(example.changed(description="a\n" * 17_000_000), path)
    assert path.read_bytes() == before


def test_runs_of_comments_stay_where_they_were(tmp_path):
    run = "# It's [one].\n\n  # \"Two\n"
    text = f"format = 3\n{run}model = ';'\n[training]\n{run}seed = 1 # Mine\n{run}"
    (path := tmp_path / "notes.actrproj").write_text(text)
    workbench.save_project(workbench.open_project(path).changed(seed=2), path)
    assert path.read_text() == text.replace("seed = 1", "seed = 2")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("[tasks.a]\ntime_limit = 5", "belongs under [experiment]"),
        ("[tasks.a]\nTime-Limit = 5", "belongs under [experiment]"),
        ("[tasks.a]\ntime_limt = 5", "Did you mean time_limit? That belongs under [experiment]"),
        ("[tasks.a]\ntimout = 5", "Did you mean timeout?"),
        ("[tasks.a]\nkey = 'j'", "in an entry of trials"),
        ("[tasks.a]\ntrials = [{ gap = 1 }]", "under [tasks.NAME]"),
        ("[training]\nepisodes = 5", "under [tasks.NAME]"),
        ("[training]\nalpha = 0.1", "under [agents.q]"),
        ("[learning]\ndescription = 'x'", "above all tables"),
        ("[experiment]\nlf = 0.2", "(sgp :lf ...)"),
        ("seed = 3", "under [training]"),
    ],
)
def test_a_misplaced_setting_is_told_where_it_belongs(lines, words, tmp_path):
    (path := tmp_path / "x.actrproj").write_text(f"format = 3\nmodel = ''\n{lines}")
    with pytest.raises(FileError) as refusal:
        workbench.open_project(path)
    assert words in str(refusal.value) and refusal.value.line == 3 + lines.count("\n")


def test_a_misplaced_key_is_told_its_full_name():
    with pytest.raises(SettingError, match=r"Write experiment\.time_limit"):
        workbench.open_project("count").changed({"task.time_limit": 5})
    with pytest.raises(SettingError, match="A POMDP has no such setting"):
        workbench.open_project("tiger").changed(timeout=5)
    with pytest.raises(SettingError, match="A POMDP has no measures"):
        workbench.open_project("tiger").with_task({"measures": [{"name": "Time"}]})


def test_a_setting_of_another_kind_of_task_is_kept_and_reported(tmp_path):
    text = workbench.open_project("tiger").source.replace("episodes =", "timeout = 3\nepisodes =")
    (path := tmp_path / "x.actrproj").write_text(text)
    (warning,) = check_project(project := workbench.open_project(path))
    assert "no effect" in warning.message and "timeout" in text.split("\n")[warning.line - 1]
    assert "timeout = 3" in workbench.save_project(project.changed(episodes=7), path).source


def test_a_task_becomes_the_kind_whose_text_it_is_given():
    table = workbench.open_project("fan-effect")
    program = table.changed(python="async def task(lab): pass")
    pomdp = table.changed(end_states="0", pomdp=workbench.open_project("tiger").text)
    assert [each.task.TITLE for each in (program, pomdp)] == ["Python task", "POMDP"]
    assert program.changed(python=None) == table and pomdp.task.end_states == ("0",)
