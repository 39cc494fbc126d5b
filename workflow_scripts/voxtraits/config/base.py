"""What all config sections share."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidatorFunctionWrapHandler,
    field_validator,
)


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError("give the lower end first, as in [1, 5]")
    return pair


Range = Annotated[tuple[float, float], AfterValidator(_ascending)]
Device = Literal["auto", "cpu", "cuda", "mps"]
Share = Annotated[float, Field(ge=0, le=1)]

Value = TypeVar("Value")
# A list without repeats, for which a single value will do.
Values = Annotated[
    list[Value],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda values: [v for i, v in enumerate(values) if v not in values[:i]]),
]


def _leaves(value: Any) -> list[Any]:
    """The single values in any lists and mappings."""
    if isinstance(value, dict):
        return _leaves(list(value.values()))
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in _leaves(item)]
    return [value]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @field_validator("*", mode="wrap")
    @classmethod
    def _no_truth_as_number(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        """Or else `window_seconds: true` would be one second, and `joint: [true]` a 1."""
        result = validate(value)
        truths = [own for own in _leaves(value) if isinstance(own, bool)]
        kinds = set(map(type, _leaves(result))) if truths else set()
        if bool not in kinds and kinds & {int, float}:
            raise ValueError(f"give a number, and not {str(truths[0]).lower()}")
        return result
