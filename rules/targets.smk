# Everything that the config asks for.


include: "lookups/targets.smk"


# A name instead of a marker file, so that any missing result is noticed.
rule:
    name:
        "results/all"
    input:
        "results/report.html",
        [target for name in PLANS for target in dataset_targets(name)],
    localrule: True
