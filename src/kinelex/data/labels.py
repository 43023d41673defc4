"""Which spellings of a gesture's name mean the same gesture."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from unicodedata import normalize

from kinelex.data.take import Take


def normalize_label(label: str) -> str:
    """Return `label` without differences in case, width, spacing or a final full stop.

    A single letter keeps its case, as `A` and `a` are different strokes.
    """
    text = re.sub("[\uff00-\uffef]+", lambda wide: normalize("NFKC", wide[0]), label)
    text = re.sub(r"(?<=[^\W\d_])\.$", "", " ".join(text.split()))
    return re.sub(r"[^\W\d_]{2,}", lambda word: word[0].lower(), text)


def choose_spellings(counts: Mapping[str, int], fixed: Collection[str] = ()) -> dict[str, str]:
    """Map each minority spelling in `counts` to the most frequent one, or to one in `fixed`.

    Labels in `fixed` are never mapped. Lower case wins a tie.
    """
    spellings = defaultdict(list)
    for label in {*counts, *fixed}:
        spellings[normalize_label(label)].append(label)
    replacements: dict[str, str] = {}
    for labels in spellings.values():
        chosen = max(labels, key=lambda one: (one in fixed, counts.get(one, 0), -len(one), one))
        replacements |= {one: chosen for one in labels if one != chosen and one not in fixed}
    return replacements


def count_labels(takes: Iterable[Take]) -> Counter[str]:
    """Count the takes and events of each label."""
    labels = ([take.label, *(event.label for event in take.events)] for take in takes)
    return Counter(filter(None, chain.from_iterable(labels)))


def rename_labels(takes: Iterable[Take], replacements: Mapping[str, str]) -> list[Take]:
    """Return `takes` with `replacements` applied to their labels and events."""

    def rename_take(take: Take) -> Take:
        events = [(replacements.get(label, label), start, end) for label, start, end in take.events]
        label = replacements.get(take.label or "")
        return take.replace(label=label, events=events) if label else take.replace(events=events)

    return [rename_take(take) if replacements else take for take in takes]
