"""Withholds one condition, or brings it back, by changing the list of withheld conditions."""

from collections.abc import Collection, Sequence


def withheld_set(entries: Sequence[str]) -> set[tuple[str, str]]:
    """Return each entry's rule and place, in lower case. No rule means every rule."""
    return set(map(_parts, entries))


def is_withheld(withheld: Collection[tuple[str, str]], rule: str, place: str) -> bool:
    return ("", place) in withheld or (rule.lower(), place) in withheld


def with_withheld(
    entries: Sequence[str], place: str, rules: Collection[str], testers: Collection[str], on: bool
) -> tuple[str, ...]:
    """Withhold a place in some of the rules that test it, or with `on` false, bring it back."""
    withheld = withheld_set(entries)
    chosen = [r for r in testers if (on if r in rules else is_withheld(withheld, r, place))]
    is_general = len(chosen) == len(testers) > 1
    ours = [place] if is_general else [f"{rule.lower()}: {place}" for rule in chosen]
    at = next((at for at, entry in enumerate(entries) if _parts(entry)[1] == place), len(entries))
    return (*entries[:at], *ours, *(entry for entry in entries[at:] if _parts(entry)[1] != place))


def without_rule(entries: Sequence[str], rule: str) -> tuple[str, ...]:
    return tuple(entry for entry in entries if _parts(entry)[0] != rule.lower())


def _parts(entry: str) -> tuple[str, str]:
    rule, _, place = entry.lower().rpartition(":")
    return rule.strip(), place.strip().removeprefix("=")
