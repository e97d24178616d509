"""Reading `.POMDP` text, and solving it."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from workbench import open_project
from workbench.tasks.pomdp.reader import read_pomdp
from workbench.tasks.pomdp.solver import solve
from workbench.tasks.pomdp.tokens import PomdpError
from workbench.tasks.pomdp.values import Machine, exact_value, random_machine

HEAD = "discount: 0.9\nvalues: reward\nstates: a b c\nactions: stay go\nobservations: x y\n"
BODY = "T: * identity\nO: * uniform\n"


def test_every_form_of_entry_and_later_ones_win():
    pomdp = read_pomdp(
        """observations: 2  values: cost  actions: stay go  # Any order.
        states : a b c  discount:5e-1
        start exclude: a
        T: * uniform   T: stay identity   T: go : c reset   T: 1 : 0  .5 5e-1 0
        O: * uniform   O: go  1 0  0 1  0.25 0.75
        R: * : * : * : * +2
        R: go : a  0 0  4 8  1 1
        R: stay : b : b  -1 -3"""
    )
    assert (pomdp.discount, pomdp.observations) == (0.5, ("0", "1"))
    assert pomdp.start.tolist() == [0, 0.5, 0.5]
    assert pomdp.transitions[1] == pytest.approx(np.array([[3, 3, 0], [2, 2, 2], [0, 3, 3]]) / 6)
    assert pomdp.expected_rewards == pytest.approx(np.array([[-2, 2, -2], [-4, -2, -2]]))


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", [1 / 3] * 3),
        ("start: uniform", [1 / 3] * 3),
        ("start: b", [0, 1, 0]),
        ("start: 0 0.25 0.75", [0, 0.25, 0.75]),
        ("start: .333333 .333333 .333333", [1 / 3] * 3),
        ("start include: a 2", [0.5, 0, 0.5]),
    ],
)
def test_starts(line, start):
    assert read_pomdp(f"{HEAD}{line}\n{BODY}").start == pytest.approx(start, abs=1e-12)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "no “discount:”"),
        (HEAD.replace("reward", "rewards"), 2, "Write reward or cost"),
        (HEAD.replace("0.9", "1.5"), 1, "from 0 to 1"),
        (HEAD.replace("0.9", "0,9"), 1, "like 0.25"),
        (HEAD.replace("b c", "b a"), 3, "twice"),
        (HEAD.replace("b c", "b, c"), 3, "cannot be a name"),
        (HEAD.replace("a b c", "99999999999"), 3, "limit of 3,000"),
        (HEAD.replace("a b c", "3000"), 3, "the limit is 10,000,000"),
        (HEAD + "start: 1\n" + BODY, 6, "start include: 1"),
        (HEAD + "start: a b\n" + BODY, 6, "start include:"),
        (HEAD + "start: 0.5 0.1 0.1\n" + BODY, 6, "adds up to 0.7"),
        (HEAD + "start exclude: a b c\n" + BODY, 6, "no state"),
        (HEAD + BODY + "T: goo : a : b 1", 8, "Did you mean go?"),
        (HEAD + BODY + "T: go : A : b 1", 8, "Case matters"),
        (HEAD + BODY + "T: go : a : 3 1", 8, "from 0 to 2"),
        (HEAD + BODY + "T: go : a : b 0.5\nR: * : * : * : * 1", 8, "go : a adds up to 1.5"),
        (HEAD + BODY + "T: go : a\n0 1\nO: * uniform", 8, "2 of its 3"),
        (HEAD + BODY + "T: go : a\n0 1 0 0", 9, "too many"),
        (HEAD + BODY + "T: go : a\n-1 1 1", 9, "not a probability"),
        (HEAD + BODY + "R: go : a : * : * 1e999", 8, "too large"),
        (HEAD + BODY + "R: go 1", 8, "needs a state"),
        (HEAD + BODY + "T: go :", 8, "ends where"),
        (HEAD + BODY + "start: a", 8, "out of place"),
        (HEAD + "T: * identity\n", 6, "No entry sets the row O: stay : a"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, words):
    with pytest.raises(PomdpError) as caught:
        read_pomdp(text)
    assert caught.value.diagnostic.line == line
    assert words in caught.value.diagnostic.message


def test_rewards_take_only_the_room_that_they_need():
    large = HEAD.replace("a b c", "600").replace("x y", "30") + BODY + "R: go : 7 : * : * 1\n"
    assert read_pomdp(large).rewards.shape == (2, 600, 1, 1)
    with pytest.raises(PomdpError, match="the limit is"):
        read_pomdp(large + "R: go : 7 : 8 : 9 1")


@pytest.mark.parametrize(
    ("example", "optimum", "at_random"),
    [("shuttle", 10 * 0.95**4 * 0.7 / (1 - 0.3 * 0.95), -3.08634), ("tiger", 3.7702, -44.39024)],
)
def test_the_optimum_and_the_value_of_random_play(example, optimum, at_random):
    pomdp = open_project(example).pomdp()
    assert solve(pomdp).value(pomdp.start) == pytest.approx(optimum, abs=1e-4)
    assert exact_value(pomdp, random_machine(pomdp)) == pytest.approx(at_random, abs=1e-5)


SOLVER = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "pomdp_solver.py"))


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("lock", (12, 0.95, True)),
        ("lock", (12, 0.9999, False)),
        ("maze", (8, 0.95)),
        ("two_states", (0.8,)),
        ("short_sighted", (5,)),
    ],
)
def test_the_bounds_meet_at_an_optimum_that_is_known(kind, sizes):
    pomdp, optimum = SOLVER[kind](np.random.default_rng(3), *sizes)
    solution = solve(pomdp)
    assert solution.value(pomdp.start) == pytest.approx(optimum, rel=1e-4)
    assert solution.value(pomdp.start) + solution.gap == pytest.approx(optimum, rel=1e-4)


@pytest.mark.parametrize("work", [0, 2e7, 6e7])
def test_the_bounds_hold_however_early_the_solver_stops(work, monkeypatch):
    monkeypatch.setattr("workbench.tasks.pomdp.solver._GAP_WORK", work)
    pomdp, optimum = SOLVER["maze"](np.random.default_rng(3), 15, 0.95)
    value, gap = solve(pomdp).value(pomdp.start), solve(pomdp).gap
    assert gap > 0 and value - 1e-9 <= optimum <= value + gap


def test_the_value_of_listening_once():
    W = np.zeros((3, 2, 3, 3))
    W[:, 0, :, 2] = W[:, 1, :, 1] = 1  # Node i takes action i: it opens the quiet door.
    value = exact_value(open_project("tiger").pomdp(), Machine(np.eye(3)[0], np.eye(3), W))
    assert value == pytest.approx(-1 + 0.95 * (0.85 * 10 - 0.15 * 100))


def test_the_value_of_a_policy_on_many_states():
    size = 600
    ring = "".join(f"T: * : {at} : {(at + 1) % size} 1\n" for at in range(size))
    head = HEAD.replace("a b c", str(size)) + "start include: 0\n"
    pomdp = read_pomdp(f"{head}{ring}O: * uniform\nR: go : 5 : * : * 2")
    assert exact_value(pomdp, random_machine(pomdp)) == pytest.approx(0.9**5)


def test_garbled_files_work_or_are_refused_in_words():
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "fuzz_pomdp.py"))
    assert not script["faults"](600, trained=50)


@pytest.mark.parametrize(
    ("text", "words"),
    [("T: go " + "1" * 1001, "over 1,000"), ("start: " + "0 " * 4000, "too many")],
)
def test_endless_words_and_lists_are_refused(text, words):
    with pytest.raises(PomdpError, match=words):
        read_pomdp(HEAD + text)


def test_a_solution_that_is_given_up_leaves_nothing_behind():
    text, calls = open_project("tiger").task.pomdp, iter(range(820))
    pomdp = read_pomdp(text)
    with pytest.raises(StopIteration):
        solve(pomdp, lambda: next(calls))
    assert np.array_equal(solve(pomdp).vectors, solve(read_pomdp(text)).vectors)
