"""The default run on the SPC: its statistics, a run with nothing to do, and `predict`."""

import sys

from common import data, measure, run, spc_files, workspace


def bare(files):
    """Just the default extractors, with their imports."""
    import soundfile
    import soxr
    from voxtraits.config.study import Study
    from voxtraits.features.recipe import Recipe

    extractors = [Recipe.of(Study(), name).pinned().extractor for name in ("egemaps", "whisper")]
    for file in files:
        samples = soxr.resample(*soundfile.read(file, dtype="float32"), 16000)
        for extractor in extractors:
            extractor(samples, 16000)


def main():
    folder = workspace("spc")
    config = {"datasets": {"spc": {"reader": "spc", "path": str(data() / "spc")}}}
    whole = run(folder, config)
    print(f"Default run: {whole}; cores {whole.cpu / whole.wall / 2:.0%} busy")
    idle = run(folder, config)
    version = measure(sys.executable, "-m", "snakemake", "--version", cwd=folder)
    print(f"Nothing to do: {idle.wall:.1f} s, {idle.wall / version.wall:.1f} times --version")
    tables = ("findings", "reliability", "trait_matrix", "learning_curve")
    targets = [f"results/spc/{name}.csv" for name in tables]
    forced = ["select_pipeline", "flip_signs", "trace_learning"]
    statistics = run(folder, config, *targets, "--forcerun", *forced)
    print(f"Statistics: {statistics.cpu / whole.cpu:.1%} of the run's CPU time")
    for files in (spc_files()[:1], spc_files()[:100]):
        reference = measure(
            sys.executable, __file__, *files, cwd=folder, env={"OMP_NUM_THREADS": "1"}
        )
        command = ["-m", "voxtraits", "predict", "results/spc/model", *files, "--csv"]
        cost = measure(sys.executable, *command, cwd=folder)
        print(f"predict on {len(files)}: {cost}. The extractors alone: {reference}")
        print(f"Ratios: {cost.wall / reference.wall:.2f} wall, {cost.cpu / reference.cpu:.2f} CPU")


bare(sys.argv[1:]) if sys.argv[1:] else main()
