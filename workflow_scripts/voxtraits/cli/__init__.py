"""The voxtraits command. Each subcommand imports only what it needs."""

import argparse
import sys
from pathlib import Path

from voxtraits import __version__
from voxtraits.cli import predict, stage
from voxtraits.cli.run import STUDY_FILE, run
from voxtraits.corpus.paths import readable
from voxtraits.errors import InputError


def init(options: argparse.Namespace) -> None:
    from voxtraits.config.loading import CHOOSE
    from voxtraits.starter.draft import starter_config

    if options.output.exists():
        raise InputError(f"{options.output} exists. Remove it, or name another file with -o.")
    text = starter_config(options.folder, options.output.parent)
    options.output.write_text(text, encoding="utf-8")
    step = "Make each choice marked CHOOSE" if CHOOSE in text else "Read it"
    print(f"Wrote {options.output}. {step}, then run: voxtraits check {options.output}")


def check_data(options: argparse.Namespace) -> None:
    from voxtraits.cli.check import QUESTION, check_study

    has_questions = False
    for line in check_study(options.configfile or options.config):
        has_questions |= line.startswith(QUESTION)
        print(readable(line))
    print(
        "The study can run, but see the question above." if has_questions else "No problems found."
    )


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser("voxtraits", description="Predict Big Five traits from speech.")
    main.add_argument("--version", action="version", version=__version__)
    commands = main.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("init", help="write a starter config for a folder of data")
    command.add_argument("folder", type=Path, nargs="?", default=Path())
    command.add_argument("-o", "--output", type=Path, default=Path(STUDY_FILE))
    command.set_defaults(action=init)

    command = commands.add_parser("check", help="list every problem in the config and the data")
    command.add_argument("config", type=Path, nargs="?", default=Path(STUDY_FILE))
    command.add_argument("--configfile", type=Path, help="the same, as Snakemake spells it")
    command.set_defaults(action=check_data)

    commands.add_parser(
        "run", help=f"run a study ({STUDY_FILE}, or the demo); takes Snakemake's arguments"
    )

    predict.add_arguments(commands.add_parser("predict", help="apply a saved model to audio"))
    stage.add_arguments(commands.add_parser("stage", help="run one job, as a rule does"))
    return main


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        run(sys.argv[2:])
    options = parser().parse_args()
    try:
        options.action(options)
    except (InputError, OSError) as error:
        sys.exit("\n".join(f"Error: {line}" for line in str(error).splitlines()))
    except KeyboardInterrupt:
        sys.exit("Error: Interrupted.")
