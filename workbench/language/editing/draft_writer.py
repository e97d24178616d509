"""Writes a `RuleDraft` into a model's text. Only the words that were changed are touched."""

import re
from collections.abc import Iterator, Sequence

from workbench.errors import WorkbenchError
from workbench.language.editing.draft import ClauseDraft, RuleDraft, SlotDraft
from workbench.language.editing.indentation import margin
from workbench.language.editing.source import SourceText
from workbench.language.edits import Edit, apply_all, deletion
from workbench.language.layout import RULES
from workbench.language.printer import print_value
from workbench.language.reader import Node, TextError, is_plain_symbol, read
from workbench.language.values import Text

_COMMENT = re.compile(r"[ \t]*;[^\n]*")


def write_draft(source: SourceText, draft: RuleDraft, near: int = 0) -> Edit:
    """Return the edit that writes a draft into the text, or raise `WorkbenchError`.

    A new rule goes after the one at the offset `near`, or else last.
    """
    _check(draft)
    if (rule := draft.origin) is None:
        at, before, left, after = _place(source, near)
        skeleton = SourceText(f"{left}(p name\n{left} ==>)")
        form = skeleton.form(len(left), len(skeleton.text))
        return Edit(at, at, before + left + _rewritten(skeleton, form, draft) + after)
    return Edit(rule.start, rule.end, _rewritten(source, rule, draft))


def _check(draft: RuleDraft) -> None:
    """Raise `WorkbenchError` if an entry is missing, or would spill into the text around it."""
    if not is_plain_symbol(draft.name.upper()) and not _is_one_word(draft.name, "|"):
        raise WorkbenchError("The rule needs a name. Write one word, such as find-letter.")
    for part in draft.conditions + draft.actions:
        for row in part.rows:
            if not _is_one_word(row.slot):
                raise WorkbenchError(f"A row under {part.header} needs a slot. Write one word.")
            if not _is_one_word(row.value):
                raise WorkbenchError(f"{row.slot} needs a value. Write one, or nil for none.")
        try:
            if len(read(f"({part.words})")) != 1:
                raise TextError(Node(None, 0, 0), "It has a ) too many. Remove it.")
        except TextError as error:
            raise WorkbenchError(f"After {part.header}: {error.message}") from None


def _is_one_word(text: str, start: str = "") -> bool:
    try:
        return text.startswith(start) and [node[1:] for node in read(text)] == [(0, len(text))]
    except TextError:
        return False


def _place(source: SourceText, near: int) -> tuple[int, str, str, str]:
    """Return a new rule's offset, the text before it, its margin, and the text after it."""
    text = source.text
    if rule := source.rule_at(near):
        last = rule.start, rule.end
    else:
        ends = {piece.command: piece.end for piece in source.pieces()}
        rules = [span for span in ends.items() if source.head(span[0]).value in RULES]
        spans = rules or [span for span in ends.items() if source.context(span[0]).opened]
        if not spans:
            model = re.search(r"\(define-model\s+[^\s()]+", text, re.IGNORECASE)
            return model.end() if model else len(text), "\n\n", "", "\n"
        last = spans[-1]
    comment = _COMMENT.match(text, last[1])
    return comment.end() if comment else last[1], "\n\n", text[slice(*margin(source, last[0]))], ""


def _rewritten(source: SourceText, rule: Node, draft: RuleDraft) -> str:
    old, text = RuleDraft.of(source, rule), source.text
    name, after_name = rule.value[1:3]
    arrow = next(item for item in rule.value if item.value == "==>")
    writer = _Writer(source, rule, old)
    edits = [Edit(name.start, name.end, draft.name)]
    end, said = name.end, print_value(Text(draft.documentation))
    if type(after_name.value) is not Text:
        edits += writer.lines(end, [(writer.header_column, said)] * bool(draft.documentation))
    elif draft.documentation or not old.documentation:
        end = after_name.end
        edits += [Edit(after_name.start, end, said)] * (draft.documentation != old.documentation)
    else:
        edits.append(deletion(text, after_name.start, after_name.end))
    edits += writer.side(end, old.conditions, draft.conditions)
    edits += writer.side(arrow.end, old.actions, draft.actions)
    inside = [Edit(e.start - rule.start, e.end - rule.start, e.text) for e in edits]
    new = apply_all(text[rule.start : rule.end], inside)
    return new if _ends_in_own_bracket(text[rule.start : rule.end]) else _closed_up(new)


def _ends_in_own_bracket(rule: str) -> bool:
    return not rule[:-1].rpartition("\n")[2].strip()


def _closed_up(rule: str) -> str:
    """Bring a bracket that deletions have left alone up to the last word, unless to a comment."""
    body = rule[:-1].rstrip()
    return f"{body})" if SourceText(body).context(len(body)).inside == "code" else rule


class _Writer:
    """Adds lines in the layout that a rule has already."""

    def __init__(self, source: SourceText, rule: Node, old: RuleDraft) -> None:
        self._source = source
        parts, left = old.conditions + old.actions, source.column(rule.start)
        self._is_one_line = "\n" not in source.text[rule.start : rule.end]
        self.header_column = self._column([part.origin[0] for part in parts], left + 3)
        plain = [r.origin[1] for p in parts for r in p.rows if r.origin and not r.origin[0]]
        self._slot_column = self._column(plain, self.header_column + 2)

    def _column(self, nodes: Sequence[Node], otherwise: int) -> int:
        leading = (n.start for n in nodes if margin(self._source, n.start)[1] == n.start)
        return next(map(self._source.column, leading), otherwise)

    def lines(self, after: int, lines: Sequence[tuple[int, str]]) -> Iterator[Edit]:
        if self._is_one_line:
            yield Edit(after, after, "".join(f" {words}" for _, words in lines))
        elif lines:
            comment = _COMMENT.match(self._source.text, after)  # It stays with its own line.
            at = comment.end() if comment else after
            yield Edit(at, at, "".join(f"\n{' ' * column}{words}" for column, words in lines))

    def side(self, end: int, old: list[ClauseDraft], new: list[ClauseDraft]) -> Iterator[Edit]:
        text = self._source.text
        kept = {part.origin[0].start: part for part in new if part.origin}
        dropped = (part for part in old if part.origin[0].start not in kept)
        gone = [node for part in dropped for node in (*part.origin, *_nodes(part.rows))]
        before = {part.origin[0].start: part for part in old}
        for part in new:
            if not part.origin:
                title = self.header_column, f"{part.header} {part.words}".strip()
                yield from self.lines(end, [title, *map(self._line, part.rows)])
                continue
            header, *free = part.origin
            was, end = before[header.start], header.end
            yield Edit(header.start, header.end, part.header)
            if not part.words:
                gone += free
            elif free:
                end = free[-1].end
                yield Edit(free[0].start, end, part.words)
            else:
                yield Edit(end, end, f" {part.words}")
            remaining = {row.origin[1].start for row in part.rows if row.origin}
            gone += _nodes([r for r in was.rows if r.origin and r.origin[1].start not in remaining])
            for row in part.rows:
                if row.origin:
                    yield from _row_edits(text, row, *row.origin)
                    end = row.origin[2].end
                else:
                    yield from self.lines(end, [self._line(row)])
        yield from _deletions(text, gone)

    def _line(self, row: SlotDraft) -> tuple[int, str]:
        sign = "" if row.modifier == "=" else f"{row.modifier} "
        return max(0, self._slot_column - len(sign)), f"{sign}{row.slot} {row.value}"


def _deletions(text: str, nodes: Sequence[Node]) -> Iterator[Edit]:
    """Yield edits that delete these words and the spaces between them, but no comments."""
    spans: list[tuple[int, int]] = []
    for _, start, end in sorted(nodes, key=lambda node: node.start):
        joins = spans and not text[spans[-1][1] : start].strip(" \t")
        spans.append((spans.pop()[0] if joins else start, end))
    return (deletion(text, *span) for span in spans)


def _nodes(rows: Sequence[SlotDraft]) -> list[Node]:
    return [node for row in rows for node in row.origin or () if node]


def _row_edits(
    text: str, row: SlotDraft, modifier: Node | None, slot: Node, value: Node
) -> Iterator[Edit]:
    if modifier and row.modifier != modifier.value:
        sign = " " * len(modifier.value) if row.modifier == "=" else row.modifier
        yield Edit(modifier.start, modifier.end, sign)
    elif not modifier and row.modifier != "=":
        sign = f"{row.modifier} "
        hangs = text.endswith(" " * (len(sign) + 1), 0, slot.start)
        yield Edit(slot.start - len(sign) * hangs, slot.start, sign)
    yield Edit(slot.start, slot.end, row.slot)
    yield Edit(value.start, value.end, row.value)
