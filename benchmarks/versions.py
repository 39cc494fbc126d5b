"""The demo and the default SPC run against another version's: versions.py ITS_PYTHON [demo | spc]

Both versions run in turn, each from an empty folder and with its own defaults.
"""

import sys
from pathlib import Path

import yaml
from common import data, measure, workspace

folder, other = workspace("versions"), Path(sys.argv[1]).absolute()
datasets = {"demo": {}, "spc": {"spc": {"reader": "spc", "path": str(data() / "spc")}}}
for study in sys.argv[2:] or datasets:
    costs = {}
    for name, python in {"other": other, "this": sys.executable}.items():
        work = folder / study / name
        work.mkdir(parents=True)
        (work / "study.yaml").write_text(yaml.safe_dump({"datasets": datasets[study]}))
        costs[name] = measure(python, "-m", "voxtraits", "run", "--cores", 2, cwd=work)
        print(f"{study}, {name}: {costs[name]}", flush=True)
    print(f"{study}: {costs['this'].wall / costs['other'].wall:.2f} of the other's time")
