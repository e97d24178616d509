"""Withheld, spoken and late responses: how they are scored, imported, exported and learned."""

import pytest

import workbench
from workbench.errors import FileError
from workbench.learning.evaluation import play
from workbench.project.checking import model_context
from workbench.project.file import parse_project, project_text
from workbench.project.plain_run import PlainRun


def pressing(seen, key):
    return f"""(p press-at-{seen} =visual> value "{seen}" ?manual> state free
               ==> +manual> cmd press-key key "{key}")"""


def saying(seen, words):
    return f"""(p say-at-{seen} =visual> value "{seen}" ?vocal> state free
               ==> +vocal> cmd speak string "{words}")"""


CAREFUL = pressing("X", "j")
HASTY = CAREFUL + pressing("O", "j")
GO = '{ text = "X", key = "j", condition = "go" }'


def project(rules, *trials, task='advance = "any-key"\ntimeout = 1.0', learning=""):
    model = f"(define-model m (attend-visual-coordinates 160 106) {rules})"
    tables = f"[learning]\n{learning}\n[tasks.t]\n{task}\ntrials = [{', '.join(trials)}]\n"
    return parse_project(f"format = 2\nmodel = '''{model}'''\n{tables}", "t.actrproj")


def simulate(project):
    return workbench.simulate(project, participants=1, workers=0)


def columns(project, names):
    results = simulate(project)
    places = [results.columns.index(name) for name in names.split()]
    return [tuple(row[at] for at in places) for row in results.rows]


def accuracy(project):
    return {each.at[0]: each.mean for each in simulate(project).comparisons[-1].conditions}


@pytest.mark.parametrize(
    "no_go",
    [
        'text = "O", key = "None", condition = "nogo"',
        'text = "O", condition = "nogo"',
        'screens = [{ text = "O" }], condition = "nogo"',
    ],
)
def test_no_response_is_right_on_a_no_go_trial(no_go):
    trials = [GO, f"{{ {no_go} }}"] * 2
    assert accuracy(project(HASTY, *trials)) == {"go": 1, "nogo": 0}
    assert accuracy(project(CAREFUL, *trials)) == {"go": 1, "nogo": 1}
    assert simulate(project(HASTY, *trials)).warnings == []


@pytest.mark.parametrize(
    ("trial", "answer"),
    [
        ('condition = "No-Go"', "none"),
        ('condition = "NO GO"', "none"),
        ('condition = "no_go"', "none"),
        ('condition = "nogo", key = "f"', "f"),
        ('condition = "nogood"', None),
    ],
)
def test_a_condition_called_no_go_gives_the_answer_that_is_left_out(trial, answer):
    made = project(CAREFUL, f'{{ text = "O", {trial} }}')
    assert columns(made, "correct_key") == [(answer,)]
    assert "none" not in project_text(made.with_task({"gap": 0.1}))


def test_a_withheld_response_earns_the_feedback_and_the_reward():
    task = 'timeout = 1.0\nfeedback_right = "good"\nfeedback_wrong = "bad"\nreward_right = 2'
    for rules, feedback, reward in (CAREFUL, "good", 2), (HASTY, "bad", None):
        made = project(rules, '{ text = "O", key = "none" }', task=task)
        run = PlainRun(made, 1.5)
        run.advance(10)
        assert run.presenter.on_screen()[0][0] == feedback
        assert columns(made, "reward") == [(reward,)]


@pytest.mark.parametrize(
    ("task", "trial", "remedy"),
    [
        ("timeout = 0", 'key = "none"', "Give it or the task a timeout"),
        ("timeout = 0", 'condition = "no-go"', "Give it or the task a timeout"),
        ("", 'key = "none", timeout = 0', "Give it a timeout"),
    ],
)
def test_a_no_go_screen_needs_a_time_out(task, trial, remedy):
    with pytest.raises(FileError, match=f"no-go screen “O” has no time-out.*{remedy}"):
        project(CAREFUL, f'{{ text = "O", {trial} }}', task=task)


def test_responses_that_are_not_scored_are_pointed_out():
    trials = GO, '{ text = "O", condition = "stop" }'
    (warning,) = simulate(project(HASTY, *trials)).warnings
    assert "responded on 1 trial with no right answer (“stop”)" in warning
    assert "the key none" in warning
    assert simulate(project(CAREFUL, *trials)).warnings == []
    assert simulate(project(HASTY, trials[1])).warnings == []  # Nothing is meant to be scored.


def test_silence_is_pointed_out_only_where_a_response_is_due():
    said, no_go = '{ text = "O", say = "oh" }', '{ text = "N", key = "none" }'
    assert simulate(project(CAREFUL, no_go)).warnings == []
    warning, *_ = simulate(project(HASTY, GO, said)).warnings
    assert "said nothing" in warning
    warning, *_ = simulate(project(saying("O", "oh"), GO, said)).warnings
    assert "pressed no key" in warning
    closing = project(saying("O", "oh"), task=f"screens = [{said}]")
    assert columns(closing, "correct") == [(1,)]


def test_words_are_compared_without_case_and_spacing():
    rules = saying("X", "Dark  RED") + saying("O", "blue")
    made = project(rules, '{ text = "X", say = " dark Red" }', '{ text = "O", say = "green" }')
    assert columns(made, "correct_key key correct") == [
        ("dark red", "dark red", 1),
        ("green", "blue", 0),
    ]
    assert columns(made, "rt")[0] == (0.335,)  # Seeing 85 ms, the rule 50, and speaking 200.


@pytest.mark.parametrize("answer", ['say = "any"', 'say = "none"', 'key = "none"'])
def test_no_word_has_a_meaning_of_its_own(answer):
    """A wrong response leaves the screen up, unless the task advances on any."""
    spoken = "none" if answer.startswith("key") else "red"
    trials = f'{{ text = "X", {answer} }}', '{ text = "O", say = "oh" }'
    made = project(saying("X", spoken), *trials, task="timeout = 1.0")
    assert columns(made, "onset correct") == [(0, 0), (1, 0)]


def test_speech_counts_only_in_a_task_with_spoken_answers():
    no_go, rules = '{ text = "O", key = "none" }', saying("O", "oh") + saying("X", "j")
    assert columns(project(rules, no_go, GO), "key correct") == [(None, 1), (None, 0)]
    spoken = project(rules, no_go, GO, '{ text = "N", say = "en" }')
    assert columns(spoken, "key correct")[:2] == [("oh", 0), (None, 0)]


def test_words_to_say_are_not_taken_for_words_that_are_shown():
    words = model_context(project(CAREFUL, '{ text = "X", say = "cross" }')).words
    assert [word.spelling for word in words] == ["X"]


def test_a_table_from_psychopy_gives_no_go_and_spoken_trials(tmp_path):
    rows = "stim,corrAns,Spoken answer\nX,j,None\nO,None,\nA,None,Ay\nB,,None\nC,NA,NA\nD,,none\n"
    made, _, notes = workbench.import_trials(project(CAREFUL), workbench.parse_table(rows))
    assert [(trial.key, trial.say) for trial in made.task.trials] == [
        ("j", None), ("none", None), (None, "ay"), ("none", None), (None, None), (None, "none"),
    ]  # fmt: skip
    assert "No response is the right answer in 2 rows." in notes
    workbench.save_csv(workbench.trials_table(made), tmp_path / "t.csv")
    assert workbench.import_trials(made, tmp_path / "t.csv").project == made


def test_words_in_the_column_of_keys_are_refused_with_the_way_out():
    table = workbench.parse_table("word,corrAns\nblue,green\n")
    with pytest.raises(FileError, match=r"If it is to be spoken.*say"):
        workbench.import_trials(project(CAREFUL), table)
    made = workbench.import_trials(project(CAREFUL), table, {"corrAns": "say"}).project
    assert made.task.trials[0].say == "green"


@pytest.mark.parametrize(("delay", "score"), [(2.2, 0), (1.79, 0), (1.789, 1)])
def test_a_key_after_the_last_time_out_is_a_miss_everywhere(delay, score):
    rules = f"""(sgp :esc t) (chunk-type task state) (goal-focus (isa task state 1))
        (p answer =goal> state 1 ==> =goal> state 2 +manual> cmd press-key key "j")
        (spp answer :at {delay})"""
    made = project(rules, '{ text = "dog", key = "j" }', task="")
    assert columns(made, "correct") == [(score,)]
    run = PlainRun(made)
    run.advance(10)
    assert (run.presenter.correct, len(run.presenter.presses)) == (score, 1)
    summary = workbench.train(made, agent="q", episodes=50, store=False).summary
    assert summary.reference.accuracy == summary.greedy.accuracy == score


def test_an_agent_never_fires_a_disabled_rule():
    rules = """(sgp :esc t) (chunk-type task state) (define-chunks go mid done)
        (goal-focus (isa task state go))
        (p one =goal> state go ==> =goal> state mid)
        (p two =goal> state mid ==> =goal> state done)
        (p shortcut =goal> state go ==> =goal> state done)
        (pdisable shortcut)"""
    made = project(rules, task="", learning='withheld = ["one: goal.state"]')
    made = made.changed(goal_condition="goal.state = done", agent="q", episodes=300)
    assert workbench.train(made, store=False).summary.greedy.rules == ("one", "two")
    env = made.changed(masking=True).environment()
    env.reset(seed=0)
    assert list(env.action_masks()) == [1, 0, 0, 1]
    assert play(made.changed(masking=False).environment(), lambda _: 2, 0).rules == ()


def test_the_trial_before_a_lone_held_out_one_has_its_feedback_but_no_score():
    task = 'feedback_right = "good"\nfeedback_wrong = "bad"\nheld_out = [{ text = "O", key = "f" }]'
    model = project(CAREFUL, GO, GO, task=task).on_task()
    model.start(held_out=0)
    model.simulation.advance(500)
    assert model.presenter.on_screen()[0][0] == "good"
    assert (model.presenter.correct, model.presenter.trials) == (0, 1)


GO_NO_GO = project(
    CAREFUL,
    *[GO, '{ text = "O", condition = "no-go" }'] * 2,
    task="timeout = 1.0\nshuffle = true",
    learning='withheld = ["visual.value"]\nobserve = ["visual.value"]',
)
# An answer is heard some steps after its rule, so the agent must see which is on its way.
STROOP = project(
    """(chunk-type job ink name) (goal-focus (isa job))
    (p read =goal> =visual> value =word color =ink ?vocal> state free
     ==> =goal> ink =ink name =word +vocal> cmd speak string =word)
    (p red =goal> =visual> color red color =ink ?vocal> state free
     ==> =goal> ink =ink name "red" +vocal> cmd speak string "red")
    (p blue =goal> =visual> color blue color =ink ?vocal> state free
     ==> =goal> ink =ink name "blue" +vocal> cmd speak string "blue")""",
    *(
        f'{{ text = "{word}", color = "{ink}", say = "{ink}" }}'
        for word in ("red", "blue")
        for ink in ("red", "blue")
    ),
    task='advance = "any-key"\nshuffle = true\ngap = 0.5',
    learning='withheld = ["visual.color"]\nobserve = ["visual.color", "goal.ink", "goal.name"]',
)


@pytest.mark.parametrize("task", [GO_NO_GO, STROOP], ids=["go/no-go", "stroop"])
def test_an_agent_learns_to_hold_back_and_to_speak(task):
    summary = workbench.train(task, agent="planner", episodes=150, store=False).summary
    assert summary.greedy.accuracy == 1
    assert summary.learned_at is not None
