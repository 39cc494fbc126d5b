"""Read and write the files under results/ that are not plain tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

Kind = TypeVar("Kind")


def read_json(path: Path, kind: type[Kind]) -> Kind:
    return TypeAdapter(kind).validate_json(path.read_bytes())


def write_json(path: Path, value: object) -> None:
    path.write_bytes(to_json(value))


def identify(paths: Sequence[Path]) -> dict[tuple[str, str, str], Path]:
    """Files laid out as {features}/{trait}/{model}.csv, by those three."""
    return {(path.parts[-3], path.parts[-2], path.stem): path for path in paths}
