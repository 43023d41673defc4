"""OSC address pattern matching, with the `//` operator of OSC 1.1.

The matcher advances a set of offsets, so its time is O(len(pattern) * len(address)). Translation to
a regular expression, as in python-osc, would backtrack exponentially.
"""

import re

_TOKEN = re.compile(r"\[[^]]*\]|\{[^}]*\}|\*+|.", re.DOTALL)
_CHARACTER_RANGE = re.compile(r"(.)(?:-(.))?", re.DOTALL)


def matches_pattern(pattern: str, address: str) -> bool:
    """Return whether `address` matches `pattern`. An unclosed bracket or brace matches nothing."""
    pattern_parts = pattern.split("/")
    address_parts = address.split("/")
    indices = {0}
    for position, pattern_part in enumerate(pattern_parts):
        if not pattern_part and 0 < position < len(pattern_parts) - 1:
            indices = set(range(min(indices), len(address_parts)))
        else:
            indices = {
                index + 1
                for index in indices
                if index < len(address_parts) and _matches_part(pattern_part, address_parts[index])
            }
        if not indices:
            return False
    return len(address_parts) in indices


def _matches_part(pattern: str, name: str) -> bool:
    offsets = {0}
    for match in _TOKEN.finditer(pattern):
        offsets = _advance_offsets(match[0], name, offsets)
        if not offsets:
            return False
    return len(name) in offsets


def _advance_offsets(token: str, name: str, offsets: set[int]) -> set[int]:
    """Return the offsets in `name` at which `token` can end, if it starts at one of `offsets`."""
    if token in ("[", "{"):
        return set()
    if token.startswith("*"):
        return set(range(min(offsets), len(name) + 1))
    if token.startswith("{"):
        return {
            offset + len(alternative)
            for alternative in set(token[1:-1].split(","))
            for offset in offsets
            if name.startswith(alternative, offset)
        }
    return {
        offset + 1
        for offset in offsets
        if offset < len(name) and _matches_character(token, name[offset])
    }


def _matches_character(token: str, character: str) -> bool:
    if not token.startswith("["):
        return token in ("?", character)
    ranges = _CHARACTER_RANGE.findall(token[1:-1].removeprefix("!"))
    is_listed = any(first <= character <= (last or first) for first, last in ranges)
    return is_listed != token.startswith("[!")
