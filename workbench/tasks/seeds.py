"""The seed of every episode and participant, derived from the project's seed.

Each use has a range of its own, so nothing is judged on an episode that it was trained on.
Training itself starts from the project's seed, which is below 2**31.
"""

from numbers import Integral

from numpy.random import SeedSequence

from workbench.errors import SettingError

LARGEST_SEED = 2**66 - 1
REPORTED = 0  # The group of participants whose results users see. A fit searches with others.


def evaluation_seed(seed: int, number: int) -> int:
    """Return the seed of the test that follows training episode `number`."""
    return (number + 1) << 32 | seed


def search_seed(seed: int, number: int) -> int:
    """Return the seed of an episode on which an agent tries out conditions."""
    return 1 << 61 | number << 32 | seed


def audit_seed(number: int) -> int:
    """Return the seed of an episode that the audit or induction watches."""
    return 1 << 62 | number


def check_seed(number: int) -> int:
    """Return the seed of an episode on which induced rules are checked."""
    return 1 << 63 | number


def participant_seed(seed: int, group: int, number: int) -> int:
    """Return the seed of a simulated participant in one of the groups."""
    high, low = SeedSequence([seed, group, number]).generate_state(2).tolist()
    return 1 << 64 | high << 32 | low


def reported_seed(seed: int, number: int) -> int:
    """Return the seed of the participant with this number in the trial table."""
    if not isinstance(number, Integral) or number < 1:
        raise SettingError("participant", f"There is no participant {number}. They count from 1.")
    return participant_seed(seed, REPORTED, number)


def held_out_seed(seed: int, number: int) -> int:
    """Return the seed of an episode of held-out trials."""
    return 1 << 65 | number << 32 | seed
