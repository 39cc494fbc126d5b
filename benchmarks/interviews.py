"""Is the right speech kept? python benchmarks/interviews.py {kept,accuracy,voices} [SEED]

`kept` and `accuracy` make an interview for each learner, with another learner as the interviewer.
`voices` counts the recordings that are refused where nothing names the participant.
"""

import sys
from functools import cache

import numpy as np
import pandas as pd
import soundfile
import soxr
import voxtraits as vt
from common import data, real_corpus, spc_files, workspace
from conversation import RATE, WRITERS, make_interview, write_audio

TRAITS = ["fluency", "prosody", "pronunciation"]
SEED = int(sys.argv[2]) if sys.argv[2:] else 0
LISTING = pd.read_csv(data() / "learners/recordings.csv", dtype=str)
GENDERS = LISTING.groupby("speaker")["gender"].first()


@cache
def utterances(speaker):
    files = LISTING["file"][LISTING["speaker"] == speaker]
    return [soxr.resample(*soundfile.read(data() / "learners" / file), RATE) for file in files]


def interview(speaker, rng, **options):
    """The interviewer is any other learner, and so of the same gender about half of the time."""
    people = speaker, rng.choice(GENDERS.index.drop(speaker))
    sides = ([utterances(who)[n] for n in rng.permutation(20)] for who in people)
    return make_interview(*sides, rng, **options)


def corpus_of(folder, files, speakers, **keys):
    table = pd.DataFrame({"file": files, "speaker": speakers})
    scores = data() / "learners/speaker_scores.csv"
    keys |= {"path": folder, "cache": folder / "cache", "max_excluded": 1}
    return vt.Corpus.from_frame(table, scores=scores, traits=TRAITS, **keys)


def studies(folder):
    """Each way to name the participant, with its corpus and the interviews by speaker."""
    rng = np.random.default_rng(SEED)
    made = {speaker: interview(speaker, rng) for speaker in GENDERS.index}
    for speaker, own in made.items():
        write_audio(folder / f"mono/{speaker}.wav", own.mono(rng))
        write_audio(folder / f"stereo/{speaker}.wav", own.stereo(rng, rng.uniform(-20, -8)))
        for suffix in WRITERS:
            own.write_turns(folder / f"mono/{speaker}{suffix}")
    ways = {"channel": {"channel": 2}, "auto": {"turns": "auto"}}
    for suffix in WRITERS:
        ways[suffix] = {"turns": folder / f"mono/{{stem}}{suffix}", "participant": "P"}
    for way, keys in ways.items():
        files = [f"{'stereo' if way == 'channel' else 'mono'}/{speaker}.wav" for speaker in made]
        yield way, corpus_of(folder, files, list(made), **keys), made


def kept(folder):
    for way, corpus, made in studies(folder):
        counts = []
        for speaker, truth in made.items():
            parts = corpus.sources[corpus.sources["speaker"] == speaker]
            taken = truth.frames(zip(parts["start"], parts["end"], strict=True))
            own, other = map(truth.frames, truth.turns)
            alone = own & ~other
            counts.append([(taken & alone).sum(), (taken & (own | other)).sum(), alone.sum()])
        right, speech, clean = np.array(counts).T
        print(
            f"{way}: {right.sum() / speech.sum():.1%} of the kept speech is theirs alone "
            f"(98% or more in {(right >= 0.98 * speech).mean():.0%} of interviews), and "
            f"{right.sum() / clean.sum():.1%} of their clean speech is kept"
        )


def accuracy(folder):
    def mean_r(corpus):
        scores = (vt.evaluate(corpus, seed=seed).scores for seed in range(3))
        return np.mean(
            [own.query("headline and model == 'selected'")["estimate"] for own in scores]
        )

    print(f"Their own utterances: mean r = {mean_r(real_corpus('learners')):.3f}", flush=True)
    for way, corpus, _ in studies(folder):
        print(f"{way}: mean r = {mean_r(corpus):.3f}", flush=True)


def refused(corpus):
    reasons = pd.Series([reason for _, reason in corpus.audio().excluded], dtype=str)
    count = len(corpus.listing.recordings)
    return f"{len(reasons)} of {count} refused, {reasons.str.contains('voice').sum()} for a voice"


def voices(folder):
    rng, speakers = np.random.default_rng(SEED), list(GENDERS.index) * 2
    for share, seconds in [(0.2, 30), (0.2, 90), (0.03, 90), (0, 30), (0, 90)]:
        files = [f"{share}_{seconds}/{number}.wav" for number in range(len(speakers))]
        for file, speaker in zip(files, speakers, strict=True):
            made = interview(speaker, rng, share=share, seconds=seconds, overlaps=0.1)
            write_audio(folder / file, made.mono(rng))
        found = corpus_of(folder, files, ["0036"] * len(files))
        print(f"A second voice in {share:.0%} of up to {seconds} s: {refused(found)}", flush=True)
    for name, files in {
        "Learners": [data() / "learners" / file for file in LISTING["file"]],
        "SPC": spc_files(),
    }.items():
        print(f"{name}: {refused(corpus_of(folder, list(map(str, files)), ['0036'] * len(files)))}")


{"kept": kept, "accuracy": accuracy, "voices": voices}[sys.argv[1]](workspace("interviews"))
