"""Rounding to 32 bits, against numpy's."""

import random

import numpy as np

from workbench.language.values import single, widen


def test_numbers_round_as_32_bit_floats_do():
    draw = random.Random(1)
    for _ in range(2000):
        anywhere = draw.uniform(-1, 1) * 10 ** draw.randint(-44, 38)
        halfway = (2 * draw.randrange(2**23, 2**24) + 1) * 2.0 ** draw.randint(-90, 90)
        for number in anywhere, halfway:
            assert widen(number) == float(np.float32(number))
        short = round(draw.uniform(-2000, 2000), draw.randint(0, 3))
        assert single(widen(short)) == short
