"""Settings of the audio chain, the encoders and augmentation."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from voxtraits.config.base import Range, Section

Method = Literal["time_warp", "time_mask", "frequency_mask"]

# The built-ins behind the names under `encoders`, by what they read.
ENCODERS = {"speech": "encoder", "text": "text_encoder"}

# The steps of the chain in their order, each with its settings. The first switches it on.
STEPS = {
    "decode": ("max_seconds", "min_seconds"),
    "select": ("max_seconds", "min_seconds", "speech", "voices", "max_pause_seconds"),
    "narrow": ("max_hz",),
    "screen": ("max_rms",),
    "denoise": ("denoise", "min_seconds"),
    "normalize": ("normalize",),
    "trim": ("trim", "trim_db", "trim_seconds", "min_seconds", "equal_level"),
    "level": ("equal_level",),
    "concatenate": ("concatenate", "min_remainder_seconds", "equal_level"),
}


class Preprocess(Section):
    speech: bool = True
    """Exclude recordings without speech, and cut out long pauses. Off for the `spc` reader."""
    voices: bool = True
    """With `speech`, exclude recordings with a second voice, unless the participant is named."""
    max_pause_seconds: PositiveFloat = 2
    """With `speech`, a longer pause is cut down to half a second."""
    equal_level: bool = True
    """Scale all speech to one level. Turn it off to keep a calibrated level as a feature."""
    max_hz: float | None = Field(None, ge=2000)
    """Filter recordings that reach higher to this bandwidth."""
    max_rms: PositiveFloat | None = None
    """Exclude recordings whose RMS is above this share of full scale. Lampe uses 0.35."""
    denoise: bool = False
    """Non-stationary spectral gating with noisereduce."""
    normalize: bool = False
    """Scale the peak to full scale."""
    trim: bool = False
    """Cut quiet starts and ends. Inner pauses stay."""
    trim_db: float = Field(-30, lt=0)
    """What counts as quiet, in dB below the peak. Without `equal_level`, below full scale."""
    trim_seconds: float = Field(1.2, ge=0)
    """A quiet start or end is cut when it is longer than this."""
    concatenate: Range | None = None
    """Join a conversation's utterances into clips of this many seconds, such as `[10, 15]`."""
    min_remainder_seconds: float = Field(5, ge=0)
    """A joined clip that falls short of the window is kept from this length on."""
    min_seconds: float = Field(0.25, ge=0.1)
    """Shorter recordings are excluded."""
    max_seconds: float = Field(60, ge=2, le=600)
    """Longer recordings are cut at pauses."""

    def steps(self) -> dict[str, dict[str, Any]]:
        """The steps that are on, each with just the settings that it depends on."""
        return {
            step: {key: getattr(self, key) for key in keys}
            for step, keys in STEPS.items()
            if getattr(self, keys[0])
        }

    def only(self, steps: Iterable[str]) -> "Preprocess":
        """The settings of these steps, with the defaults for all others."""
        return Preprocess(**{key: getattr(self, key) for step in steps for key in STEPS[step]})


class EncoderSettings(Section):
    model: str
    """A Hugging Face name or a folder: Whisper, w2v-BERT, wav2vec2, HuBERT or WavLM, or a text
    encoder."""
    reads: Literal["speech", "text"] = "speech"
    """`text` for an encoder of transcripts, as `words` is."""
    revision: str | None = None
    """A branch, tag or commit. The commit that was used is recorded either way."""
    layers: PositiveInt | None = None
    """Run only the first layers. Default: all."""
    pool: Literal["hidden", "feed_forward"] = "hidden"
    """What is averaged over time in each layer: its output, or its feed-forward units."""
    units: PositiveInt | None = None
    """Keep only the first so many of each layer's values. Default: all."""
    window_seconds: float | None = Field(5, ge=1, le=30)
    """It hears windows of just this length, so that a longer clip's own moves no value. `null`:
    whole clips, up to 30 s at a time."""

    @model_validator(mode="after")
    def _text_has_hidden_states(self) -> Self:
        if self.reads == "text" and (self.pool != "hidden" or self.units):
            raise ValueError(
                "a text encoder pools only its hidden states, whole. Remove 'pool' and 'units'"
            )
        return self

    @property
    def options(self) -> dict[str, Any]:
        """The extractor's."""
        own = {"pool", "units", "window_seconds"} if self.reads == "speech" else set()
        return self.model_dump(include={"model", "revision", "layers", *own})


class AugmentSizes(Section):
    copies: int = Field(2, ge=1, le=1000)
    """Copies of each clip, for each method."""
    warp_seconds: PositiveFloat = 0.8
    """The furthest that the warped point moves. At most a quarter of the clip."""
    mask_seconds: PositiveFloat = 1.0
    """The longest time mask. At most a fifth of the clip."""
    mask_hz: PositiveFloat = 500
    """The widest frequency mask. At most half of the clip's bandwidth."""


class Augment(AugmentSizes):
    methods: list[Method] = Field(["time_warp", "time_mask", "frequency_mask"], min_length=1)
    """What a feature set ending in `@augmented` chooses from, in the inner folds."""
    by_trait: dict[str, Method] = {}
    """A fixed method for a trait, instead of that choice."""
