"""`transcripts: auto` against the transformers pipeline, on the learners' sentences.

python benchmarks/recognition.py [speed | long | all] [MODEL]. `speed` takes every 15th sentence,
`long` joins those of some speakers into recordings of up to 30 s, and `all` gives our error rate on
them all. Both sides get two cores, the language and greedy decoding, and are loaded beforehand.
"""

import re
import sys
import time

import numpy as np
import pandas as pd
import soundfile
import soxr
import voxtraits as vt
from common import data, workspace

RATE = 16000


def error_rate(references, texts):
    """Of words, in any case and without punctuation."""
    errors = count = 0
    for pair in zip(references, texts, strict=True):
        said, written = (re.findall(r"[\w']+", text.lower()) for text in pair)
        row = list(range(len(written) + 1))
        for word in said:
            above, row = row, [row[0] + 1]
            for n, other in enumerate(written):
                row.append(min(above[n] + (word != other), above[n + 1] + 1, row[n] + 1))
        errors, count = errors + row[-1], count + len(said)
    return errors / count


def write_non_speech(folder):
    """Ten files of silence, noises, tones and clicks."""
    rng, time = np.random.default_rng(0), np.arange(6 * RATE) / RATE
    white = rng.normal(0, 0.1, len(time))
    sounds = {
        "silence": 0 * time,
        "hiss": white / 300,
        "white": white,
        "rumble": np.convolve(white, np.ones(60) / 20, "same"),
        "wind": np.convolve(white, np.ones(9) / 6, "same") * (1.2 + np.sin(2 * time)),
        "hum": sum(0.1 / n * np.sin(2 * np.pi * 50 * n * time) for n in range(1, 9)),
        "tone": 0.3 * np.sin(2 * np.pi * 440 * time),
        "tune": 0.3
        * np.sin(2 * np.pi * 220 * 2 ** (rng.integers(12, size=12).repeat(RATE // 2) / 12) * time),
        "clicks": 0.8 * (rng.random(len(time)) < 3e-4),
        "bursts": white * (np.sin(2 * np.pi * 3 * time) > 0),
    }
    for name, samples in sounds.items():
        soundfile.write(folder / f"{name}.wav", samples, RATE)
    return [f"{name}.wav" for name in sounds]


def read(file):
    return soxr.resample(*soundfile.read(file, dtype="float32"), RATE)


def ours(files, model, **keys):
    """The texts, and the seconds for all that `auto` adds to a run, the loading included."""
    table = pd.DataFrame({"file": files, "speaker": files, "t": 1})
    keys |= {"transcripts": "auto", "recognizer": {"model": model}, "cores": 2}
    corpus = vt.Corpus.from_frame(table, traits=["t"], preprocess={"voices": False}, **keys)
    corpus.audio()
    start = time.perf_counter()
    return corpus.transcripts, time.perf_counter() - start


def theirs(files, model):
    """Its faster of one clip at a time and batches of eight."""
    import torch
    from transformers import pipeline

    torch.set_num_threads(2)
    recognizer, audio = pipeline("automatic-speech-recognition", model), list(map(read, files))
    options, times = {"language": "en", "task": "transcribe", "num_beams": 1}, {}
    for size in (1, 8):
        start = time.perf_counter()
        recognizer(audio[:8], batch_size=size, generate_kwargs=dict(options))
        times[size] = time.perf_counter() - start
    start = time.perf_counter()
    found = recognizer(audio, batch_size=min(times, key=times.get), generate_kwargs=options)
    return [own["text"] for own in found], time.perf_counter() - start


def main(what="speed", model="openai/whisper-base"):
    table, folder = pd.read_csv(data() / "learners/texts.csv"), workspace("recognition")
    table["file"] = [str(data() / "learners" / file) for file in table["file"]]
    if what == "all":
        found, seconds = ours(table["file"], model, language="en")
        print(f"{error_rate(table['text'], found['text']):.1%} of words wrong, in {seconds:.0f} s")
        found, _ = ours(table["file"][7::15], model)
        wrong, other = error_rate(table["text"][7::15], found["text"]), found["language"] != "en"
        print(f"Every 15th, its language detected: {wrong:.1%}; {other.mean():.0%} not English")
        silent = [str(folder / file) for file in write_non_speech(folder)]
        print(f"Words for ten files without speech: {ours(silent, model)[0]['words'].sum()}")
        return
    files, said = list(table["file"][7::15]), list(table["text"][7::15])
    if what == "long":
        files, said = [], []
        for first in range(0, len(table), 60):
            own = table[first : first + 5]
            if len(samples := np.concatenate(list(map(read, own["file"])))) <= 30 * RATE:
                files.append(str(folder / f"{first}.wav"))
                said.append(" ".join(own["text"]))
                soundfile.write(files[-1], samples, RATE)
    ours(files[:1], model, language="en")
    (found, seconds), (texts, slower) = ours(files, model, language="en"), theirs(files, model)
    print(
        f"{len(files)} files: {seconds:.1f} s against {slower:.1f} s, or {slower / seconds:.1f} "
        f"times as fast, with {error_rate(said, found['text']):.1%} of words wrong against "
        f"{error_rate(said, texts):.1%}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
