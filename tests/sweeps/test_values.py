import random

import pytest

from workbench.errors import SettingError
from workbench.experiments.sweeps.values import parse_values, spell_value


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1,0.2", [0.1, 0.2]),
        ("1,2,3", [1, 2, 3]),
        (" q , expected-sarsa, ", ["q", "expected-sarsa"]),
        ("t, nil, -.5, 2-stim", [True, None, -0.5, "2-stim"]),
        ("0,5; 1,25", [0.5, 1.25]),
        ("1 to 3, 10", [1, 2, 3, 10]),
        ("0 to 0.3 by 0.1", [0, 0.1, 0.2, 0.3]),
        ("0 to 1 by 0,5;", [0, 0.5, 1]),
        ("0.001 to 0.1 times 10", [0.001, 0.01, 0.1]),
        ('["goal.state", "a, b"], []', [["goal.state", "a, b"], []]),
    ],
)
def test_values_as_people_type_them(text, values):
    assert parse_values("key", text) == values


@pytest.mark.parametrize("text", ["0,5, 1", "0,5 1", "3 to 1", "0 to 1 by 0", "0.1 to 0.5"])
def test_what_could_be_misread_is_refused(text):
    with pytest.raises(SettingError, match="Write"):
        parse_values("key", text)


def test_an_endless_range_is_cut_short():
    assert len(parse_values("key", "1 to 1e99")) == 1001


def test_spelt_values_read_back():
    rng = random.Random(1)
    pool = [0, -3, 0.1, 1e-7, 2.5e20, True, None, "q", "7", "nil", "a, b", 'say "x"', "", ["a", 1]]
    for _ in range(200):
        values = rng.sample(pool, rng.randint(1, 5))
        assert parse_values("key", ", ".join(map(spell_value, values))) == values
