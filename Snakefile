# voxtraits: from recordings and scores to a report and a model. See docs/architecture.md.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

from voxtraits.report.catalogue import catalogue
from voxtraits.workflow import layout, settings
from voxtraits.workflow.outputs import all_files, overview_files
from voxtraits.workflow.resources import Needs
from voxtraits.workflow.run import Run


configfile: Path(workflow.basedir, "config.yaml")


report: "rules/report.rst"


RUN = Run(workflow, config)
PLANS, FILES = RUN.plans, RUN.files
NEEDS = Needs(PLANS, workflow)
ENV = "../envs/voxtraits.yaml"
shell.prefix(RUN.shell_prefix())


wildcard_constraints:
    dataset="|".join(PLANS),
    other="|".join(PLANS),
    trait=r"\w+",
    features=r"(?!selected\b|stack\b)\w+(\+\w+)*(@\w+)?",
    part=r"\w+(@(time_warp|time_mask|frequency_mask))?",
    model=r"\w+",
    shard=r"\d+",
    experiment=r"\w+",
    figure="|".join(name for name in catalogue() if name != "best"),


# A name instead of a marker file, so that any missing result is noticed.
rule:
    name:
        layout.ALL
    default_target: True
    input:
        all_files(PLANS),
    localrule: True


include: "rules/targets.smk"
include: "rules/corpus.smk"
include: "rules/audio.smk"
include: "rules/features.smk"
include: "rules/words.smk"
include: "rules/models.smk"
include: "rules/statistics.smk"
include: "rules/insight.smk"
include: "rules/anomaly.smk"
include: "rules/report.smk"


onstart:
    RUN.start()
