"""From a course system's download to its gradebook: nobody vanishes, and nothing else changes."""

import csv
import io
import zipfile

import pytest
from hand_ins import notebook, solved, zipped

from blackjack_lab.cli import main
from blackjack_lab.cli.marking import hand_ins
from blackjack_lab.cli.marking.gradebook import Gradebook

ALL = solved("05")
ONE = notebook("import numpy as np", "def greedy_policy(q): return (q == max(q)) / sum(q == max(q))")
TIES = solved("05", greedy_policy="def greedy_policy(q): return np.eye(len(q))[q.argmax()]")

# Each has a place for the marks of Ann (id 11) and Zoë (12). Bob (13) is absent.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lesson 05 (501),Lesson 05 quiz (502),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,5.00,(read only)
"Lee, Ann",11,007,ann,A,{},4.00,80
"Müller, Zoë",12,008,zoe,A,{},,
"Ray, Bob",13,009,bob,A,,EX,
"""
MOODLE = """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 11","Ann Lee","Submitted for grading",{},10.00,-,"Said ""hello"",
twice"
"Participant 12","Zoë Müller","Submitted for grading - 2 hours late",{},10.00,-,
"Participant 13","Bob Ray","No submission",,10.00,-,
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Lesson 05 [Total Pts: 10 Score] |501"
"Lee","Ann","a_lee","11","{}"
"Müller","Zoë","zoe","12","{}"
"Ray","Bob","bob","13",""
"""
WHEN = "attempt_2026-03-01-09-30-00"
DOWNLOADS = {
    CANVAS: {"leeann_11_9001_05_mc_control.ipynb": ALL, "mullerzoe_LATE_12_9002_05.ipynb": ONE},
    MOODLE: {"Ann Lee_11_assignsubmission_file/05.ipynb": ALL, "Zoë Müller_12_assignsubmission_file_05.ipynb": ONE},
    BLACKBOARD: {
        f"Lesson_05_a_lee_{WHEN}.txt": "Name: Ann Lee (a_lee)\nAssignment: Lesson_05",
        f"Lesson_05_a_lee_{WHEN}_05_mc_control.ipynb": ALL,
        f"Lesson_05_zoe_{WHEN}_hw.ipynb": ONE,
    },
}
SYSTEMS = pytest.mark.parametrize("book", DOWNLOADS, ids=["Canvas", "Moodle", "Blackboard"])


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def marks(here, files, *options):
    (here / "download.zip").write_bytes(zipped(files))
    main(["check", "download.zip", "--marks", "marks.csv", *options])
    with (here / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["student", "id", "points", "out_of", "note"]
    return rows


@SYSTEMS
def test_the_gradebook_gets_the_marks_and_nothing_else(here, book):
    (here / "book.csv").write_bytes(book.format("", "").encode("utf-8-sig"))
    column = ["--column", "lesson 05"] if book is CANVAS else []
    ann, zoe, bob = marks(here, DOWNLOADS[book], "--gradebook", "book.csv", *column)
    assert (here / "book.marked.csv").read_bytes() == book.format("10.00", "3.33").encode("utf-8-sig")
    assert (here / "book.csv").read_bytes() == book.format("", "").encode("utf-8-sig")
    assert "Ann" in ann[0] and ann[2:] == ["3", "3", ""]
    assert "Zoë" in zoe[0] and zoe[2:] == ["1", "3", "" if book is BLACKBOARD else "Late."]
    assert "Bob" in bob[0] and bob[2:] == ["", "3", "Nothing handed in."]


@SYSTEMS
@pytest.mark.parametrize(
    ("separator", "encoding", "ten"),
    [(";", "cp1252", "10,00"), ("\t", "utf-16", "10"), (",", "utf-8-sig", "1.000E+01")],
)
def test_a_gradebook_that_a_spreadsheet_saved(here, book, separator, encoding, ten):
    def saved(*given):
        text = io.StringIO()
        rows = csv.reader(io.StringIO(book.format("<", ">").replace("10.00", "TEN")))
        swaps = {"TEN": ten, "<": given[0], ">": given[1]}
        csv.writer(text, delimiter=separator).writerows([swaps.get(cell, cell) for cell in row] for row in rows)
        return text.getvalue().encode(encoding)

    (here / "book.csv").write_bytes(saved("", "2"))
    gradebook = Gradebook(here / "book.csv", None if book is MOODLE else "501")
    ann, zoe, _ = gradebook.entries
    gradebook.write({ann: 3, zoe: 1}, 4)
    if "," in ten and book is not BLACKBOARD:
        assert gradebook.copy.read_bytes() == saved("A1", "A2").replace(b"A1", b'"7,50"').replace(b"A2", b'"2,50"')
    else:
        assert gradebook.copy.read_bytes() == saved("7.50", "2.50")
    assert "The gradebook had 2." in gradebook.entries[zoe].notes


def test_canvas_with_split_names(here):
    (here / "book.csv").write_text("LastName,FirstName,ID,Quiz (5)\nPoints Possible,,,8\nLee,Ann,11,EX\n")
    (entry,) = Gradebook(here / "book.csv", None).entries.values()
    assert (entry.name, entry.maximum, entry.notes) == ("Ann Lee", "8", ["The gradebook had EX."])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CANVAS, r"name one column with --column.*lesson 05 \(501\); lesson 05 quiz"),
        (MOODLE.replace("10.00", "Pass"), "needs a number for its points possible, or maximum grade, not 'Pass'"),
        (MOODLE.replace("10.00", "1.000"), "needs a number"),
        (MOODLE.replace("Participant 12", "Participant 11"), "11 has two rows"),
        (MOODLE.replace('"Bob Ray"', "Ray, Bob"), "the row of 13 does not line up"),
        (MOODLE.replace("Participant 1", "Participant 7"), "no hand-in is from anybody"),
        ("name,mark\nAnn,3", "no headings of a gradebook"),
        ("PK\x03\x04", "save it as CSV"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_is_refused_first(here, text, words):
    (here / "book.csv").write_text(text.format("", ""), encoding="utf-8")
    with pytest.raises(SystemExit, match=words):
        marks(here, DOWNLOADS[MOODLE], "--gradebook", "book.csv")
    assert not (here / "marks.csv").exists()


def test_nobody_vanishes(here):
    files = {
        "nested_1_101_work.zip": zipped({"a/b.zip": zipped({"05.ipynb": ONE}), "__MACOSX/a/._05.ipynb": "x"}),
        "upper_2_102_05.IPYNB": ONE,
        "text_3_103_05.ipynb.txt": ONE.decode().encode("utf-16"),
        "pdf_4_104_05.pdf": "%PDF",
        "lesson_5_105_05.ipynb": solved("02"),
        "two_6_106_a.ipynb": ALL,
        "two_LATE_6_107_b.ipynb": ONE,
        "broken_7_108_05.ipynb": "{",
        "badzip_8_109_05.zip": "no zip",
        "module_9_110_05.ipynb": notebook("from mine import greedy_policy"),
        "module_9_111_mine.py": "def greedy_policy(q): return (q == max(q)) / sum(q == max(q))",
        "borrower_10_112_05.ipynb": notebook("from mine import greedy_policy"),
        "__MACOSX/._upper_2_102_05.IPYNB": "x",
        "stray.ipynb": ONE,
    }
    assert [(name, id, points, note) for name, id, points, _, note in marks(here, files)] == [
        ("nested", "1", "1", ""),
        ("upper", "2", "1", ""),
        ("text", "3", "1", ""),
        ("pdf", "4", "", "Not marked: pdf_4_104_05.pdf: it is not a notebook."),
        ("lesson", "5", "", "Not marked: lesson_5_105_05.ipynb: it is 02_returns, the wrong lesson."),
        ("two", "6", "3", "Late. 2 notebooks; the best counts: two_6_106_a.ipynb."),
        ("broken", "7", "", "Not marked: broken_7_108_05.ipynb: it is not a readable notebook."),
        ("badzip", "8", "", "Not marked: badzip_8_109_05.zip: File is not a zip file."),
        ("module", "9", "1", "Left aside: module_9_111_mine.py: it is not a notebook."),
        ("borrower", "10", "0", ""),
        ("stray.ipynb", "", "1", ""),
    ]


def test_plain_folders_never_merge_two_students(here):
    files = {"all/ann/05.ipynb": ALL, "all/ann/data/x.csv": "", "all/lab/bob.ipynb": ONE, "all/lab/cat.ipynb": ALL}
    files |= {"all/dan_05_1001_x.ipynb": ONE, "all/eve_05_1002_x.ipynb": ALL}
    rows = [(row[0].rpartition("/")[2], row[2]) for row in marks(here, files)]
    assert rows == [("ann", "3"), ("bob.ipynb", "1"), ("cat.ipynb", "3"), ("dan", "1"), ("eve", "3")]


def test_a_zip_writes_nothing_and_has_limits(here, monkeypatch):
    monkeypatch.setattr(hand_ins, "MAX_FILE", 1_000_000)
    files = {
        "../up_1_101_05.ipynb": ONE,
        f"{here}/root_2_102_05.ipynb": ONE,
        "big_3_103_05.ipynb": b" " * 1_000_001,
        "many_4_104_05.zip": zipped({f"{n}.ipynb": b" " * 400_000 for n in range(3)}),
    }
    rows = marks(here, files)
    assert [row[2] for row in rows] == ["1", "1", "", ""] and all("limit of 1 MB" in row[4] for row in rows[2:])
    assert {path.name for path in here.iterdir()} == {"download.zip", "marks.csv"}
    assert not list(here.parent.glob("*.ipynb"))
    monkeypatch.setattr(hand_ins, "MAX_DOWNLOAD", len(ONE))
    with pytest.raises(SystemExit, match="mark them in parts"):
        marks(here, files)


def test_names_stay_text_and_feedback_names_the_mistake(here):
    files = {"=1+1<b>_1_assignsubmission_file/05.ipynb": TIES, "Bob_2_assignsubmission_file/05.pdf": ""}
    assert marks(here, files, "--feedback", "pages")[0][0] == "'=1+1<b>"
    first, second = (path.read_text(encoding="utf-8") for path in sorted((here / "pages").iterdir()))
    assert "<h1>=1+1&lt;b&gt;</h1>" in first and "known mistake: argmax always breaks ties to action 0" in first
    assert "<code>learn_from_hand</code>: passed, 1 of 1" in first
    assert "not marked" in second and "it is not a notebook" in second


def test_a_download_with_nothing_to_mark_is_no_success(here):
    with pytest.raises(SystemExit, match="found no notebook with the exercises of 05"):
        marks(here, {"ann_1_101_05.pdf": ""}, "--lesson", "05")
    zipfile.ZipFile(here / "download.zip", "w").close()
    with pytest.raises(SystemExit, match="empty zip"):
        main(["check", "download.zip"])
