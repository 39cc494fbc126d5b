"""The chain's first step: decode a recording, and measure it as it was."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from voxtraits.audio.bandwidth import bandwidth_hz, coarse_spectrum
from voxtraits.audio.channels import find_sides
from voxtraits.audio.decode import Decoder
from voxtraits.audio.samples import Unusable, check
from voxtraits.audio.signature import fine_spectrum, signature
from voxtraits.audio.store import Part
from voxtraits.audio.talk import OTHER_CHANNELS, OWN_CHANNEL, Piece, Talk
from voxtraits.audio.workshop import Workshop, reason_for
from voxtraits.corpus.recordings import Recording
from voxtraits.fingerprint import digest


@dataclass
class Intake:
    """`dropped` has the reasons against any of the recording's pieces."""

    talk: Talk
    properties: dict[str, float | str]
    dropped: list[str]


def take_in(shop: Workshop, recording: Recording, file_hash: Callable[[str], str]) -> Intake:
    if not os.path.isfile(recording.path):
        raise Unusable("does not exist")
    try:
        content = file_hash(recording.path)
    except OSError as error:
        raise Unusable(f"cannot be decoded: {error.strerror}") from error
    # FFmpeg tells some formats by their suffix.
    file = content, os.path.splitext(recording.path)[1]
    source = file, recording.start, recording.end, recording.channel
    settings = shop.settings.steps()["decode"]
    result = shop.remember("decode", (source, settings), lambda: _decode(shop, recording))
    talk, properties = Talk([Piece(*piece) for piece in result["pieces"]]), result["properties"]
    own, others = ([(start, end) for start, end in side] for side in result["sides"])
    if others:
        talk.turns, talk.participant = {OWN_CHANNEL: own, OTHER_CHANNELS: others}, OWN_CHANNEL
    if talk.pieces:
        audio = [piece.audio for piece in talk.pieces]
        properties["content"] = digest(audio, recording.participant.casefold())
    return Intake(talk, properties, result["dropped"])


def _decode(shop: Workshop, recording: Recording) -> dict[str, Any]:
    rate, settings = shop.store.rate, shop.settings
    decoder = Decoder.of(recording, rate=rate, max_seconds=settings.max_seconds)
    pieces, dropped, fine, coarse = [], [], [], []
    for start, samples in decoder:
        part = Part(recording.id, start, start + len(samples) / rate)
        try:
            check(samples, rate, settings.min_seconds)
        except Unusable as reason:
            dropped.append(reason_for([part], str(reason)))
            continue
        pieces.append((shop.store.save(samples), part.start, part.end))
        fine.append(fine_spectrum(samples, rate))
        coarse.append(coarse_spectrum(samples))
    properties = asdict(decoder.properties)
    if pieces:
        original = decoder.properties.sample_rate
        properties["bandwidth_hz"] = bandwidth_hz(np.sum(coarse, axis=0), rate, original)
        properties["signature"] = signature(np.sum(fine, axis=0))
    sides = find_sides(decoder.power, recording.channel) if decoder.power else ([], [])
    return {"pieces": pieces, "dropped": dropped, "properties": properties, "sides": sides}
