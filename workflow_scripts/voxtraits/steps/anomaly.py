"""The anomaly study, and the ranking of clips."""

from pathlib import Path

import pandas as pd

from voxtraits.anomaly.draws import find_anomalies
from voxtraits.anomaly.ranking import oddness
from voxtraits.anomaly.study import Study
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.errors import InputError
from voxtraits.names import slug
from voxtraits.steps.features import Features, read_features


def _read(features: str, arrays: list[Path], ratings: Path) -> Features:
    """`bf5` is each trait's mean rating, and `bf55` each rater's rating of each trait."""
    if arrays:
        return read_features(arrays)
    table = read_csv(ratings).set_index("clip")
    table = table[[name for name in table if (":" in name) == (features == "bf55")]]
    if table.empty:
        raise InputError(f"{features} needs ratings, and bf55 the same raters for every clip.")
    return Features(table.index, list(table), table.to_numpy(float), [table.shape[1]])


def study(
    features: str,
    protocol: str,
    column: str,
    normal: str,
    draws: int,
    seed: int,
    clips: Path,
    ratings: Path,
    arrays: list[Path],
    **experiments: Path,
) -> None:
    table, found = read_csv(clips).dropna(subset=slug(column)), _read(features, arrays, ratings)
    anomalous = find_anomalies(table[slug(column)], table["speaker"], normal)
    speakers = table["speaker"].to_numpy()
    setup = Study(
        found.x[table.index], found.names, anomalous, speakers, protocol, features, found.blocks
    )
    for name, result in setup.run(draws, seed).items():
        result.insert(0, "features", features)
        result.insert(2, "protocol", protocol)
        note = "leaks: do not quote" if protocol == "published" else ""
        write_csv(result.assign(note=note), experiments[name])


def rank(
    features: str, seed: int, sources: Path, ratings: Path, arrays: list[Path], table: Path
) -> None:
    clips = read_csv(sources).drop_duplicates("clip")[["clip", "speaker", "file", "start"]]
    found = _read(features, arrays, ratings)
    clips["score"] = oddness(found.x, clips["speaker"].to_numpy(), found.blocks, seed)
    clips = clips.sort_values("score", ascending=False, kind="stable")
    write_csv(
        pd.DataFrame({"features": features, "rank": range(1, len(clips) + 1), **clips}), table
    )
