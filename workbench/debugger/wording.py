"""A moment as text and as JSON."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.debugger.memory import MemorySearch
from workbench.debugger.moment import Moment, verdict_on
from workbench.debugger.retrievals import ANYTHING, RetrievalView
from workbench.debugger.why_not import RuleDiagnosis
from workbench.engine.declarative.activation import Share
from workbench.language.values import spell
from workbench.tables import aligned

Rows = list[Sequence[str]]

MARKS = {True: "✓", False: "✗", None: "·"}
CONDITION_HEADINGS = ("", "Condition", "Expected", "Actual")
CANDIDATE_HEADINGS = ("Chunk", "Base level", "Spreading", "Mismatch", "Noise", "Activation", "")
SHARE_HEADINGS = ("Chunk", "Share from", "Weight", "Strength", "Share")
_MOST_WITH_SHARES = 10  # Candidates, in the terminal.
CHUNK_HEADINGS = ("Chunk", "Activation", "Uses", "Slots")


def condition_rows(diagnosis: RuleDiagnosis) -> Rows:
    return [
        (MARKS[c.holds], c.condition + " (implied)" * c.is_implied, c.expected, c.actual)
        for c in diagnosis.conditions
    ]


def candidate_rows(retrieval: RetrievalView) -> Rows:
    threshold, rows = retrieval.threshold, []
    for terms in retrieval.candidates:
        below = threshold is not None and terms.activation < threshold
        fate = "retrieved" if terms.chunk == retrieval.chunk else "below threshold" * below
        rows.append((terms.chunk, *(f"{n:.3f}" for n in (*terms[1:], terms.activation)), fate))
    return list(rows)


def share_rows(retrieval: RetrievalView, chunk: str) -> Rows:
    """Return a row for each source of a candidate's spreading, and each slot of its mismatch."""
    return [
        (
            chunk,
            " ".join(map(spell, (share.buffer or "REQUEST", share.slot, share.value))),
            *(f"{n + 0.0:.3f}" for n in (share.weight, share.strength, share.amount)),
        )
        for share in retrieval.shares.get(chunk, ())
    ]


def _share_json(share: Share) -> dict[str, Any]:
    return share._asdict() | {
        "term": "spreading" if share.buffer else "mismatch",
        "buffer": share.buffer and spell(share.buffer),
        "slot": spell(share.slot),
        "value": spell(share.value),
        "amount": share.amount,
    }


def retrieval_heading(retrieval: RetrievalView) -> str:
    threshold, listed = retrieval.threshold, len(retrieval.candidates)
    sentences = [
        f"At {retrieval.seconds:.3f} s, a request for {retrieval.request}.",
        retrieval.outcome,
        "An isa by itself tests nothing." * (retrieval.request == ANYTHING),
        "Without :esc t, activation plays no part."
        if threshold is None
        else f"The threshold is {threshold:g}." * bool(retrieval.chunk),
        f"These are the best {listed} of {retrieval.matching:,}." * (listed < retrieval.matching),
    ]
    return " ".join(filter(None, sentences))


def chunk_rows(found: MemorySearch) -> Rows:
    return [(c.name, f"{c.activation:.3f}", f"{c.uses:,.0f}", c.slots) for c in found.chunks]


def memory_heading(found: MemorySearch) -> str:
    listed = f", the first {len(found.chunks)} listed" * (len(found.chunks) < found.matching)
    return f"{found.matching:,} of {found.stored:,} chunks{listed}"


def with_nearest(headline: str, nearest: list[RuleDiagnosis]) -> str:
    return "\n".join([headline, *(f"  {each.summary}" for each in nearest)])


class MomentReport(NamedTuple):
    """What the command `why` prints."""

    moment: Moment
    diagnosis: RuleDiagnosis | None
    with_retrieval: bool
    found: MemorySearch | None

    def __str__(self) -> str:
        moment, diagnosis, _, found = self
        buffers: Rows = [
            (b.name, b.state, ", ".join(map(" ".join, b.slots)) or b.content)
            for b in moment.snapshot.buffers
            if (b.state, b.content) != ("free", "empty")
        ]
        matching: Rows = [
            (each.rule, each.state, "" if each.value is None else f"{each.value:.3f}")
            for each in moment.rules[: len(moment.conflict_set)]
        ]
        parts = [
            with_nearest(moment.headline, [] if diagnosis else moment.nearest),
            _table(("Buffer", "State", "Content"), buffers),
            _table(("Rule", "", moment.value_name), matching),
        ]
        if diagnosis:
            parts += [
                verdict_on(diagnosis, moment),
                _table(CONDITION_HEADINGS, condition_rows(diagnosis)),
            ]
        if self.with_retrieval and (retrieval := moment.retrieval):
            best = retrieval.candidates[:_MOST_WITH_SHARES]
            parts += [
                retrieval_heading(retrieval),
                _table(CANDIDATE_HEADINGS, candidate_rows(retrieval)),
                _table(SHARE_HEADINGS, [r for t in best for r in share_rows(retrieval, t.chunk)]),
            ]
        elif self.with_retrieval:
            parts.append("No retrieval has been requested yet.")
        if found:
            parts += [memory_heading(found), _table(CHUNK_HEADINGS, chunk_rows(found))]
        return "\n\n".join(filter(None, parts))

    def as_json(self) -> dict[str, Any]:
        moment, diagnosis, _, found = self
        retrieval = moment.retrieval
        return {
            "seconds": moment.snapshot.seconds,
            "stalled": moment.stalled,
            "buffers": {b.name: dict(b.slots) for b in moment.snapshot.buffers if b.slots},
            "conflict_set": [each._asdict() for each in moment.rules[: len(moment.conflict_set)]],
            "nearest": [_diagnosis_json(each) for each in moment.nearest],
            "rule": diagnosis and _diagnosis_json(diagnosis),
            "retrieval": retrieval
            and {key: value for key, value in retrieval._asdict().items() if key != "shares"}
            | {
                "candidates": [
                    terms._asdict()
                    | {"activation": terms.activation}
                    | {"shares": list(map(_share_json, retrieval.shares.get(terms.chunk, ())))}
                    for terms in retrieval.candidates
                ]
            },
            "memory": found and [chunk._asdict() for chunk in found.chunks],
        }


def _diagnosis_json(diagnosis: RuleDiagnosis) -> dict[str, Any]:
    fields = ("condition", "expected", "actual", "holds", "cause")
    conditions = [dict(zip(fields, each, strict=False)) for each in diagnosis.conditions]
    return {"name": diagnosis.rule, "conditions": conditions}


def _table(headings: Sequence[str], rows: Rows) -> str:
    return aligned([headings, *rows]) if rows else ""
