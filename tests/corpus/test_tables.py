import math

import openpyxl
import pytest
from voxtraits.corpus import tables
from voxtraits.corpus.tables import read_table
from voxtraits.errors import InputError

CLEAN = "speaker,score\n007,1.5\n7,-2\nNA,\nZoé,3\n"
SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "quoted commas": CLEAN.replace("1.5", '"1,5"').encode(),
    "titles": f"sep=,\nScores by speaker, 2024\n\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("\n", "\n,\n\n").encode(),
    "header": CLEAN.replace("speaker,score", " Speaker , SCORE ").encode(),
    "repeated header": CLEAN.replace("NA,", "speaker,score\nNA,n/a").encode(),
    "spellings": CLEAN.replace("-2", "\N{MINUS SIGN}2.0").replace("3", "+3e0").encode(),
}


def assert_clean(path):
    table = read_table(path, ["speaker"])
    assert table.text("speaker") == ["007", "7", "NA", "Zoé"]
    assert table.numbers("score") == pytest.approx([1.5, -2, math.nan, 3], nan_ok=True)


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_clean_table(tmp_path, name):
    (tmp_path / "t.csv").write_bytes(SAVED[name])
    assert_clean(tmp_path / "t.csv")


def test_marks_that_can_only_be_for_thousands(tmp_path):
    (tmp_path / "t.csv").write_text("speaker;x\na;1.200,5\nb;1 200\nc;1.200.000\nd;1,125\n")
    assert read_table(tmp_path / "t.csv", ["speaker"]).numbers("x") == [1200.5, 1200, 1.2e6, 1.125]


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "about this study"])
    sheet = book.create_sheet()
    for row in [["Title"], [], ["Speaker", "Score"], ["007", 1.5], [7, -2], ["NA"], ["Zoé", "3"]]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert_clean(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('speaker,score\na,"1,234"\n', "row 2.*decimals or thousands"),
        ("speaker;score\na;1,5\nb;17.000\n", "row 3.*decimals or thousands"),
        ("speaker,score\na,1,5\n", "row 2 has more cells"),
        ("speaker,score\na,1\n\nb,high\n", "row 4: score is 'high'"),
        ("speaker,score\na,inf\n", "not a plain number"),
        ("speaker,score,Score\na,1,2\n", "two columns"),
        ("who,score\na,1\n", "no header with a column 'speaker'"),
        ("speaker,scores\na,1\n", "Did you mean 'scores'"),
        ('speaker,score\na,"1\nb,2\n', "quote is not closed"),
        ("speaker,score\n", "no rows"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t.csv", ["speaker"]).numbers("score")


def test_a_table_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate((tables.MAX_MEGABYTES + 1) * 2**20)
    with pytest.raises(InputError, match="over the limit"):
        read_table(tmp_path / "t.csv", ["speaker"])
