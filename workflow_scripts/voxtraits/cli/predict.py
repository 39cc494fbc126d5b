"""Apply a saved model to audio or transcripts."""

import argparse
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from voxtraits.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", type=Path, help="such as results/study/model")
    add(
        "audio",
        type=Path,
        nargs="*",
        help="files or folders; transcripts, for a model of the words alone",
    )
    add("--by", choices=["clip", "recording", "speaker"], default="recording")
    add("--pattern", help="where the speaker is in a path (default: {speaker}/*)")
    add("--channel", type=int, metavar="N", help="the participant's channel, counted from 1")
    add("--turns", help="each recording's file of turns, such as turns/{stem}.rttm, or auto")
    add("--participant", metavar="LABEL", help="the participant's label in turns or transcripts")
    add("--transcripts", action="append", help="such as text/{stem}.txt, a table, turns or auto")
    add("--language", metavar="CODE", help="such as en (default: the training's, or detected)")
    add("--no-speech-check", action="store_true", help="score any sound, also two voices")
    add("--no-voice-check", action="store_true", help="look for no second voice")
    add("--csv", type=Path, nargs="?", const=Path("-"), metavar="FILE", help="write CSV")
    add("--threads", type=int, choices=range(1, 1025), metavar="N", help="default: all cores")
    add("--device", default="auto", help="for encoders: auto, cpu, cuda or mps")
    add("--trust", action="store_true", help="run the plug-ins that it needs")
    add("--plugin", action="append", metavar="NAME=FILE.py:Name", help="where one is now")
    add("--encoder", action="append", metavar="NAME=FOLDER", help="where one is now")
    command.set_defaults(action=predict)


def predict(options: argparse.Namespace) -> None:
    # At its default, the garbage collector slows PyTorch's import.
    gc.set_threshold(100_000)
    from voxtraits.csvfile import write_csv
    from voxtraits.deploy.predictor import load_model

    target: Path | None = options.csv if options.csv != Path("-") else None
    if target:
        _check_target(target)
    model = load_model(
        options.model,
        trust=options.trust,
        plugins=_pairs(options.plugin, "--plugin NAME=FILE.py:Name"),
        encoders=_pairs(options.encoder, "--encoder NAME=FOLDER"),
        device=options.device,
    )
    table = model.predict(
        options.audio or None,
        by=options.by,
        pattern=options.pattern,
        channel=options.channel,
        turns=options.turns,
        participant=options.participant,
        transcripts=options.transcripts,
        language=options.language,
        speech=not options.no_speech_check,
        voices=not options.no_voice_check,
        threads=options.threads,
    )
    failed = table["beats_chance"].isna()
    if options.csv:
        write_csv(table, target or sys.stdout)
    else:
        print(_for_reading(table[~failed], table[failed]))
    if count := failed.sum() // len(model.models):
        print(f"Without a score: {count}. The notes say why.", file=sys.stderr)
    sys.exit(int(failed.all()))


def _check_target(target: Path) -> None:
    if target.exists():
        with target.open("rb") as existing:
            if b"trait,probability,percentile" not in existing.readline(200):
                raise InputError(f"{target} exists and holds no predictions. Name another file.")
    if not target.parent.is_dir():
        raise InputError(f"The folder {target.parent} does not exist.")


def _pairs(texts: list[str] | None, form: str) -> dict[str, str]:
    pairs = {}
    for name, equals, value in (text.partition("=") for text in texts or []):
        if not equals:
            raise InputError(f"Write {form}, and not '{name}'.")
        pairs[name] = value
    return pairs


def _for_reading(scored: "pd.DataFrame", failed: "pd.DataFrame") -> str:
    """The table, and below it a line for each file without a score."""
    first = [*scored.columns[: scored.columns.get_loc("trait") + 1], "score", "low", "high"]
    shown = scored[list(dict.fromkeys([*first, "label", *scored]))].round(3)
    shown = shown.assign(beats_chance=shown["beats_chance"].map({True: "yes", False: "NO"}))
    shown = shown.dropna(axis=1, how="all").astype(object).fillna("")
    lines = [shown.to_string(index=False)] if len(shown) else []
    reasons = failed["note"] if "speaker" in failed else failed["file"].str.cat(failed["note"], " ")
    return "\n".join([*lines, *(f"No score: {reason}" for reason in reasons.unique())])
