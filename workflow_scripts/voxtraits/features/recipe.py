"""A feature set's extractor with its options: all that is needed to compute it again."""

import inspect
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voxtraits.config.audio import ENCODERS
from voxtraits.errors import InputError
from voxtraits.features.base import Extractor, TalkExtractor, TextExtractor
from voxtraits.features.source import SOUND, SPEECH, WORDS
from voxtraits.fingerprint import code_stamp, content_hash, digest
from voxtraits.plugins import FEATURE_SET, Plugin, find

if TYPE_CHECKING:
    from voxtraits.config.dataset import Dataset
    from voxtraits.config.study import Study


@dataclass
class Recipe:
    """An encoder also has a `device`, which is no option since it changes no value."""

    plugin: Plugin
    options: dict[str, Any] = field(default_factory=dict)
    device: str | None = None

    @classmethod
    def of(cls, study: "Study", name: str) -> "Recipe":
        """The feature set that the study calls so."""
        if name in study.encoders:
            encoder = study.encoders[name]
            options = encoder.options | {"precision": study.precision}
            recipe = cls(find(ENCODERS[encoder.reads], FEATURE_SET), options, study.device)
        elif name == "trillsson" and not study.trillsson:
            raise InputError("The trillsson feature set needs 'trillsson: FOLDER', its SavedModel.")
        elif name == "trillsson":
            recipe = cls(find(name, FEATURE_SET), {"model": study.trillsson})
        else:
            plugin = find(name, FEATURE_SET, study.plugins)
            recipe = cls(plugin, study.feature_options.get(name, {}))
            recipe.check_arguments(f"Config key feature_options.{name}")
            recipe.check_storable()
        return replace(recipe, options=recipe.options | recipe.files)

    @property
    def declared(self) -> type[Extractor]:
        """What the extractor says of itself, or the defaults where it is of another class."""
        target = self.plugin.load()
        kind = target if inspect.isclass(target) else type(target)
        return kind if issubclass(kind, Extractor) else Extractor

    @property
    def measures_talk(self) -> bool:
        return issubclass(self.declared, TalkExtractor)

    @property
    def reads_text(self) -> bool:
        return issubclass(self.declared, TextExtractor)

    @property
    def files(self) -> dict[str, Path]:
        """The options that name a file or a folder. What is in it counts, and not where it is."""
        texts = {key: v for key, v in self.options.items() if isinstance(v, str | Path)}
        return {key: Path(v) for key, v in texts.items() if os.path.isabs(v) and os.path.exists(v)}

    @property
    def description(self) -> str:
        text = self.declared.describe(self.options) or f"the feature set {self.plugin.name}"
        is_rounded = self.device and self.options.get("precision") in ("auto", "bfloat16")
        return f"{text}, with its linear layers' weights in bfloat16" if is_rounded else text

    @property
    def citation(self) -> str:
        return self.declared.cite(self.options)

    @cached_property
    def extractor(self) -> Extractor:
        place = {"device": self.device} if self.device else {}
        return self.plugin.make(**self.options, **place)

    @cached_property
    def key(self) -> str:
        """Changes with anything that could change its values."""
        contents = {key: content_hash(path) for key, path in self.files.items()}
        code = code_stamp(self.plugin.source, "voxtraits.features.extract")
        return digest(self.plugin.attribute, self.options | contents, code.key)

    def pinned(self) -> "Recipe":
        pins = self.declared.pin(self.options) if self.declared.pretrained else {}
        return replace(self, options=self.options | pins)

    def check_arguments(self, place: str) -> None:
        target = self.plugin.load()
        is_maker = inspect.isclass(target) or inspect.isfunction(target)
        try:
            (inspect.signature(target) if is_maker else inspect.Signature()).bind(**self.options)
        except TypeError as error:
            raise InputError(f"{place}: {error}.") from error

    def check_storable(self) -> None:
        """Jobs and saved models get the options through JSON, which must not change them."""
        for key, value in self.options.items():
            if not _is_plain(value):
                raise InputError(
                    f"The option '{key}' of the feature set '{self.plugin.name}' cannot be stored. "
                    "Give Python's own numbers, text, lists, or dicts whose keys are text."
                )


def source_of(study: "Study", dataset: "Dataset", part: str) -> str:
    """What a single feature set is made from. A table is of the sound, unless its name or the
    dataset says otherwise."""
    if part in dataset.word_tables or study.is_text_set(part):
        return WORDS
    if part in study.encoders or part == "trillsson":
        return SPEECH
    is_own = part in dataset.feature_tables or not study.is_feature_set(part)
    return SOUND if is_own else Recipe.of(study, part).declared.source


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_plain(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float | Path | None)
