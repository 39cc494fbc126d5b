"""openSMILE's functionals."""

import numpy as np

from voxtraits.audio.samples import limit
from voxtraits.features.base import Extractor


class Smile(Extractor):
    imports = ("opensmile",)
    feature_set: str
    # The mean pitch, and what marks the features that are undefined when there is none.
    pitch: str
    voiced_only: tuple[str, ...]

    def __init__(self) -> None:
        import opensmile

        feature_set = opensmile.FeatureSet[self.feature_set]
        self.smile = opensmile.Smile(feature_set, opensmile.FeatureLevel.Functionals)
        self.names = self.smile.feature_names
        self._pitch = self.names.index(self.pitch)
        self._voiced = [any(mark in name for mark in self.voiced_only) for name in self.names]

    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray:
        values: np.ndarray = self.smile(limit(samples), rate).ravel()
        if values[self._pitch] == 0:
            values[self._voiced] = np.nan
        return values


class Egemaps(Smile):
    name = "egemaps"
    width = 88
    interpretable = True
    description = "the 88 eGeMAPS functionals (openSMILE; Eyben et al. 2016)"
    citation = (
        "Eyben, F. et al. (2016). The Geneva Minimalistic Acoustic Parameter Set (GeMAPS) for "
        "voice research and affective computing. IEEE Transactions on Affective Computing 7(2)."
    )
    feature_set = "eGeMAPSv02"
    pitch = "F0semitoneFrom27.5Hz_sma3nz_amean"
    voiced_only = (
        *("F0semitone", "jitter", "shimmer", "HNR", "logRelF0", "F1", "F2", "F3", "RatioV"),
        *("IndexV", "slopeV", "FluxV", "mfcc1V", "mfcc2V", "mfcc3V", "mfcc4V", "VoicedSegmentL"),
    )


class Compare(Smile):
    name = "compare"
    description = "the 6,373 ComParE functionals (openSMILE)"
    feature_set = "ComParE_2016"
    pitch = "F0final_sma_amean"
    voiced_only = ("F0final_sma", "jitter", "shimmer", "logHNR")


class Is12(Compare):
    name = "is12"
    description = "the Interspeech 2012 functionals (openSMILE)"
    feature_set = "IS12"
