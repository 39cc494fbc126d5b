"""Pydantic's errors in the user's words."""

from collections.abc import Iterator
from typing import get_args

from pydantic import ValidationError

from voxtraits.config.base import Section
from voxtraits.errors import suggest


def sections(section: type[Section], prefix: str = "") -> dict[str, type[Section]]:
    """Every section by its dotted key, with NAME where the user chooses the key."""
    found = {prefix: section}
    for key, field in section.model_fields.items():
        kinds = get_args(field.annotation) or (field.annotation,)
        for kind in kinds:
            if isinstance(kind, type) and issubclass(kind, Section):
                name = f"{prefix}.{key}{'.NAME' if str in kinds else ''}".lstrip(".")
                found |= sections(kind, name)
    return found


def explain(error: ValidationError, section: type[Section], prefix: str = "") -> Iterator[str]:
    """A line for each mistake in a section, whose own key is `prefix`."""
    for problem in error.errors():
        keys = [str(key) for key in problem["loc"] if "[" not in str(key)]
        if problem["type"] == "extra_forbidden":
            known = sections(section)
            named = f"{keys[0]}.NAME" in known
            parent = [keys[0], "NAME", *keys[2:-1]] if named else keys[:-1]
            message = f"unknown key. {suggest(keys[-1], known['.'.join(parent)].model_fields)}"
        elif problem["type"] in ("value_error", "missing"):
            message = problem["msg"].removeprefix("Value error, ")
        elif problem["type"] == "model_type":
            message = f"give keys and values, as in {{key: value}}, but it is {problem['input']!r}."
        else:
            message = f"{problem['msg']}, but it is {problem['input']!r}."
        yield f"Config key {'.'.join([prefix, *keys]).lstrip('.')}: {message}"
