"""The methods text and its references, in enough detail to repeat a dataset's study."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from voxtraits import citations
from voxtraits.audio.samples import SPEECH_DB
from voxtraits.audio.talk import MAX_OTHERS_SHARE, OTHER_CHANNELS
from voxtraits.config.dataset import Dataset
from voxtraits.config.learning import Evaluation
from voxtraits.config.text import RECOGNITION, RecognizerSettings
from voxtraits.corpus.recordings import AUTO
from voxtraits.evaluation.covariates import Covariates
from voxtraits.features.recipe import Recipe
from voxtraits.names import LINK_COLUMN, listing, parts_of
from voxtraits.report import procedure
from voxtraits.report.sources import Sources


@dataclass
class Methods:
    """`models` has each one's description, and `citations` those of the models and the reader."""

    dataset: Dataset
    evaluation: Evaluation
    sample_rate: int
    copies: int
    features: list[str]
    models: list[str]
    citations: list[str]
    sources: Sources
    has_audio: bool
    recognizer: RecognizerSettings | None = None

    def text(self, recipes: Mapping[str, Recipe], tables: Mapping[str, pd.DataFrame]) -> list[str]:
        """Its paragraphs. `recipes` has the pinned recipe of each set that is no table."""
        paragraphs = [
            [*self._audio(tables["turns"]), *self._words(tables), *self._features(recipes)]
        ]
        if self.dataset.traits:
            labels, settings = tables["labels"], self.evaluation
            paragraphs += [
                list(self._labels(labels)),
                list(procedure.training(settings, self.models, tables)),
                list(procedure.statistics(settings, self.sources, tables)),
            ]
            if LINK_COLUMN in (clips := tables["clips"]):
                linked = clips["speaker"][clips[LINK_COLUMN].notna()].nunique()
                paragraphs[-2].append(
                    f"The recordings of {linked} speakers overlapped with another's, so each such "
                    "group counted as one speaker in all splits and tests."
                )
            if settings.confounds:
                covariates = Covariates.of_dataset(tables["clips"], self.dataset)
                paragraphs.append(
                    list(procedure.confounds(covariates, self.sources, self.has_audio))
                )
        return [" ".join(sentences) for sentences in paragraphs if sentences]

    def references(
        self, recipes: Mapping[str, Recipe], tables: Mapping[str, pd.DataFrame]
    ) -> set[str]:
        """Only of what ran."""
        dataset = self.dataset
        cited = {
            citations.HOLM_1979: dataset.traits,
            citations.BREIMAN_1996: "weights" in tables,
            citations.PEDREGOSA_2011: True,
            citations.LAMPE_2023: dataset.traits and (tables["labels"]["headline"] == "uar").any(),
            citations.MOHAMMADI_2012: dataset.traits and dataset.labels == "rater_majority",
            citations.SAINBURG_2020: self.has_audio and dataset.preprocess.denoise,
            citations.PLAQUET_2023: self.recognizer or (self.has_audio and dataset.detects_speech),
            citations.RADFORD_2022: self.recognizer,
            citations.FAYET_2017: dataset.anomaly,
            citations.ZAFERANI_2021: self._is_augmented,
        }
        found = {*self.citations, *(text for text, ran in cited.items() if ran)}
        found |= {recipes[part].citation for part in self._extracted}
        return found - {""}

    @property
    def _parts(self) -> list[str]:
        return parts_of(self.features)

    @property
    def _extracted(self) -> list[str]:
        return [part for part in self._parts if part not in self.dataset.feature_tables]

    @property
    def _is_augmented(self) -> bool:
        return any("@" in name for name in self.features)

    def _audio(self, turns: pd.DataFrame) -> Iterator[str]:
        if not self.has_audio:
            return
        settings = self.dataset.preprocess
        low, high = settings.concatenate or (0, 0)
        steps = {
            "decode": f"converted to mono at {self.sample_rate / 1000:g} kHz",
            "narrow": f"limited to a bandwidth of {settings.max_hz or 0:g} Hz",
            "screen": f"excluded if their RMS was above {settings.max_rms} of full scale",
            "denoise": "denoised by non-stationary spectral gating (Sainburg et al. 2020)",
            "normalize": "peak-normalised",
            "trim": f"trimmed of ends below {settings.trim_db:g} dB "
            f"for over {settings.trim_seconds:g} s",
            "level": f"scaled to a speech level of {SPEECH_DB} dB of full scale",
            "concatenate": f"joined within conversations into clips of {low:g} to {high:g} s",
        }
        done = (steps[step] for step in settings.steps() if step != "select")
        yield f"Recordings were {listing(done)}."
        yield from self._selection(turns)

    def _selection(self, turns: pd.DataFrame) -> Iterator[str]:
        settings, named = self.dataset.preprocess, self.dataset.turns
        if self.dataset.detects_speech:
            yield (
                "After decoding, speech was detected with pyannote's segmentation 3.0 (Plaquet and "
                "Bredin 2023). Recordings without any were excluded, and pauses of over "
                f"{settings.max_pause_seconds:g} s were shortened."
            )
        sources = {
            "voices that were told apart by their cepstra": named == AUTO,
            "files of turns": named and named != AUTO,
            "the levels of the channels": (turns["voice"] == OTHER_CHANNELS).any(),
        }
        if used := [source for source, is_used in sources.items() if is_used]:
            yield f"Other people's speech, overlaps included, was cut out by {listing(used)}."
        if settings.speech and settings.voices and not named:
            yield (
                "Where nothing named the participant, recordings were excluded if a second voice "
                f"held {MAX_OTHERS_SHARE:.1%} of the speech or more."
            )

    def _words(self, tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
        if "transcripts" not in tables:
            return
        if recognizer := self.recognizer:
            given, language = (
                (tables["transcripts"]["source"] != RECOGNITION).sum(),
                self.dataset.language,
            )
            told = f"set to {language}" if language else "detected once for each recording"
            yield (
                f"The participant's detected speech was transcribed by {recognizer.model} "
                f"(revision {str(recognizer.revision)[:7]}; Radford et al. 2022) with 8-bit "
                f"weights and greedy decoding, and the language was {told}."
            )
            if given:
                yield f"For {given} recordings, the transcript came from a file instead."
        yield (
            "Of a transcript, only the participant's words were used, without remarks in brackets. "
            "One that spanned several clips was a single training row."
        )

    def _features(self, recipes: Mapping[str, Recipe]) -> Iterator[str]:
        described = (
            recipes[part].description if part in self._extracted else f"the imported table {part}"
            for part in self._parts
        )
        yield f"Features were {'; '.join(described)}."
        if fused := [name for name in self.features if "+" in name]:
            yield f"In {listing(fused)}, each set had an equal share of the distance between clips."
        if self._is_augmented:
            yield (
                f"Augmented sets added {self.copies} spectrogram-augmented copies of each "
                "training clip (Zaferani et al. 2021)."
            )

    def _labels(self, labels: pd.DataFrame) -> Iterator[str]:
        names = self.dataset.trait_names
        if key := self.dataset.questionnaire:
            form = (
                f"{key.built_in.title} ({key.built_in.source})" if key.built_in else "questionnaire"
            )
            items = "; ".join(f"{t}: {', '.join(map(str, own))}" for t, own in key.key.items())
            yield (
                f"A trait's score was the mean of its {form} items on a scale of {key.scale[0]:g} "
                f"to {key.scale[1]:g}, with the negative ones mirrored ({items}). It was missing "
                "where over a fifth of them were."
            )
        if self.dataset.reverse:
            yield f"The scores of {listing(self.dataset.reverse)} were reversed."
        if "raters" in labels:
            yield "Scores were averaged over the raters."
        if self.dataset.labels == "none":
            yield "The traits were analysed as scores, without classes."
            return
        by_rule = labels["trait"].map(names).groupby(labels["rule"], sort=False).agg(listing)
        rules = "; ".join(f"{traits}: {rule}" for rule, traits in by_rule.items())
        meaning = (
            "The classes were" if self.dataset.labels in ("tertiles", "classes") else "High meant"
        )
        yield f"{meaning}, for {rules}."
