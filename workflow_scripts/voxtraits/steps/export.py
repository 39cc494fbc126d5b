"""Tables for a manuscript."""

from pathlib import Path

from voxtraits.csvfile import read_csv
from voxtraits.report.tables import (
    escape_markdown,
    headline_table,
    scores_table,
    to_latex,
    to_markdown,
)


def export_tables(title: str, names: dict[str, str], scores: Path, **files: Path) -> None:
    caption = f"{' '.join(title.split())}: held-out scores with 95% intervals."
    for name, build in (("headline", headline_table), ("scores", scores_table)):
        table = build(read_csv(scores), names)
        files[f"{name}_tex"].write_text(f"% {caption}\n{to_latex(table)}\n", encoding="utf-8")
        markdown = f"{escape_markdown(caption)}\n\n{to_markdown(table)}\n"
        files[f"{name}_md"].write_text(markdown, encoding="utf-8")
