"""From answers as survey tools export them, in words or codes, to numbers on a scale."""

import re
from collections.abc import Collection, Mapping, Sequence

from voxtraits.corpus.tables import MISSING, Table, is_number
from voxtraits.errors import InputError
from voxtraits.names import slug

DIRECTIONS = {"agree": 1, "accurate": 1, "disagree": -1, "inaccurate": -1}
NEUTRAL = ("neither", "neutral", "undecided")
# From the middle of a scale to its ends. A scale uses a few of these steps.
STRENGTHS = [
    ("a little", "slightly", "mildly"),
    ("somewhat", "partly", "rather", "tend to"),
    ("moderately", "mostly"),
    ("",),
    ("strongly", "very"),
    ("very strongly", "completely", "totally", "extremely", "definitely"),
]
PLAIN = 4
NUMBERED = re.compile(r"AO?(\d+)|(-?\d+)\W+[^\W\d]\D*|\D+[(\n](\d+)\)?", re.IGNORECASE)
NO_ANSWER = (
    *("don_t_know", "i_don_t_know", "do_not_know", "i_prefer_not_to_answer"),
    *("refused", "refusal", "missing", "no_response", "skipped", "not_asked"),
)

Scale = tuple[float, float]


def apply_answers(
    table: Table, columns: Collection[str], answers: Mapping[str, float | None]
) -> Table:
    """The user's own numbers for words and codes. An SPSS file's labels join their codes."""
    given = {_key(word): _text(number) for word, number in answers.items()}

    def convert(cell: str, label: str) -> str:
        for spelling in map(_key, (label, cell)):
            if spelling in given:
                return given[spelling]
        if label.lower() in MISSING - {"none"} or slug(label) in NO_ANSWER:
            return ""
        if label == cell or _level(label) is None:
            return cell
        return _with_code(cell, label)

    changed = {}
    for name in columns:
        cells, labels = table.text(name), table.labels.get(name, {})
        new = {cell: convert(cell, labels.get(cell, cell)) for cell in set(cells)}
        new |= {code: "" for code in _beyond_the_ends(labels) if new.get(code) == code}
        changed[name] = [new[cell] for cell in cells]
        moved = [c for c in new if c in labels and new[c] != c and is_number(new[c])]
        left = [c for c in new if c.isdecimal() and c not in labels and c not in given]
        if moved and left:
            raise InputError(
                f"{table.path}: 'answers' changes the labelled codes of {table.title(name)}, but "
                f"not {min(left)}. Give every code its number, or list it under 'missing'."
            )
    return table.with_columns(changed)


def _beyond_the_ends(labels: Mapping[str, str]) -> list[str]:
    """The labelled codes outside a scale's two strong ends, such as 8 for no answer."""
    levels = {code: _level(label) for code, label in labels.items() if is_number(code)}
    known = sorted((float(code), level) for code, level in levels.items() if level)
    if not known or known[0][1] != -known[-1][1] or abs(known[0][1]) <= PLAIN:
        return []
    return [code for code in levels if not known[0][0] <= float(code) <= known[-1][0]]


def own_numbers(
    table: Table, columns: Collection[str], scale: Scale | None, notes: list[str]
) -> Table:
    """Each column whose words all carry a number as those numbers, which rise with agreement.

    A file's labels show the direction also where nobody chose them, as in a scale's mean.
    """
    changed = {}
    for name in columns:
        cells = {cell for cell in table.text(name) if cell.lower() not in MISSING}
        words = {cell for cell in cells if not is_number(cell)}
        labels = table.labels.get(name, {}).items()
        if not words:
            words = {_with_code(code, word) for code, word in labels if _level(word) is not None}
        if words and _carried(words):
            bare = {cell: table.number(cell) for cell in cells - words}
            numbers = _numbered(sorted(words), bare)
            if not scale or all(scale[0] <= n <= scale[1] for n in numbers.values()):
                new = {cell: _text(number) for cell, number in numbers.items()}
                changed[name] = [new.get(cell, cell) for cell in table.text(name)]
                if numbers and numbers != _carried(words):
                    notes.append(f"{table.title(name)} is turned, so that high is agreement")
    return table.with_columns(changed)


def _with_code(code: str, label: str) -> str:
    return label if NUMBERED.fullmatch(label) else f"{code} - {label}"


def read_answers(
    table: Table, columns: Sequence[str], scale: Scale | None, notes: list[str]
) -> Table:
    """With numbers for the usual wordings, for LimeSurvey's codes and for numbered words.

    Without a scale, they count from 1.
    """
    distinct = {c for name in columns for c in set(table.text(name)) if c.lower() not in MISSING}
    words = sorted(cell for cell in distinct if not is_number(cell))
    bare = {cell: table.number(cell) for cell in distinct if re.fullmatch(r"-?\d+([.,]0)?", cell)}
    scale = scale or _scale_of(words)
    numbers = _agreement(words, scale, set(bare.values())) or _numbered(words, bare)
    if not numbers.keys() >= set(words):
        shown = [_key(word) for word in sorted(words, key=lambda word: _level(word) is not None)]
        raise InputError(
            f"{table.path}: the answers {', '.join(map(repr, shown[:9]))} do not all fit the scale "
            f"of {scale[0]:g} to {scale[1]:g}. Correct the questionnaire or its 'scale', or give "
            f"every answer its number, or null for none: 'answers: {{\"{shown[0]}\": ..., ...}}'."
        )
    if numbers:
        in_order = sorted(numbers, key=numbers.__getitem__)
        notes.append("answers: " + ", ".join(f"{numbers[w]:g} is '{_key(w)}'" for w in in_order))
    new = {word: _text(number) for word, number in numbers.items()}
    return table.with_columns({n: [new.get(c, c) for c in table.text(n)] for n in columns if new})


def is_answer(cell: str) -> bool:
    """Whether it could be an answer on a scale of up to ten points."""
    return (
        bool(re.fullmatch(r"0*\d([.,]0+)?|10", cell) or NUMBERED.fullmatch(cell))
        or _level(cell) is not None
    )


def _level(answer: str) -> int | None:
    """0 in the middle, and else the signed strength. None for any other answer."""
    words = [word for word in slug(answer).split("_") if not word.isdigit()]
    if words and words[0] in NEUTRAL:
        return 0
    signs = [DIRECTIONS[word] for word in words if word in DIRECTIONS]
    rest = " ".join(word for word in words if word not in DIRECTIONS)
    strength = next((n for n, own in enumerate(STRENGTHS, start=1) if rest in own), None)
    return signs[0] * strength if len(signs) == 1 and strength else None


def _agreement(words: list[str], scale: Scale, bare: set[float]) -> dict[str, float]:
    """Nothing unless the steps that were used show where each lies. `bare` answers are numbers."""
    levels = {word: level for word in words if (level := _level(word)) is not None}
    steps, has_middle = divmod(int(scale[1] - scale[0]) + 1, 2)
    used = sorted({abs(level) for level in levels.values()} - {0})
    if len(levels) < len(words) or (0 in levels.values() and not has_middle):
        return {}
    if bare and any(re.search(r"\d", word) for word in words):
        return {}
    if len(used) == steps:
        ranks = {strength: rank for rank, strength in enumerate(used, start=1)}
    elif (
        len(used) == 1 and (used[0] > PLAIN or bare) and all(scale[0] < n < scale[1] for n in bare)
    ):
        # Only the ends have words.
        ranks = {used[0]: steps}
    else:
        return {}
    middle = sum(scale) / 2
    away = {strength: rank - (0 if has_middle else 0.5) for strength, rank in ranks.items()}
    return {
        word: middle + (away[level] if level > 0 else -away[-level] if level else 0)
        for word, level in levels.items()
    }


def _scale_of(words: list[str]) -> Scale:
    levels = {abs(level) for word in words if (level := _level(word)) is not None}
    steps = len(levels - {0})
    return (1, 2 * steps + (0 in levels)) if steps > 1 else (1, 5)


def _carried(words: Collection[str]) -> dict[str, float]:
    """``A3``, ``AO03``, ``3 - sometimes`` and ``sometimes (3)``. Nothing unless all are such."""
    found = [match for word in words if (match := NUMBERED.fullmatch(word))]
    numbers = {match[0]: float(match[1] or match[2] or match[3]) for match in found}
    return numbers if len(found) == len(words) else {}


def _numbered(words: list[str], bare: Mapping[str, float]) -> dict[str, float]:
    """Where the words' numbers run from agree to disagree, they are turned, and the `bare` too."""
    numbers = _carried(words)
    in_order = sorted(numbers, key=numbers.__getitem__)
    levels = [level for word in in_order if (level := _level(word)) is not None]
    if len(set(levels)) == 1 and bare:
        # Only one end was chosen, so the other answers show which way it lies.
        is_top = max(numbers.values()) > max(bare.values())
        return numbers if is_top == (levels[0] > 0) else {}
    if levels == sorted(levels):
        return numbers
    if levels != sorted(levels, reverse=True) or levels[0] != -levels[-1]:
        return {}
    ends = min(numbers.values()) + max(numbers.values())
    return {cell: ends - number for cell, number in {**numbers, **bare}.items()}


def _key(answer: str) -> str:
    return " ".join(answer.casefold().split())


def _text(number: float | None) -> str:
    """In a spelling whose point cannot be taken for a mark of thousands."""
    return "" if number is None else f"{number:.0f}" if number % 1 == 0 else f"{number:e}"
