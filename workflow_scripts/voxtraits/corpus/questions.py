"""What is odd about a study's scores, but may be right. It is shown, and stops nothing."""

import math
from collections.abc import Mapping, Sequence
from statistics import StatisticsError, correlation, fmean

from voxtraits.corpus.recordings import Ratings, Recording
from voxtraits.corpus.tables import Table
from voxtraits.names import listing

# Neuroticism goes against these in self-reports and in impressions.
OPPOSED = ("extraversion", "agreeableness", "conscientiousness")
MIN_R, MIN_Z = 0.25, 2.33
MIN_FITTING_SPEAKERS = 12


def question_neuroticism(traits: Mapping[str, Ratings], recordings: Sequence[Recording]) -> str:
    def by_speaker(trait: str) -> dict[str, float]:
        values: dict[str, list[float]] = {}
        for recording in recordings:
            for value in traits[trait].scores.get(recording.id, {}).values():
                if not math.isnan(value):
                    values.setdefault(recording.speaker, []).append(value)
        return {speaker: fmean(own) for speaker, own in values.items()}

    others = [trait for trait in OPPOSED if trait in traits]
    if "neuroticism" not in traits or not others:
        return ""
    ours, found, z = by_speaker("neuroticism"), [], 0.0
    for theirs in map(by_speaker, others):
        both = sorted(ours.keys() & theirs.keys())
        try:
            found.append(r := correlation([ours[s] for s in both], [theirs[s] for s in both]))
        except StatisticsError:
            return ""
        z += r * math.sqrt(len(both) - 1) / len(others)
    if min(found) < 0 or fmean(found) < MIN_R or z < MIN_Z:
        return ""
    return (
        f"Is neuroticism really emotional stability here? It goes with {listing(others)} "
        f"(mean r = {fmean(found):.2f}), and not against. If so, set 'reverse: [neuroticism]', "
        "or remove that if it is set."
    )


def question_row_numbers(table: Table, recordings: Sequence[Recording]) -> str:
    """Where speakers are numbered, a survey's own response numbers match them all by chance."""
    ids = table.optional("speaker")
    if not all(map(str.isdecimal, ids)) or sorted(ids, key=int) != ids:
        return ""
    speakers = {recording.speaker.lstrip("0") for recording in recordings}
    numbers = [cell.lstrip("0") for cell in ids]
    enough = max(0.9 * len(speakers.intersection(numbers)), MIN_FITTING_SPEAKERS)
    for name, cells in table.columns.items():
        plain = [cell.lstrip("0") for cell in cells]
        if plain != numbers and len(speakers.intersection(plain)) >= enough:
            return (
                f"Does {table.title('speaker')} only number the rows of {table.path.name}? The "
                f"column {table.title(name)} fits the speakers too. If it is the right one, map "
                "it to speaker under 'columns:'."
            )
    return ""
