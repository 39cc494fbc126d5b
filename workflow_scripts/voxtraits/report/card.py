"""The model card."""

from collections.abc import Mapping

import pandas as pd
from jinja2 import Environment, PackageLoader

from voxtraits.deploy.manifest import Manifest, TraitEntry
from voxtraits.features.recipe import Recipe
from voxtraits.report.findings import summary
from voxtraits.report.tables import escape_markdown, headline_table, to_markdown


def model_card(
    manifest: Manifest,
    labelling: str | None,
    plugins: list[str],
    recipes: Mapping[str, Recipe],
    tables: Mapping[str, pd.DataFrame],
) -> str:
    """The table ``scores`` is that of the model."""
    names = {trait: entry.name for trait, entry in manifest.traits.items()}
    rules = tables["labels"].set_index("trait")["rule"]
    pipelines = pd.DataFrame(
        [
            (e.name, *_pipeline(e), "yes" if e.beats_chance else "NO", rules[trait])
            for trait, e in manifest.traits.items()
        ],
        columns=["trait", "features", "model", "beats chance", "label rule"],
    )
    environment = Environment(loader=PackageLoader("voxtraits.report"), trim_blocks=True)
    environment.filters["text"] = escape_markdown
    return environment.get_template("card.md").render(
        manifest=manifest,
        labelling=labelling,
        clips=tables["clips"],
        plugins=plugins,
        feature_sets={name: recipe.description for name, recipe in recipes.items()},
        hears=not all(recipe.reads_text for recipe in recipes.values()),
        findings=summary(tables["findings"]),
        scores=to_markdown(headline_table(tables["scores"], names).drop(columns="p (Holm)")),
        pipelines=to_markdown(pipelines),
    )


def _pipeline(entry: TraitEntry) -> tuple[str, str]:
    """Its features and its model."""
    features = ", ".join("+".join(own.features) for own in entry.members or [entry])
    models = ", ".join(member.model for member in entry.members)
    return features, f"{entry.model} of {models}" if models else entry.model
