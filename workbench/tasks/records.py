"""What an episode showed and what was pressed, as the rows of a trial table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from workbench.tasks.pages import Page
from workbench.tasks.people import Row
from workbench.tasks.schedule import BlockRun


class Answer(NamedTuple):
    """The response that counts on one page."""

    value: str  # A key, words that were spoken, or what was clicked.
    time_ms: int


def trial_rows(
    passes: Sequence[BlockRun],
    closing: int,
    pages: Sequence[Page],
    onsets_ms: Sequence[int],
    answers: Mapping[int, Answer],
    scores: Mapping[int, bool],
    tree_scores: Sequence[bool],
    properties: Sequence[str],
) -> Iterator[Row]:
    """Yield a row for each word, scored screen and tree, and for a trial with none of these.

    `answers` and `scores` are by the place of the page. Those from `closing` on are in no trial.
    `properties` are the settings of a trial, such as `color`, that are columns too.
    """
    labels = ((each.block, each.repetition) for each in passes for _ in each.trials)
    trees = iter(tree_scores)

    def row(at: int) -> Row:
        return _response(pages[at], onsets_ms[at], answers.get(at), scores.get(at, False))

    for number, places in enumerate(_trials(pages[: len(onsets_ms)], closing), 1):
        about: Row = {"trial": number, "condition": ""}
        first = pages[places[0]]
        if trial := first.trial:
            block, repetition = next(labels, ("", 1))
            about |= {"block": block, "repetition": repetition, "condition": trial.condition}
            for name in properties:
                if (value := getattr(trial, name)) is not None:
                    about[name] = value
        for screen in (*(pages[at].screen for at in places), trial or first.screen):
            for item in (*screen.also, screen):
                about |= {name.lower(): value for name, value in item.slots.items()}
        words = [at for at in places if pages[at].kind == "word"]
        asked = [at for at in places if pages[at].is_scored or pages[at].kind == "word"]
        for at in asked or places[-1:]:
            yield about | row(at) | ({"word": at - words[0] + 1} if at in words else {})
        if trial and trial.tree:
            yield about | {"stimulus": trial.tree, "correct": int(next(trees, False))}


def _trials(pages: Sequence[Page], closing: int) -> list[list[int]]:
    """Return the pages of each trial. A closing screen with a key is a trial by itself."""
    trials: list[list[int]] = []
    for at, page in enumerate(pages):
        if page.opens_trial or (at >= closing and page.is_scored):
            trials.append([at])
        elif at < closing and page.kind in ("screen", "word"):
            trials[-1].append(at)
    return trials


def _response(page: Page, onset_ms: int, answer: Answer | None, is_right: bool) -> Row:
    screen = page.screen
    row: Row = {"stimulus": " ".join(screen.description()), "onset": onset_ms / 1000}
    if answer:
        row["key"], row["rt"] = answer.value, (answer.time_ms - onset_ms) / 1000
    if page.is_scored:
        row["correct_key"], row["correct"] = screen.answer, int(is_right)
        if page.rewards:
            row["reward"] = page.rewards[is_right]
    return row
