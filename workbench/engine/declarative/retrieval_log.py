"""What is told of retrievals: the activation trace (:act), and the values that `sdp` reads later.

None of this changes a run. A trace is worked out after the request has been scored, from the noise
that was drawn and the answers that the model's hooks gave.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Final

from workbench.engine.declarative.activation import Activation
from workbench.engine.declarative.activation_trace import ActivationTrace, ActivationTracer, Lines
from workbench.engine.declarative.float32 import Float32Activation
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.search import Search, Searches
from workbench.engine.module import Core
from workbench.engine.randomness import as_float32_noise
from workbench.engine.trace import DETAIL, HIGH, LOW, MEDIUM, positional
from workbench.language.lisp.data import Structure
from workbench.language.values import Value, show, single

_MOST_REQUESTS_KEPT: Final = 200
_EXACT_AT_FIRST: Final = 100  # Candidates.


class ScoredRequest:
    __slots__ = ("chunks", "retrieved", "scores", "search", "time_ms")

    def __init__(
        self, time_ms: int, search: Search, chunks: list[Chunk], scores: Any, best: Chunk | None
    ) -> None:
        self.time_ms, self.search, self.retrieved = time_ms, search, best
        self.chunks, self.scores = chunks, scores  # Of the candidates.


class RetrievalLog:
    def __init__(
        self, core: Core, searches: Searches, activation: Activation, float32: Float32Activation
    ) -> None:
        self._core, self._clock, self._params = core, core.clock, core.params
        self._searches, self._activation, self._float32 = searches, activation, float32
        self.tracer = ActivationTracer(core, activation, float32)
        self._prints = self._saves = False  # :act and :sact
        self.keeps_traces = False  # As ACT-R's retrieval history does.
        # Rounding as ACT-R does is slow, so it stops early unless a value is read.
        self._exact_left = _EXACT_AT_FIRST
        self._recent: dict[int, ScoredRequest] = {}  # By its list of candidates, oldest first.
        self._last_requests: dict[Chunk, ScoredRequest] = {}
        self._details: list[ActivationTrace] = []
        self._rounded: Any = None  # The present request's scores, if `scores` has rounded them.
        self.traces: dict[int, tuple[Lines, dict[str, ActivationTrace]]] = {}  # By time.
        self.last: ScoredRequest | None = None
        self.recently_retrieved: list[Chunk] = []  # At the last request that asked for it.

    def configure(self) -> None:
        self._prints, self._saves = bool(self._params.act), bool(self._params.sact)

    def reset(self) -> None:
        self.last = None
        self._recent.clear()
        self._last_requests.clear()
        self.traces.clear()

    @property
    def level(self) -> int:
        """How much of the activation trace is printed."""
        act = self._params.act
        return (HIGH if act is True else DETAIL[act]) if act and self._clock.trace else 0

    def _is_traced(self) -> bool:
        return self.keeps_traces or self._saves or (self._prints and self._clock.trace is not None)

    def _is_hooked(self) -> bool:
        return self._activation.is_hooked() or ":SJI-HOOK" in self._core.lisp.hooks

    # During a request

    def scores(self, chunks: list[Chunk], search: Search) -> Any:
        """Score the candidates as `Activation.of_all` does."""
        if self._is_traced() or (self._exact_left > 0 and self._is_hooked()):
            return self._explained_scores(chunks, search)
        if self._exact_left <= 0 or not chunks or ":SIM-HOOK" not in self._core.lisp.hooks:
            return self._activation.of_all(chunks, search)
        answers: dict[Value, Value] = {}  # Rounding must not call the hook again.
        with self._hooks_replaced(partial(_noting, answers)):
            scores = self._activation.of_all(chunks, search)
        with self._hooks_replaced(partial(_recalling, answers)):
            self._rounded = self._float32.redo(chunks, search, scores)
        return scores

    def _explained_scores(self, chunks: list[Chunk], search: Search) -> Any:
        activation = self._activation
        answers: dict[Value, Value] = {}
        watched = activation.terms
        activation.terms = terms = [] if watched is None else watched
        with self._hooks_replaced(partial(_noting, answers)):
            scores = activation.of_all(chunks, search)
        activation.terms = watched
        permanent, scale = self._core.memory.permanent_noise, search.params.ans
        with self._hooks_replaced(partial(_recalling, answers)):
            for chunk, term in zip(chunks, terms, strict=True):
                noise = term.noise - (permanent.drawn.get(chunk.name, 0) if permanent else 0)
                rounded = partial(as_float32_noise, noise, scale) if scale else float
                self._details.append(self.tracer.explain(chunk, search, rounded))
        return scores

    @contextmanager
    def _hooks_replaced(self, wrap: Callable[..., Value]) -> Iterator[None]:
        hooks = self._core.lisp.hooks
        own = dict(hooks)
        hooks.update({name: partial(wrap, name, hook) for name, hook in own.items()})
        try:
            yield
        finally:
            hooks.update(own)

    def note(self, search: Search, chunks: list[Chunk], scores: Any, best: Chunk | None) -> None:
        """Take note of a request that has been decided."""
        now, details = self._clock.now - self._core.memory.origin_ms, self._details
        if details:
            scores, self._details = [each.activation for each in details], []
        elif self._rounded is not None:
            scores, self._rounded = self._rounded, None
        elif self._exact_left > 0 and scores is not None:
            scores = self._float32.redo(chunks, search, scores)
        self._exact_left -= len(chunks)
        self.last = request = ScoredRequest(now, search, chunks, scores, best)
        if scores is not None:
            self._recent.pop(id(chunks), None)
            self._recent[id(chunks)] = request
            if len(self._recent) > _MOST_REQUESTS_KEPT:
                self._catch_up()
        if search.recently_retrieved:
            self.recently_retrieved = list(self._core.modules["RETRIEVAL"].finsts())  # type: ignore[attr-defined]
        if self._is_traced():
            lines = [*self._matching(request), *self._ranking(request, details)]
            if self.keeps_traces or self._saves:
                by_name = dict(zip([chunk.name for chunk in chunks], details, strict=False))
                self.traces[now] = (
                    [each for each in lines if "current best" not in each[1]],
                    by_name,
                )
            self.print(lines)

    def print(self, lines: Lines) -> None:
        shown = self.level
        for level, line in lines:
            if level <= shown:
                self._clock.log(LOW, "", line)

    def _matching(self, request: ScoredRequest) -> Iterator[tuple[int, str]]:
        search, marked = request.search, self.recently_retrieved
        _, filled, absent, oldest_first = search.index.shape
        index = self._searches.index(((), filled, absent, oldest_first))
        index.catch_up()
        considered, matches = index.order(()), set(request.chunks)
        if search.recently_retrieved == "NIL":
            yield HIGH, "Removing recently retrieved chunks:"
            yield from ((HIGH, chunk.name) for chunk in considered if chunk in marked)
            considered = [chunk for chunk in considered if chunk not in marked]
        elif search.recently_retrieved == "T":
            considered = [chunk for chunk in reversed(marked) if chunk in considered]
            names = show(tuple(chunk.name for chunk in considered) or None)
            yield HIGH, f"Only recently retrieved chunks: {names}"
            considered = considered[::-1] if search.partial else considered
        for chunk in considered:
            if chunk not in matches:
                yield HIGH, f"Chunk {chunk.name} does not match"
            elif not search.partial:
                yield MEDIUM, f"Chunk {chunk.name} matches"

    def _ranking(
        self, request: ScoredRequest, details: list[ActivationTrace]
    ) -> Iterator[tuple[int, str]]:
        top, ties = None, 0 if details else len(request.chunks)
        for chunk, detail in zip(request.chunks, details, strict=False):
            score = detail.activation
            yield from detail.lines
            if top is None or score > top:
                rank = "has the current best" if top is None else "is now the current best with"
                top, ties = score, 1
            elif score == top:
                rank, ties = "matches the current best", ties + 1
            else:
                continue
            yield MEDIUM, f"Chunk {chunk.name} {rank} activation {positional(score)}"
        if not request.chunks:
            yield LOW, "No matching chunk found retrieval failure"
        elif (best := request.retrieved) is None:
            yield (
                LOW,
                f"No chunk above the retrieval threshold: {positional(request.search.params.rt)}",
            )
        elif ties > 1:
            yield (
                LOW,
                f"Chunk {best.name} chosen among the chunks with activation {positional(top or 0)}",
            )
        else:
            yield LOW, f"Chunk {best.name} with activation {positional(top or 0)} is the best"

    # Afterwards

    def last_score(self, chunk: Chunk) -> tuple[float, int] | None:
        """Return a chunk's activation when it was last a candidate, and the time of that."""
        self._exact_left = sys.maxsize
        self._catch_up()
        if (request := self._last_requests.get(chunk)) is None:
            return None
        return single(float(request.scores[request.chunks.index(chunk)])), request.time_ms

    def _catch_up(self) -> None:
        for request in self._recent.values():
            self._last_requests.update(dict.fromkeys(request.chunks, request))
        self._recent.clear()


def _key(name: str, values: tuple[Value, ...]) -> tuple[Value, ...]:
    return name, *(value for value in values if type(value) is not Structure)


def _noting(answers: dict[Value, Value], name: str, hook: Value, *values: Value) -> Value:
    answers[_key(name, values)] = answer = hook(*values)
    return answer


def _recalling(answers: dict[Value, Value], name: str, _: Value, *values: Value) -> Value:
    return answers.get(_key(name, values), ())
