"""The settings of one dataset."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from voxtraits.config.audio import Preprocess
from voxtraits.config.base import Range, Section, Share, Values
from voxtraits.config.questionnaire import Questionnaire
from voxtraits.config.text import RECOGNITION, TURNS, Language, Origins
from voxtraits.corpus.recordings import AUTO, Recording
from voxtraits.errors import suggest
from voxtraits.names import BIG_FIVE, DEFAULT_COVARIATES, ID_COLUMNS, slug

RESERVED_COLUMNS = (*ID_COLUMNS, "duration", "rater", "")
LabelRule = Literal[
    "median", "threshold", "rater_majority", "tertiles", "binary", "classes", "none"
]


class Scales(Section):
    column: str
    """The column that names each row's scale."""
    ranges: dict[str, Range] = Field(min_length=1)
    """Each scale's lowest and highest score. All are rescaled to the first."""


class Anomaly(Section):
    column: str | None = None
    """The column with the classes. Without it, clips are only ranked."""
    normal: str | None = None
    """The normal class. All others are anomalies."""
    features: list[str] | None = None
    """Also `bf5` and `bf55`. Default: the dataset's sets, without fusion or augmentation."""
    protocols: list[Literal["speaker", "published"]] = Field(["speaker"], min_length=1)
    """`published` leaks, and is only for comparison with the paper."""
    draws: int = Field(60, ge=2, le=10_000)
    """Random draws of the training, validation and test sets."""

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.column is None) != (self.normal is None):
            raise ValueError("give both 'column' and 'normal', or neither")
        if self.column and slug(self.column) in RESERVED_COLUMNS:
            raise ValueError(f"the column name '{self.column}' is taken. Rename the column")
        return self


class Source(Section):
    """The keys of a dataset that its reader sees."""

    reader: str = "table"
    """`table`, `folder` (the default with a `pattern`), `kaldi`, `spc`, `demo` or a plug-in."""
    path: Path | None = None
    """The corpus's folder. For `table`, where its files are. Default there: the table's folder."""
    pattern: str | None = None
    """For `folder`, such as `"{speaker}/{session}_{n}.wav"`. Every field becomes a column."""
    recordings: Path | None = None
    """For `table`: `file`, `speaker`, and maybe `clip`, `session`, `start`, `end`, covariates."""
    scores: Path | list[Path] | None = None
    """Scores by `speaker`, `file` or `clip`, optionally with `rater`, in one file or a list of
    them. Default: in `recordings`."""
    columns: dict[str, str | list[str]] = {}
    """Our column names to yours, such as `{speaker: Participant}`. A list, where tables differ."""
    channel: PositiveInt | None = None
    """The participant's channel, counted from 1. Or a column `channel`."""
    turns: Literal["auto"] | Path | None = Field(None, union_mode="left_to_right")
    """Each recording's TextGrid, RTTM, EAF or WebVTT file, as in `"turns/{stem}.rttm"`. Also
    `{file}`, `{speaker}` and `{session}`. `auto` finds the voices itself."""
    participant: str | None = None
    """The participant's label in the turns or the transcripts. Or a column `participant`. Default:
    the speaker's id or, under `turns: auto`, whoever talks most."""
    options: dict[str, Any] = {}
    """Any settings of a plug-in's reader."""

    @property
    def score_files(self) -> list[Path]:
        return [self.scores] if isinstance(self.scores, Path) else self.scores or []


class Dataset(Source):
    traits: list[str] = BIG_FIVE
    """Numeric or two-valued columns. A questionnaire brings its own. `[]` for none."""
    questionnaire: Questionnaire | None = None
    """Score raw answers."""
    scale: Range | None = None
    """The range of the scores. A value outside it is a code for missing, or an error."""
    scales: Scales | None = None
    """For scores on different scales."""
    missing: list[str] | dict[str, list[str]] = []
    """Codes for a missing score, answer or covariate, such as `[-9, 999]`, or those by column."""
    answers: dict[str, float | None] = {}
    """The number of each answer, such as `{never: 1, often: 2}`. `null` is missing."""
    reverse: list[str] = []
    """Traits whose column holds the opposite, as emotional stability does for neuroticism."""
    labels: LabelRule = "median"
    """How scores become classes: `median`, `threshold`, `rater_majority`, `tertiles`, or `none`.
    `binary` and `classes` take the column's own. For `spc`, the default is `rater_majority`."""
    threshold: float | dict[str, float] | None = None
    """For `labels: threshold`: scores above it are high. One number, or one for each trait."""
    high: dict[str, str] = {}
    """The high value of a two-valued trait. Default: high, true, yes, or the larger number."""
    raters: Literal["auto", "same", "varying"] = "auto"
    """Whether a rater id is one person throughout. `auto`: if each has a row for every clip."""
    covariates: list[str] | None = None
    """Possible confounds. Default: `gender`, `sex` and `status`, where present."""
    categorical: list[str] = []
    """Covariates whose numbers are codes. `check` shows how it took each."""
    continuous: list[str] = []
    """Covariates whose numbers are amounts, although they look like codes."""
    reliability: dict[str, Annotated[Share, Field(gt=0)]] = {}
    """A trait's known reliability, such as its scale's alpha, where you give only the scores."""
    preprocess: Preprocess = Field(default_factory=Preprocess)
    """The audio chain."""
    max_excluded: Share = 0.2
    """Stop when a larger share of the recordings is excluded."""
    feature_tables: dict[str, Values[Path]] = {}
    """Own features by name, each in one table or a list of them: a key column, then numbers."""
    word_tables: list[str] = []
    """The feature tables, or a notebook's frames, that are of the words and not of the sound."""
    equal_rows: Literal["exclude", "keep"] = "exclude"
    """What to do with different speakers' recordings whose rows or transcripts are copies."""
    transcripts: Origins = []
    """Files such as `"text/{stem}.txt"`, a table with a column `text`, `turns`, or `auto` for
    speech recognition. Of a list, a recording takes the first that has it. Default: a column
    `text` of the recordings, and then the turns' text."""
    language: Language = None
    """Of the speech, as a code such as `en`. Default: it is detected for each recording."""
    features: list[str] | None = None
    """Feature sets for this dataset, instead of the top-level list."""
    anomaly: Anomaly | None = None
    """Run the anomaly study. `anomaly: {}` only ranks the clips."""
    labelling: Literal["self-report", "perceived", "synthetic"] | None = None
    """Groups the table of wins, and words the model card."""
    style: Literal["controlled", "natural"] | None = None
    """Groups the table of wins."""
    published: dict[str, dict[str, Share]] = {}
    """UARs to compare with, as `{source: {trait: uar}}`."""
    speakers: int = Field(48, ge=12, le=5000)
    """For `demo`: how many voices to generate."""

    @model_validator(mode="before")
    @classmethod
    def _complete_questionnaire(cls, keys: Any) -> Any:
        """It may be a name alone. An own key that scores every trait has the dataset's scale."""
        form = keys.get("questionnaire") if isinstance(keys, dict) else None
        if isinstance(form, str):
            return keys | {"questionnaire": {"name": form}}
        if (
            isinstance(form, dict)
            and keys.get("scale")
            and not ("name" in form or "traits" in keys)
        ):
            return keys | {"questionnaire": {"scale": keys["scale"]} | form}
        return keys

    @field_validator("missing", "reverse", mode="before")
    @classmethod
    def _as_lists(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: cls._as_lists(own) for name, own in value.items()}
        return value if isinstance(value, list | tuple) else [value]

    @field_validator("answers", mode="before")
    @classmethod
    def _yes_and_no_as_text(cls, value: Any) -> Any:
        """YAML reads them as true and false."""
        if not isinstance(value, dict):
            return value
        words = {True: ["yes", "true"], False: ["no", "false"]}
        return {
            word: number
            for key, number in value.items()
            for word in (words[key] if isinstance(key, bool) else [key])
        }

    @field_validator("labels", mode="before")
    @classmethod
    def _none_in_any_spelling(cls, value: Any) -> Any:
        return str(value).lower()

    @field_validator("high", mode="before")
    @classmethod
    def _booleans_as_text(cls, value: Any) -> Any:
        return {k: str(v) for k, v in value.items()} if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.pattern and "{speaker}" not in self.pattern.lower():
            raise ValueError("the pattern needs {speaker}")
        if TURNS in self.transcripts and self.turns in (None, AUTO):
            raise ValueError("'transcripts: turns' needs files under 'turns'")
        if self.questionnaire and "traits" not in self.model_fields_set:
            self.traits = list(self.questionnaire.key)
        if self.threshold is not None and "labels" not in self.model_fields_set:
            self.labels = "threshold"
        if (self.labels == "threshold") != (self.threshold is not None):
            raise ValueError("'labels: threshold' and 'threshold' go together")
        names = [slug(trait) for trait in self.traits]
        for trait, name in zip(self.traits, names, strict=True):
            if name in RESERVED_COLUMNS or names.count(name) > 1:
                raise ValueError(f"the trait name '{trait}' is taken or has no letter. Rename it")
            if isinstance(self.threshold, dict) and name not in map(slug, self.threshold):
                raise ValueError(f"'threshold' has no entry for '{trait}'")
        if self.reverse and self.labels == "classes":
            raise ValueError("'labels: classes' have no order to reverse")
        for key in ("high", "reliability", "reverse"):
            for trait in getattr(self, key):
                if slug(trait) not in names:
                    raise ValueError(
                        f"'{key}' names no trait in '{trait}'. {suggest(trait, names)}"
                    )
        if both := set(map(slug, self.categorical)) & set(map(slug, self.continuous)):
            raise ValueError(f"'{min(both)}' is under both 'categorical' and 'continuous'")
        for column in self.named_covariates:
            if slug(column) in (*names, *RESERVED_COLUMNS):
                raise ValueError(f"the covariate '{column}' is a trait, or its name is taken")
        return self

    @property
    def trait_names(self) -> dict[str, str]:
        """Each trait as it appears in paths and tables, and as typed."""
        return {slug(trait): trait for trait in self.traits}

    @property
    def source(self) -> Source:
        return Source(**self.model_dump(include=set(Source.model_fields)))

    @property
    def paths(self) -> list[tuple[str, Path]]:
        """Each file or folder that it names, with its key."""
        named = [("path", self.path), ("recordings", self.recordings)]
        named += [("scores", path) for path in self.score_files]
        for name, files in self.feature_tables.items():
            named += [(f"feature_tables.{name}", path) for path in files]
        return [(key, path) for key, path in named if path]

    def scale_of(self, trait: str) -> tuple[float, float] | None:
        """The range of a trait's scores, where it is known."""
        if self.questionnaire and slug(trait) in map(slug, self.questionnaire.key):
            return self.questionnaire.scale
        return next(iter(self.scales.ranges.values())) if self.scales else self.scale

    @property
    def named_covariates(self) -> list[str]:
        """Those that must exist."""
        return [*(self.covariates or []), *self.categorical, *self.continuous]

    @property
    def covariate_names(self) -> list[str]:
        return [*(DEFAULT_COVARIATES if self.covariates is None else []), *self.named_covariates]

    @property
    def offers(self) -> set[str]:
        """Whether its traits can have a ``score``, and ``classes``."""
        if self.labels == "none":
            return {"score"}
        return {"classes"} if self.labels in ("binary", "classes") else {"score", "classes"}

    @property
    def detects_speech(self) -> bool:
        return self.preprocess.speech or self.turns == AUTO

    @property
    def recognizes(self) -> bool:
        return RECOGNITION in self.transcripts

    def finds_talk(self, recordings: Iterable[Recording]) -> bool:
        """Whether anything says or finds who speaks when."""
        return bool(self.preprocess.speech or self.turns or any(r.channel for r in recordings))

    def title(self, name: str) -> str:
        return f"{name} (synthetic)" if self.labelling == "synthetic" else name
