"""Says what a lexicon amounts to under a model's parameters."""

from collections import Counter

from workbench.engine import Parameters
from workbench.language.printer import print_value
from workbench.project.lexicon import Lexicon
from workbench.project.lexicon_chunks import slot_reader


def chunk_text(lexicon: Lexicon, row: int, params: Parameters) -> str:
    """A row's chunk, as a rule would test it."""
    columns, rows, frequencies = lexicon.table
    if not 0 <= row < len(rows):
        return ""
    slots = slot_reader(columns, lexicon.strings)(rows[row])
    lines = [f"{print_value(slot)} {print_value(value):.60}" for slot, value in slots.items()]
    if frequencies and (params.bll or 0) < 1:
        uses, level = lexicon.past_uses(frequencies[row]), _level(lexicon, frequencies[row], params)
        lines.append(f"; {uses:,} uses, base level {level:.2f}")
    return "\n".join([f"isa {lexicon.type}", *lines])


def strength_text(lexicon: Lexicon, params: Parameters) -> str:
    """Whether the words can be retrieved. With ACT-R's default threshold, few can."""
    _, rows, frequencies = lexicon.table
    size = f"Words: {len(rows):,}."
    if not frequencies or (params.bll or 0) >= 1:
        return size
    if not params.esc:
        return f"{size} Their frequencies have no effect until the model sets :esc t."
    levels = [(_level(lexicon, f, params), count) for f, count in Counter(frequencies).items()]
    span = f"{size} Base levels run from {min(levels)[0]:.2f} to {max(levels)[0]:.2f}."
    if weak := sum(count for level, count in levels if level < params.rt):
        return f"{span} Below the retrieval threshold (:rt {params.rt:g}): {weak:,}."
    return span


def _level(lexicon: Lexicon, frequency: float, params: Parameters) -> float:
    """When a run starts."""
    uses = lexicon.past_uses(frequency)
    if params.bll is None:
        return lexicon.base_level(uses, lexicon.decay)
    return params.blc + lexicon.base_level(uses, params.bll)
