"""The default run on the SPC: its overhead over bare extraction, detection, a no-op, `predict`."""

import sys

import pandas as pd
from common import data, measure, run, spc_files, workspace

ONE_THREAD = {"OMP_NUM_THREADS": "1"}
CLIPS = 100


def bare():
    """Just the extractors over the first clips. Prints the seconds after the imports."""
    import time

    import soundfile
    import soxr
    from voxtraits.features.encoder import Encoder
    from voxtraits.features.smile import Egemaps

    extractors = [Egemaps(), Encoder("openai/whisper-base")]
    start = time.process_time()
    for file in spc_files()[:CLIPS]:
        samples = soxr.resample(*soundfile.read(file, dtype="float32"), 16000)
        for extractor in extractors:
            extractor(samples, 16000)
    with open("loop_seconds", "w") as record:
        record.write(str(time.process_time() - start))


def main():
    folder = workspace("spc")
    config = {"datasets": {"spc": {"reader": "spc", "path": str(data() / "spc")}}}
    whole = run(folder, config)
    print(f"Default run: {whole}; cores {whole.cpu / whole.wall / 2:.0%} busy")
    detecting = {"spc": config["datasets"]["spc"] | {"preprocess": {"speech": True}}}
    slower = run(folder / "speech", {"datasets": detecting})
    print(f"With speech detection: {slower}, or {slower.wall / whole.wall - 1:.1%} more")
    scores = pd.read_csv(folder / "results/spc/scores.csv").query("headline")
    print(scores.groupby(["features", "model"])["estimate"].mean().round(3).to_string())
    idle = run(folder, config)
    version = measure(sys.executable, "-m", "snakemake", "--version", cwd=folder)
    print(f"Nothing to do: {idle.wall:.1f} s, {idle.wall / version.wall:.1f} times --version")
    tables = ("findings", "reliability", "trait_matrix", "learning_curve")
    targets = [f"results/spc/{name}.csv" for name in tables]
    forced = ["select_pipeline", "flip_signs", "trace_learning"]
    statistics = run(folder, config, *targets, "--forcerun", *forced)
    print(f"Statistics: {statistics.cpu / whole.cpu:.1%} of the run's CPU time")
    reference = measure(sys.executable, __file__, "bare", cwd=folder, env=ONE_THREAD)
    extraction = float((folder / "loop_seconds").read_text()) * len(spc_files()) / CLIPS
    print(
        f"Bare extraction, scaled from {CLIPS} clips: {extraction:.0f} s CPU; "
        f"the run is {whole.cpu / extraction:.2f} times that"
    )
    command = ["-m", "voxtraits", "predict", "results/spc/model", *spc_files()[:CLIPS], "--csv"]
    predicting = measure(sys.executable, *command, cwd=folder)
    print(
        f"predict on {CLIPS} clips: {predicting}; "
        f"{predicting.cpu / reference.cpu:.2f} times bare extraction's CPU"
    )


bare() if sys.argv[1:] else main()
