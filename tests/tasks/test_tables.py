"""Blocks, sampling, feedback, rewards and extra columns, as simulated participants meet them."""

from collections import Counter

import pytest

import workbench
from workbench.errors import FileError
from workbench.learning.evaluation import play
from workbench.project.file import parse_project
from workbench.project.plain_run import PlainRun

TYPIST = """
(p type =visual> value =key - value "+" - value "yes" - value "no" - value "wait"
   ?manual> state free ==> +manual> cmd press-key key =key)
"""
READER = '(p next =visual> ?manual> state free ==> +manual> cmd press-key key "space")'


def project(task, rules=TYPIST):
    model = f"(define-model m (attend-visual-coordinates 160 106) {rules})"
    return parse_project(f"format = 2\nmodel = '''{model}'''\n[tasks.t]\n{task}", "t.actrproj")


def trials(*rows):
    return f"trials = [{', '.join('{' + row + '}' for row in rows)}]\n"


def letters(text, more=""):
    return [f'text = "{letter}", key = "{letter}"{more}' for letter in text]


def table(project, participants=1, **changes):
    results = workbench.simulate(project, participants=participants, workers=0, **changes)
    return [dict(zip(results.columns, row, strict=True)) for row in results.rows]


def column(rows, name):
    return [row[name] for row in rows]


def screens(project):
    """Each change of screen: its time and its text."""
    run, seen = PlainRun(project), []
    for time_ms in range(0, 8000, 5):
        run.simulation.advance(time_ms)
        text = " ".join(item[0] for item in run.presenter.on_screen())
        if not seen or seen[-1][1] != text:
            seen.append((time_ms / 1000, text))
    return seen


def test_a_row_says_what_was_shown_and_pressed():
    rows = table(
        project(trials('text = "j", key = "j", condition = "easy"', 'text = "f", key = "j"'))
    )
    # Encoding takes 85 ms, the rule 50 and a first punch 210.
    assert rows[0] == {
        "participant": 1, "trial": 1, "block": "", "repetition": 1, "condition": "easy",
        "word": None, "stimulus": "j", "onset": 0.0, "correct_key": "j", "key": "j",
        "correct": 1, "rt": 0.345, "reward": None,
    }  # fmt: skip
    assert (rows[1]["onset"], rows[1]["key"], rows[1]["correct"]) == (0.345, "f", 0)


def test_a_trial_without_a_response_is_wrong_and_has_no_time():
    (row,) = table(project(trials('text = "wait", key = "j"')))
    assert (row["key"], row["rt"], row["correct"]) == (None, None, 0)


def test_blocks_have_their_own_trials_and_those_of_no_block():
    rows = trials(
        *letters("a", ', block = "practice"'), *letters("s", ', block = "test"'), *letters("d")
    )
    blocks = 'blocks = [{ name = "practice" }, { name = "test", repeat = 2 }]\nrepeat = 2'
    done = table(project(rows + blocks))
    assert "".join(column(done, "key")) == "adsdsd" * 2
    assert column(done, "repetition")[::2] == [1, 1, 2, 2, 3, 4]
    assert column(done, "block")[:3] == ["practice", "practice", "test"]


def test_trials_that_name_blocks_need_no_list_of_them():
    rows = trials(
        *letters("a", ", block = 1"), *letters("s", ", block = 2"), *letters("d", ", block = 1")
    )
    assert [(row["block"], row["key"]) for row in table(project(rows))] == [
        ("1", "a"), ("1", "d"), ("2", "s"),
    ]  # fmt: skip


def test_shuffling_keeps_each_trial_in_its_pass():
    rows = table(project(trials(*letters("asdf")) + "shuffle = true\nrepeat = 3"), 10)
    keys = "".join(column(rows, "key"))
    passes = [keys[at : at + 4] for at in range(0, len(keys), 4)]
    assert {"".join(sorted(each)) for each in passes} == {"adfs"}
    assert len(set(passes)) > 10


def test_blocks_can_be_shuffled():
    rows = trials(*letters("as", ", block = 1"), *letters("df", ", block = 2"))
    keys = "".join(column(table(project(rows + "shuffle_blocks = true"), 20), "key"))
    assert {keys[at : at + 4] for at in range(0, 80, 4)} == {"asdf", "dfas"}


def test_copies_weigh_a_draw_with_replacement():
    rows = trials(*letters("a", ", copies = 3"), *letters("s")) + "draw = 50\nreplace = true"
    counts = Counter(column(table(project(rows), 20), "stimulus"))
    assert counts.total() == 1000 and 700 < counts["a"] < 800


def test_feedback_follows_the_answer_and_no_key_cuts_it_short():
    rows = trials(*letters("j"), 'text = "f", key = "j"', 'text = "wait", key = "j"')
    task = rows + 'advance = "any-key"\nfeedback_right = "yes"\nfeedback_wrong = "no"\ngap = 0.5'
    seen = screens(project(task))
    assert [text for _, text in seen] == ["j", "yes", "", "f", "no", "", "wait", "no", ""]
    assert [time for time, _ in seen[:4]] == [0, 0.345, 1.345, 1.845]
    own = screens(
        project(trials(*letters("j", ', feedback = "k"'), *letters("f")) + 'advance = "any-key"')
    )
    assert own[1:] == [(0.345, "k"), (1.345, "f")]


def test_instructions_come_first_and_make_no_row():
    task = trials(*letters("a")) + 'blocks = [{ name = "b", instructions = "wait", repeat = 2 }]'
    assert screens(project(task)) == [(0, "wait"), (2, "a")]
    assert column(table(project(task)), "stimulus") == ["a", "a"]


def test_rewards_reach_utility_learning_and_the_table():
    rows = trials(*letters("j"), *letters("f", ", reward = 7"), 'text = "wait", key = "j"')
    rewarded = project(
        rows + "reward_right = 2\nreward_wrong = -1", "(sgp :esc t :ul t :alpha 1)" + TYPIST
    )
    assert column(table(rewarded), "reward") == [2, 7, -1]
    run = PlainRun(rewarded)
    run.simulation.advance(400)
    assert run.simulation.procedural.rules[0].utility == pytest.approx(2 - 0.26)


def test_an_agent_is_paid_the_tasks_rewards():
    rows = trials(*letters("j"), 'text = "wait", key = "j"') + "reward_right = 5\nreward_wrong = -2"
    rewards = {"goal_condition": 'visual.value = "end"', "rule_penalty": 0, "cost_per_second": 0}
    env = project(rows).changed(rewards, observe=["visual.value"]).environment()
    assert play(env, env.actr_choice, 1).total_reward == 3


def test_self_paced_reading_times_each_word():
    task = trials(
        'screens = [{ text = "" , timeout = 0.5 }], words = "the dog ran", condition = "c"'
    )
    rows = table(project(task, READER))
    assert [(row["word"], row["stimulus"]) for row in rows] == [(1, "the"), (2, "dog"), (3, "ran")]
    assert rows[0]["onset"] == 0.5 and rows[0]["rt"] > rows[1]["rt"] > 0.1
    assert rows[1]["onset"] == pytest.approx(rows[0]["onset"] + rows[0]["rt"])


def test_a_moving_window_puts_each_word_after_the_last():
    run = PlainRun(project(trials('words = "a dog ran", x = 10') + "moving_window = true", ""))
    places = []
    for time_ms in (0, 2000, 4000):
        run.simulation.advance(time_ms)
        places.append(run.presenter.on_screen()[0][:2])
    assert places == [("a", 10), ("dog", 24), ("ran", 52)]


@pytest.mark.parametrize("written", ['"animal"', "animal"])
def test_rules_test_extra_columns_as_strings_or_as_symbols(written):
    rule = f"""(chunk-type seen sort legs) (p yes =visual> sort {written} > legs 2
        ==> +manual> cmd press-key key "j")"""
    cases = ("Animal", 4), ("animal", 2), ("table", 4)
    rows = [f'text = "x", key = "j", slots = {{ Sort = "{s}", legs = {n} }}' for s, n in cases]
    done = table(project(trials(*rows), rule))
    assert [(row["sort"], row["legs"], row["correct"]) for row in done] == [
        ("Animal", 4, 1), ("animal", 2, 0), ("table", 4, 0),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (trials(*letters("a", ', block = "tset"')) + 'blocks = [{name = "test"}]', "mean test?"),
        (trials(*letters("a")) + 'blocks = [{ name = "b", draw = 2 }]', "too few trials .1. in"),
        (trials(*letters("a", ", copies = 1000")) + "repeat = 1000", "more than 100,000"),
        (trials(*letters("a", ", slots = { rt = 1 }")), "in use already"),
        (trials(*letters("a", ', slots = { "a b" = 1 }')), "name of a slot"),
        ("measures = [{ name = 'm', human = [{ at = [1, 2], mean = 1 }] }]", "the grouping"),
        ("measures = [{name = 'm', human = [{at = 1, mean = 1}, {at = '1.0', mean = 2}]}]", "two"),
    ],
)
def test_a_faulty_table_is_explained(task, message):
    with pytest.raises(FileError, match=message):
        project(task)
