"""What an episode showed and what was pressed, as the rows of a trial table."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from workbench.tasks.pages import NEXT_WORD, Page
from workbench.tasks.schedule import Pass

Row: TypeAlias = dict[str, Any]  # By column. One that is left out has no value.
Press: TypeAlias = tuple[int, str]


def trial_rows(
    passes: Sequence[Pass],
    closing: int,
    pages: Sequence[Page],
    shown: Sequence[tuple[int, int]],
    presses: Sequence[Press],
    tree_scores: Sequence[bool],
) -> Iterator[Row]:
    """A row for each word, scored screen and tree, and for a trial that has none of these.

    `shown` has each page's onset and the number of presses before it.
    The pages from `closing` on belong to no trial.
    """
    labels = ((each.block, each.repetition) for each in passes for _ in each.trials)
    scores = iter(tree_scores)
    ends = [*(before for _, before in shown[1:]), len(presses)]

    def row(at: int) -> Row:
        onset, before = shown[at]
        return _response(pages[at], onset, presses[before : ends[at]])

    for number, places in enumerate(_trials(pages[: len(shown)], closing), 1):
        about: Row = {"trial": number, "condition": ""}
        first = pages[places[0]]
        if trial := first.trial:
            block, repetition = next(labels, ("", 1))
            about |= {"block": block, "repetition": repetition, "condition": trial.condition}
        for screen in (*(pages[at].screen for at in places), trial or first.screen):
            for item in (*screen.also, screen):
                about |= {name.lower(): value for name, value in item.slots.items()}
        words = [at for at in places if pages[at].kind == "word"]
        asked = [at for at in places if pages[at].is_scored or pages[at].kind == "word"]
        for at in asked or places[-1:]:
            yield about | row(at) | ({"word": at - words[0] + 1} if at in words else {})
        if trial and trial.tree:
            yield about | {"stimulus": trial.tree, "correct": int(next(scores, False))}


def _trials(pages: Sequence[Page], closing: int) -> list[list[int]]:
    """The places of each trial's stimuli. A closing screen with a key is a trial by itself."""
    trials: list[list[int]] = []
    for at, page in enumerate(pages):
        if page.opens_trial or (at >= closing and page.is_scored):
            trials.append([at])
        elif at < closing and page.kind in ("screen", "word"):
            trials[-1].append(at)
    return trials


def _response(page: Page, onset_ms: int, presses: Sequence[Press]) -> Row:
    screen = page.screen
    texts = (item.text for item in (screen, *screen.also))
    row: Row = {"stimulus": " ".join(filter(None, texts)), "onset": onset_ms / 1000}
    if page.turned_by == NEXT_WORD and not page.is_scored:  # A word is read until it goes.
        presses = [press for press in presses if press[1] == NEXT_WORD]
    if presses:
        row["key"], row["rt"] = presses[0][1], (presses[0][0] - onset_ms) / 1000
    if page.is_scored:
        is_right = row.get("key") == screen.key
        row["correct_key"], row["correct"] = screen.key, int(is_right)
        if page.rewards:
            row["reward"] = page.rewards[is_right]
    return row
