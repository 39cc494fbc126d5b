import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
from voxtraits.audio.chain import REMEMBERED
from voxtraits.fingerprint import CodeStamp, code_stamp, digest
from voxtraits.plugins import PACKAGE

IMPORTS = [
    "import helper",
    "import tools.inner as inner",
    "from tools import inner",
    "from tools.inner import VALUE",
    "def later():\n    import helper",
]


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/__init__.py").touch()
    (tmp_path / "helper.py").write_text("from tools.inner import VALUE\n")
    (tmp_path / "tools/inner.py").write_text("from .deep import VALUE\n")
    (tmp_path / "tools/deep.py").write_text("VALUE = 1\n")
    return tmp_path / "my.plugin.py"


@pytest.mark.parametrize("line", IMPORTS)
def test_every_way_to_import_is_followed(plugin, line):
    plugin.write_text(line)
    before, deep = code_stamp(plugin).key, plugin.parent / "tools/deep.py"
    deep.write_text("# A comment.\nVALUE  =  1\n")
    assert code_stamp(plugin).key == before
    deep.write_text("VALUE = 2\n")
    assert code_stamp(plugin).key != before


def test_libraries_count_by_their_version(plugin):
    plugin.write_text("import os\nfrom sklearn.svm import SVR\nimport parselmouth, absent\n")
    expected = {name: version(name) for name in ("praat-parselmouth", "scikit-learn")}
    assert code_stamp(plugin).libraries == expected
    assert code_stamp("sklearn.svm") == CodeStamp({}, {"scikit-learn": version("scikit-learn")})


def test_where_a_file_is_does_not_count(tmp_path):
    assert (
        digest({"table": tmp_path}) == digest({"table": tmp_path / "b"}) != digest({"table": None})
    )


@pytest.mark.parametrize(
    ("edited", "changed"),
    [
        ("names.py", {"training"}),
        ("config/audio.py", {"audio cache", "training"}),
        ("audio/samples.py", {"audio cache", "feature cache"}),
        ("features/smile.py", {"feature cache"}),
        ("models/kernel.py", {"training"}),
        ("config/learning.py", {"training"}),
        ("report/style.py", set()),
    ],
)
def test_an_edit_changes_the_stamps_of_what_depends_on_it(tmp_path, edited, changed):
    shutil.copytree(PACKAGE, tmp_path / "voxtraits", ignore=shutil.ignore_patterns("__pycache__"))
    sources = {
        "audio cache": REMEMBERED,
        "feature cache": ["voxtraits.features.extract", "voxtraits.features.smile"],
        "training": ["voxtraits.workflow.stages.training", "voxtraits.models.svm"],
    }
    with (tmp_path / "voxtraits" / edited).open("a") as file:
        file.write("EDITED = True\n")
    code = "from voxtraits.fingerprint import code_stamp\n"
    code += f"for modules in {list(sources.values())}: print(code_stamp(*modules).key)"
    keys = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    pairs = zip(sources.items(), keys, strict=True)
    assert {name for (name, modules), key in pairs if code_stamp(*modules).key != key} == changed
