"""Whisper on CTranslate2, with 8-bit weights."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import torch
from huggingface_hub import cached_assets_path
from transformers import AutoFeatureExtractor, AutoTokenizer, logging

from voxtraits.audio.decode import cut_at_pauses
from voxtraits.errors import InputError
from voxtraits.features.pretrained import RATE, RECOGNIZER, check_loaded, locate
from voxtraits.folders import replacing

WINDOW_SECONDS, FRAMES_A_SECOND = 30, 100
# Whisper learned on windows padded to 30 s, and most of its work goes into that padding. With this
# much of it, it makes no more errors. With 5 s, it starts to repeat itself.
PADDING_SECONDS = 15
# Radford et al.'s tests: a text that compresses so well is a loop, and one that is so unlikely,
# where Whisper itself doubts that anyone speaks, is made up.
MAX_COMPRESSION, MAX_NO_SPEECH, MIN_LOG_PROBABILITY = 2.4, 0.6, -1
# It writes up to so many tokens for a window. A loop is ended at the pace that no speech has.
MAX_TOKENS, TOKENS_A_SECOND = 224, 25
MIN_HALVED_SECONDS, LOOP_TOKENS = 8, 3


class Recognizer:
    """Each window is heard alone, so no neighbour and no number of `threads` can change a text."""

    def __init__(self, model: str | Path, revision: str | None, threads: int = 1) -> None:
        folder = locate(model, revision, RECOGNIZER)[0]
        self._whisper = ctranslate2.models.Whisper(
            str(converted(model, revision)),
            compute_type="int8",
            inter_threads=threads,
            intra_threads=1,
        )
        self._frontend = AutoFeatureExtractor.from_pretrained(folder, trust_remote_code=False)
        self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._model, self._tokens = model, set(self._tokenizer.all_special_tokens)
        torch.set_num_threads(1)

    def transcribe(self, speech: Iterable[np.ndarray], language: str | None) -> tuple[str, str]:
        """The text and the language of one recording's speech, at `RATE`.

        Without a `language`, that is detected in the first window and holds for the rest.
        """
        texts = []
        for window in cut_at_pauses(speech, RATE, WINDOW_SECONDS / 2, WINDOW_SECONDS):
            heard = self._encode(window, PADDING_SECONDS)
            language = language or self._detect(heard)
            texts.append(self._text(window, heard, language))
        return " ".join(texts), language or ""

    def _encode(self, window: np.ndarray, padding_seconds: float) -> ctranslate2.StorageView:
        mel = self._frontend(window, sampling_rate=RATE).input_features
        frames = 2 * round((len(window) / RATE + padding_seconds) * FRAMES_A_SECOND / 2)
        array = np.ascontiguousarray(mel[:, :, :frames], np.float32)
        return self._whisper.encode(ctranslate2.StorageView.from_array(array))

    def _detect(self, heard: ctranslate2.StorageView) -> str:
        if not self._whisper.is_multilingual:
            return "en"
        return str(self._whisper.detect_language(heard)[0][0][0].strip("<|>"))

    def _text(self, window: np.ndarray, heard: ctranslate2.StorageView, language: str) -> str:
        """A text that loops or is cut off is made again, in halves or without repeats."""
        seconds = len(window) / RATE
        limit = min(round(TOKENS_A_SECOND * (seconds + 1)), MAX_TOKENS)
        text, is_whole = self._decode(heard, language, limit)
        if is_whole and len(text.encode()) <= MAX_COMPRESSION * len(zlib.compress(text.encode())):
            return text
        if seconds < MIN_HALVED_SECONDS:
            padded = self._encode(window, WINDOW_SECONDS)
            return self._decode(padded, language, MAX_TOKENS, no_repeat_ngram_size=LOOP_TOKENS)[0]
        halves = cut_at_pauses([window], RATE, 0.4 * seconds, 0.6 * seconds)
        return " ".join(
            self._text(half, self._encode(half, PADDING_SECONDS), language) for half in halves
        )

    def _decode(
        self, heard: ctranslate2.StorageView, language: str, limit: int, **options: int
    ) -> tuple[str, bool]:
        """The text, and whether it ended before the `limit`."""
        # CTranslate2 generates up to half of max_length.
        (result,) = self._whisper.generate(
            heard,
            [self._prompt(language)],
            beam_size=1,
            max_length=2 * limit,
            return_scores=True,
            return_no_speech_prob=True,
            **options,
        )
        if result.no_speech_prob > MAX_NO_SPEECH and result.scores[0] < MIN_LOG_PROBABILITY:
            return "", True
        tokens = result.sequences_ids[0]
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True)), len(tokens) < limit

    def _prompt(self, language: str) -> list[str]:
        is_multilingual, token = self._whisper.is_multilingual, f"<|{language}|>"
        if token not in (self._tokens if is_multilingual else ["<|en|>"]):
            raise InputError(
                f"The recognizer '{self._model}' does not know the language '{language}'. Correct "
                "'language', or name another model under 'recognizer:'."
            )
        task = [token, "<|transcribe|>"] if is_multilingual else []
        return ["<|startoftranscript|>", *task, "<|notimestamps|>"]


def converted(model: str | Path, revision: str | None) -> Path:
    """The weights in CTranslate2's format. They are made once, and kept in the hub's cache."""
    folder, commit = locate(model, revision, RECOGNIZER)
    target = cached_assets_path("voxtraits", f"ctranslate2-{ctranslate2.__version__}") / commit
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    if target.exists():
        return target

    class Converter(ctranslate2.converters.TransformersConverter):  # type: ignore[misc]
        def load_model(self, kind: Any, path: str, **options: Any) -> Any:
            if kind.config_class.model_type != "whisper":
                raise ValueError(f"it is a {kind.config_class.model_type} model")
            network, loading = kind.from_pretrained(path, output_loading_info=True, **options)
            check_loaded(str(model), loading["missing_keys"])
            return network

    try:
        with replacing(target) as new:
            Converter(str(folder)).convert(str(new), quantization="int8", force=True)
    except InputError:
        raise
    except Exception as error:  # The converter raises unrelated types for a model that it lacks.
        raise InputError(f"The recognizer '{model}' is no Whisper model: {error}") from error
    return target
