"""The model card."""

import pandas as pd
from jinja2 import Environment, PackageLoader

from voxtraits.deploy.bundle import Manifest
from voxtraits.report.findings import findings
from voxtraits.report.tables import escape_markdown, headline_table, to_markdown


def model_card(
    manifest: Manifest,
    labelling: str | None,
    clips: pd.DataFrame,
    scores: pd.DataFrame,
    confounds: pd.DataFrame | None,
    labels: pd.DataFrame,
) -> str:
    names = {trait: entry.name for trait, entry in manifest.traits.items()}
    rules = labels.set_index("trait")["rule"]
    pipelines = pd.DataFrame(
        [
            (e.name, "+".join(e.features), e.model, rules[trait])
            for trait, e in manifest.traits.items()
        ],
        columns=["trait", "features", "model", "high means"],
    )
    environment = Environment(loader=PackageLoader("voxtraits.report"), trim_blocks=True)
    environment.filters["text"] = escape_markdown
    return environment.get_template("card.md").render(
        manifest=manifest,
        labelling=labelling,
        clips=clips,
        findings=findings(names, scores, confounds, labels),
        scores=to_markdown(headline_table(scores, names)),
        pipelines=to_markdown(pipelines),
    )
