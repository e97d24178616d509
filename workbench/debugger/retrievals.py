"""Why a retrieval ended as it did, in the model's own words."""

from functools import partial
from heapq import nlargest
from math import isclose
from operator import attrgetter
from typing import NamedTuple

from workbench.debugger.lookalikes import lookalike_hint
from workbench.engine import Simulation
from workbench.engine.chunks import Tests
from workbench.engine.declarative.activation import Share, Terms
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.retrieval import Retrieval
from workbench.engine.declarative.search import passes
from workbench.language.model import SlotTest
from workbench.language.printer import print_test
from workbench.language.values import spell

MOST_CANDIDATES = 200
ANYTHING = "anything"  # A request with no tests.
_ADD_DM = "Facts get there through add-dm, not define-chunks."
_MOST_MISSES = 3


class RetrievalView(NamedTuple):
    """One request to memory, with its candidates and how it ends."""

    seconds: float  # When it was requested.
    request: str
    candidates: list[Terms]  # The most active, best first.
    matching: int  # How many candidates there were.
    threshold: float | None  # None without :esc, when activation plays no part.
    chunk: str | None
    latency_s: float
    outcome: str
    shares: dict[str, list[Share]]  # What each candidate's spreading and mismatch are made of.


def retrieval_view(simulation: Simulation, retrieval: Retrieval) -> RetrievalView:
    """Describe a retrieval. Call this as it starts, while memory is what it searched."""
    best = nlargest(MOST_CANDIDATES, retrieval.candidates, key=attrgetter("activation"))
    threshold = retrieval.threshold if simulation.program.params.esc else None
    latency_s = retrieval.latency_ms / 1000
    if retrieval.chunk:
        outcome = f"It finds {spell(retrieval.chunk)}, after {latency_s:.3f} s."
    elif best:
        outcome = (
            f"It fails: the best match, {spell(best[0].chunk)}, has activation"
            f" {best[0].activation:.3f}, below the threshold of {threshold:g}."
            f" {_remedy(best[0], retrieval.threshold)}"
        )
    else:
        outcome = f"It fails: {_why_none(simulation.memory.chunks, retrieval.request)}"
    return RetrievalView(
        retrieval.time_ms / 1000,
        " ".join(print_test(SlotTest(*test)) for test in retrieval.request) or ANYTHING,
        [terms._replace(chunk=spell(terms.chunk)) for terms in best],
        len(retrieval.candidates),
        threshold,
        retrieval.chunk and spell(retrieval.chunk),
        latency_s,
        outcome,
        simulation.undisturbed(partial(_shares, simulation, retrieval.request, best)),
    )


def _remedy(terms: Terms, threshold: float) -> str:
    """Say what keeps a chunk below the threshold."""
    if terms.activation - terms.mismatch >= threshold:
        return "It differs from the request. Use set-similarities, or lower :mp."
    if terms.activation - terms.noise >= threshold:
        return "Only noise took it below, so this happens some of the time."
    return "Lower :rt, or raise the chunk's base level."


def _shares(simulation: Simulation, request: Tests, best: list[Terms]) -> dict[str, list[Share]]:
    declarative, wanted = simulation.declarative, {terms.chunk: terms for terms in best}
    if not any(terms.spreading or terms.mismatch for terms in best):
        return {}
    activation, search = declarative.activation, declarative.searches.prepare(request)
    found: dict[str, list[Share]] = {}
    for chunk in (chunk for chunk in search.matches() if chunk.name in wanted):
        terms, found[spell(chunk.name)] = wanted[chunk.name], []
        for total, shares in (
            (terms.spreading, activation.source_shares(chunk, search.params)),
            (terms.mismatch, activation.mismatch_shares(chunk, search)),
        ):
            # A hook may have replaced the whole term.
            if isclose(total, sum(share.amount for share in shares), abs_tol=1e-6):
                found[spell(chunk.name)] += shares
    return found


def _why_none(memory: list[Chunk], request: Tests) -> str:
    if not memory:
        return f"memory is empty. {_ADD_DM}"
    left = memory
    passed: list[str] = []
    for test in (SlotTest(*test) for test in request if not test[1].startswith(":")):
        modifier, slot, wanted = test
        kept = [chunk for chunk in left if passes(modifier, chunk.slots.get(str(slot)), wanted)]
        if not kept:
            if not any(str(slot) in chunk.slots for chunk in memory):
                return f"no chunk in memory has the slot {spell(slot)}. {_ADD_DM}"
            among = f" with {' '.join(passed)}" if passed else ""
            return f"no chunk{among} has {print_test(test)}. {_instead(left, test)}"
        left = kept
        passed.append(print_test(test))
    return "the chunks that match are ruled out by :recently-retrieved."


def _instead(chunks: list[Chunk], test: SlotTest) -> str:
    """Say what these chunks have in the slot that none of them passes."""
    held = dict.fromkeys(chunk.slots.get(str(test.slot)) for chunk in chunks)
    values = [spell(value) for value in held if value is not None]
    if not values:
        return f"No such chunk has the slot {spell(test.slot)}."
    wanted = spell(test.value).strip('"').lower()
    alike = next((value for value in values if value.strip('"').lower() == wanted), None)
    if alike and test.modifier == "=":
        return lookalike_hint(spell(test.value), alike)
    more = f" and {len(values) - _MOST_MISSES:,} more" if len(values) > _MOST_MISSES else ""
    return f"Memory has {', '.join(values[:_MOST_MISSES])}{more} there."
