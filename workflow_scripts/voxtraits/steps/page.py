"""Write the report."""

import json
from pathlib import Path

from voxtraits.config.study import Study
from voxtraits.csvfile import read_csv
from voxtraits.names import slug
from voxtraits.report.methods import methods
from voxtraits.report.page import Chapter, render


def write(
    study: Study,
    features: dict[str, list[str]],
    results: list[Path],
    overview: list[Path],
    recipes: list[Path],
    page: Path,
) -> None:
    options = {path.stem: json.loads(path.read_bytes())["options"] for path in recipes}
    chapters = []
    for name, dataset in study.datasets.items():
        own = [path for path in results if path.parts[1] == slug(name)]
        tables = {
            "/".join(p.with_suffix("").parts[2:]): read_csv(p) for p in own if p.suffix == ".csv"
        }
        figures = {path.stem: path.read_bytes() for path in own if path.suffix == ".png"}
        text = methods(study, dataset, features[slug(name)], options)
        title = f"{name} (synthetic)" if dataset.labelling == "synthetic" else name
        chapters.append(Chapter(title, slug(name), dataset, text, tables, figures))
    wins, best = (read_csv(overview[0]), overview[1].read_bytes()) if overview else (None, None)
    page.write_text(render(chapters, wins, best), encoding="utf-8")
