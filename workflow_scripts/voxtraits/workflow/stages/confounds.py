"""Check a dataset for confounds, and for gaps between groups."""

from voxtraits.config.dataset import Dataset
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.confounds import Voice, confound_table, recording_properties
from voxtraits.evaluation.covariates import Covariates
from voxtraits.evaluation.gaps import gap_table
from voxtraits.evaluation.sign_flips import no_flips
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._tables import read_folds, read_selected, read_targets


def check(job: Job, dataset: Dataset, flipped: bool, resamples: int, seed: int) -> None:
    targets = read_targets(job, dataset.trait_names)
    outer, inner = (read_selected(job, p, targets) for p in (layout.PREDICTIONS, layout.VALIDATION))
    voices = [Voice(target, outer[trait], inner[trait]) for trait, target in targets.items()]
    clips, parts = read_csv(job.input(layout.CLIPS)), read_csv(job.input(layout.SOURCES))
    covariates = Covariates.of_dataset(clips, dataset)
    bootstrap = Bootstrap.of(clips, resamples, seed)
    table = confound_table(
        voices,
        recording_properties(clips, parts, read_csv(job.input(layout.RECORDINGS))),
        covariates,
        read_folds(job),
        read_csv(job.input(layout.SIGN_FLIPS)) if flipped else no_flips(),
        bootstrap,
    )
    write_csv(table, job.output(layout.CONFOUNDS))
    write_csv(gap_table(voices, covariates, bootstrap), job.output(layout.GROUP_GAPS))
