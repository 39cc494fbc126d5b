"""Settings of transcripts and of speech recognition."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from voxtraits.config.base import Section

# Where transcripts come from, besides files: the column, the turns, and speech recognition.
COLUMN, TURNS, RECOGNITION = "text", "turns", "auto"
KEYWORDS = (COLUMN, TURNS, RECOGNITION)
TEXT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def language_code(value: Any) -> str | None:
    """``en`` for ``EN`` or ``en-US``. YAML reads Norwegian's ``no`` as false."""
    if value is None:
        return None
    code = "no" if value is False else re.split("[-_]", str(value).strip().lower())[0]
    if not re.fullmatch("[a-z]{2,3}", code):
        raise ValueError("give the language's ISO 639 code, such as en or de")
    return code


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _as_folder(value: str | Path) -> str | Path:
    return Path(value) if Path(value).is_absolute() else value


NameOrFolder = Annotated[str | Path, AfterValidator(_as_folder)]
Language = Annotated[str | None, BeforeValidator(language_code)]
Origin = Annotated[Literal["text", "turns", "auto"] | Path, Field(union_mode="left_to_right")]
Origins = Annotated[list[Origin], BeforeValidator(_listed)]


class RecognizerSettings(Section):
    model: NameOrFolder = "openai/whisper-base"
    """A Whisper model as transformers saves it: a Hugging Face name or a folder."""
    revision: str | None = None
    """A branch, tag or commit. The commit that was used is recorded either way."""
