# voxtraits: from recordings and scores to a report and a model. See README.md.

import os
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

from voxtraits.config.audio import STEPS
from voxtraits.config.learning import Splitting
from voxtraits.fingerprint import PACKAGE
from voxtraits.names import FeatureName, slug
from voxtraits.plan import file_state, score_files
from voxtraits.registry import (
    AUGMENT,
    EXTRACTORS,
    FIGURES,
    MODELS,
    NETWORKS,
    RATING_FEATURES,
    READERS,
)
from voxtraits.steps.workflow import growing, launcher, lock, prepare, shard_threads, step


configfile: Path(workflow.basedir, "config.yaml")


report: "rules/report.rst"


STUDY, PLANS = prepare(workflow.configfiles, config)
CONDA = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
launch, launch_threaded = launcher(CONDA), launcher(CONDA, threaded=True)
RUN = "{params.launch} {params.call:q} 2>&1 | tee {log:q} >&2"


include: "rules/lookups/common.smk"
include: "rules/targets.smk"
include: "rules/corpus.smk"
include: "rules/audio.smk"
include: "rules/features.smk"
include: "rules/models.smk"
include: "rules/statistics.smk"
include: "rules/anomaly.smk"
include: "rules/report.smk"


workflow.default_target = "results/all"


# Snakemake's default rate limit starts an endless timer for each finished job, and together they
# take a tenth of a core. No run comes near that limit, so it goes. A lower one stays.
limit = getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None)
if limit and limit.max_jobs / limit.timespan >= 100:
    workflow.scheduling_settings.max_jobs_per_timespan = None


onstart:
    lock()


onsuccess:
    if os.path.exists("results/report.html"):
        print(f"The report is at {os.path.abspath('results/report.html')}", file=sys.stderr)
