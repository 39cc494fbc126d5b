"""Measures of a transcript that a person can interpret."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from voxtraits.features.base import TextExtractor
from voxtraits.text.languages import WORDS, guess_language

if TYPE_CHECKING:
    from voxtraits.text.passages import Passage

CLASSES = ("fillers", "i", "we", "you", "negations")
NAMES = (
    *("log_words", "words_per_minute", "variety", "word_letters", "repeats_share"),
    *("sentence_words", "questions_share", *(f"{name}_share" for name in CLASSES)),
)
# Variety is counted in windows of one size, so that a text's own length does not move it.
WINDOW_WORDS = 25
# With its marks, such as the vowels of Indian scripts, which are no letters to Python.
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff]|\b'\b)+")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


class Lexical(TextExtractor):
    name = "lexical"
    width = len(NAMES)
    interpretable = True
    description = (
        "counts in each transcript: the words' number, rate, length and variety (the type-token "
        f"ratio in windows of {WINDOW_WORDS}), repeats, sentences, fillers, pronouns and negations"
    )

    def __init__(self) -> None:
        self.names = list(NAMES)

    def of_passages(self, passages: Sequence["Passage"], threads: int) -> np.ndarray:
        rows = map(_measure, passages)
        return np.array([[row.get(name, np.nan) for name in NAMES] for row in rows])


def _measure(passage: "Passage") -> dict[str, float]:
    text = passage.text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    words = WORD.findall(text)
    if not words or len(UNSPACED.findall(text)) > len(text) / 2:
        return {}
    elided = [part for word in words for part in re.findall(r"^(?:[cdjlmnst]|qu)'|.+", word)]
    language = passage.language or guess_language(words) or guess_language(elided)
    words = elided if language == "fr" else words
    values = {
        "log_words": np.log10(len(words)),
        "words_per_minute": 60 * len(words) / passage.seconds,
        "word_letters": sum(map(len, words)) / len(words),
        "repeats_share": sum(map(str.__eq__, words, words[1:])) / len(words),
    }
    if starts := range(len(words) - WINDOW_WORDS + 1):
        kinds = [len(set(words[start : start + WINDOW_WORDS])) for start in starts]
        values["variety"] = np.mean(kinds) / WINDOW_WORDS
    if ends := re.findall(r"[.!?\u0964\u061f]+(?!\w)", text):
        values["sentence_words"] = len(words) / len(ends)
        values["questions_share"] = sum(end[-1] in "?\u061f" for end in ends) / len(ends)
    for name in CLASSES if language in WORDS else ():
        values[f"{name}_share"] = sum(word in WORDS[language][name] for word in words) / len(words)
    return values
