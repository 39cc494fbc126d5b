# Scores, comparisons and checks, all from the tables that every model writes.


rule bootstrap_scores:
    input:
        settings=RUN.record(settings.bootstrap_scores),
        labelled=layout.LABELLED,
        predictions=lambda w: FILES[w.dataset].fits(layout.PREDICTIONS),
        selected=lambda w: FILES[w.dataset].selected(layout.PREDICTIONS),
    output:
        replicates=layout.REPLICATES,
    log:
        layout.log("bootstrap_scores", "dataset"),
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 50),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage statistics.bootstrap --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule flip_signs:
    input:
        settings=RUN.record(settings.flip_signs),
        labelled=layout.LABELLED,
        arrays=lambda w: FILES[w.dataset].arrays(PLANS[w.dataset].sets),
    output:
        table=layout.SIGN_FLIPS,
    log:
        layout.log("flip_signs", "dataset"),
    conda:
        ENV
    resources:
        mem_mb=NEEDS.memory(8),
        runtime=NEEDS.training_minutes(),
    shell:
        "voxtraits stage sign_flips.flip --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule test_significance:
    input:
        settings=RUN.record(settings.test_significance),
        replicates=layout.REPLICATES,
        flips=lambda w: FILES[w.dataset].sign_flips(),
        searches=lambda w: FILES[w.dataset].fits(layout.SEARCH),
    output:
        scores=layout.SCORES,
        comparisons=layout.COMPARISONS,
        inner_scores=layout.INNER_SCORES,
        weights=layout.WEIGHTS,
    log:
        layout.log("test_significance", "dataset"),
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 20),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage statistics.test --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule score_official:
    input:
        settings=RUN.record(settings.score_official),
        labelled=layout.LABELLED,
        predictions=lambda w: FILES[w.dataset].selected(layout.PREDICTIONS),
        leaking=lambda w: FILES[w.dataset].selected(layout.LEAKING),
    output:
        table=layout.OFFICIAL,
    log:
        layout.log("score_official", "dataset"),
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 20),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage statistics.score_official --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule compare_published:
    input:
        settings=RUN.record(settings.compare_published),
        scores=layout.SCORES,
    output:
        published=layout.PUBLISHED,
    log:
        layout.log("compare_published", "dataset"),
    group:
        "statistics"
    conda:
        ENV
    shell:
        "voxtraits stage statistics.compare_published --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule check_confounds:
    input:
        settings=RUN.record(settings.check_confounds),
        labelled=layout.LABELLED,
        sources=layout.SOURCES,
        recordings=layout.RECORDINGS,
        folds=layout.SPLIT,
        predictions=lambda w: FILES[w.dataset].selected(layout.PREDICTIONS),
        validation=lambda w: FILES[w.dataset].selected(layout.VALIDATION),
        flips=lambda w: FILES[w.dataset].sign_flips(),
    output:
        confounds=layout.CONFOUNDS,
        gaps=layout.GROUP_GAPS,
    log:
        layout.log("check_confounds", "dataset"),
    priority: 10
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(2000, 50),
        runtime=NEEDS.grow(20, 2),
    shell:
        "voxtraits stage confounds.check --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule state_findings:
    input:
        settings=RUN.record(settings.state_findings),
        tables=lambda w: FILES[w.dataset].for_findings(),
    output:
        findings=layout.FINDINGS,
    log:
        layout.log("state_findings", "dataset"),
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage findings.state --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule gather_audit:
    input:
        settings=RUN.record(settings.gather_audit),
        parts=lambda w: FILES[w.dataset].fits(layout.AUDIT_PART, PLANS[w.dataset].audited),
    output:
        audit=layout.AUDIT,
    log:
        layout.log("gather_audit", "dataset"),
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage joining.join_audit --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule count_wins:
    input:
        settings=RUN.record(settings.count_wins),
        scores=[own.at(layout.SCORES) for own in FILES.values() if own.plan.traits],
        inner=[own.at(layout.INNER_SCORES) for own in FILES.values() if own.plan.traits],
    output:
        best=layout.BEST,
        wins=layout.WINS,
    log:
        layout.log("count_wins"),
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage overview.count_wins --settings {input.settings} &> {log}"
