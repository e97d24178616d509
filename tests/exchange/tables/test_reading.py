import io
import random
import zipfile

import openpyxl
import pytest

from workbench import tables as tidy
from workbench.errors import FileError
from workbench.exchange.tables.columns import find_column, numbers_in
from workbench.exchange.tables.reading import parse_table, read_table

WORDS = ["null", "NA", "nan", "TRUE", "007", "café", "слово", 'a "b", c; d']
TIMES = [0.5, 1.111, 2, None, 1234.5, 3, 4, 5]


def written(separator=",", mark=".", quote=False, escape='""', missing="", names=None, end="\n"):
    def text(cell):
        plain = not quote and not any(sign in cell for sign in f'{separator}"')
        return cell if plain else '"' + cell.replace('"', escape) + '"'

    rows = [[*(names or []), text("word"), text("time")]]
    for at, (word, time) in enumerate(zip(WORDS, TIMES, strict=True), 1):
        number = missing if time is None else str(time).replace(".", mark)
        rows.append([*([] if names is None else [text(str(at))]), text(word), number])
    return "".join(separator.join(row) + end for row in rows)


SAVED = {
    "clean": written().encode(),
    "Excel CSV UTF-8": written(end="\r\n").encode("utf-8-sig"),
    "Excel in German": written(";", ",", end="\r\n").encode("utf-8-sig"),
    "Excel Unicode text": written("\t", ",", end="\r\n").encode("utf-16"),
    "Excel on an old Mac": written(end="\r").encode(),
    "Excel's hint": b"sep=|\r\n" + written("|").encode(),
    "titles and blank rows": ("Study 1,\n,\nDate:,today\n\n" + written(end="\n,\n")).encode(),
    "write.csv": written(quote=True, missing="NA", names=['""']).encode(),
    "write.csv2": written(";", ",", quote=True, missing="NA", names=['""']).encode(),
    "write.table": written(" ", quote=True, escape='\\"', missing="NA", names=[]).encode(),
    "SPSS": written("\t", missing=" ").replace("0.5", ".50").encode("utf-8-sig"),
    "PsychoPy": written(missing="None", end=",\n").encode("utf-8-sig"),
    "spaces after commas": written(", ").encode(),
    "two files joined": written().replace("007", "word,time\n007").encode(),
}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def as_bytes(book):
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


ROWS = [["word", "time"], *zip([*WORDS[:3], True, *WORDS[4:]], TIMES, strict=True)]
SAVED["XLSX"] = as_bytes(workbook(notes=[["Read me"]], data=[["Study 1"], [], *ROWS]))


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        (tmp_path / "table").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_table(tmp_path / "table", **options)

    return read


def values(table, heading):
    return [number and number.value for number in numbers_in(table, find_column(table, heading))]


@pytest.mark.parametrize("program", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, program):
    table = read(SAVED[program])
    assert list(table["word"]) == WORDS
    assert values(table, "time") == TIMES


@pytest.mark.parametrize("program", SAVED)
def test_a_table_that_was_read_can_be_saved(read, tmp_path, program):
    tidy.save_csv(read(SAVED[program]), tmp_path / "saved.csv")
    table = read_table(tmp_path / "saved.csv")
    assert list(table["word"]) == WORDS
    assert values(table, "time") == TIMES


def test_r_tells_a_missing_word_from_the_word_na(read):
    assert list(read('"word","n"\n"NA",1\nNA,2\n')["word"]) == ["NA", ""]


def test_an_old_encoding_is_asked_for(read):
    data = "word;n\ndog;1\ncafé;2\n".encode("cp1252")
    with pytest.raises(FileError, match=r":3:1: .*Choose its encoding"):
        read(data)
    assert read(data, encoding="cp1252")["word"].iloc[1] == "café"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,n\nx,1.234\n", 1.234),
        ("a;n\nx;1,234\n", 1.234),
        ("a;n\nx;1.234\ny;2,5\n", 1234),
        ("a;n;m\nx;1.234;0.5\n", 1.234),
        ('a,n\nx,"1,234"\ny,"1,234,567"\n', 1234),
        ("a;n\nx;1\u00a0234,5\n", 1234.5),
        ("a;n\nx;1,5E-03\n", 0.0015),
    ],
)
def test_the_decimal_mark_follows_from_the_table(text, expected):
    assert values(parse_table(text), "n")[0] == expected


@pytest.mark.parametrize("text", ["a\tn\nx\t1,234\n", "a;n\nx;1.234\n", "a\tn\nx\t1.234\ny\t987\n"])
def test_a_number_that_could_be_two_is_asked_about(text):
    with pytest.raises(FileError, match=r":2:2: .*could mean 1\.234 or 1234"):
        values(parse_table(text), "n")
    found = {values(parse_table(text, decimal=mark), "n")[0] for mark in ("point", "comma")}
    assert found == {1.234, 1234}


@pytest.mark.parametrize(
    ("text", "first_column"),
    [
        ("dog\ncat\n", ["dog", "cat"]),
        ("Word\ndog\ntext\n", ["dog", "text"]),
        ("the 5000\nof 3000\n", ["the", "of"]),
        (
            "sentence\nthe dog ran\nwell, it did\na cat sat\n",
            ["the dog ran", "well, it did", "a cat sat"],
        ),
        ('word\tn\n"\t1\na\t2\n"\t3\n', ['"', "a", '"']),
        ("word,n\na,1\ntotal,2\nb,3\nTotal,6\n", ["a", "total", "b"]),
        ("word,n\na,1\nb,3\ntotal,2\n", ["a", "b", "total"]),
        ("target\t542\nfoil\t600\n", ["target", "foil"]),
        ("dog,y,target\nwug,n,foil\ncat,y,target\n", ["dog", "wug", "cat"]),
        ("subject,1,2\na,500,600\nb,550,650\n", ["a", "b"]),
        ("text,key\n####,j\n", ["####"]),
    ],
)
def test_no_stimulus_is_mistaken_for_something_else(text, first_column):
    assert list(parse_table(text).iloc[:, 0]) == first_column


def test_a_sheet_can_be_chosen_and_merged_cells_fill_down(read):
    book = workbook(one=[["a", "n"], ["x", 1]], two=[["a", "n"], ["y", 1], [None, 2]])
    book["two"].merge_cells("A2:A3")
    assert read(as_bytes(book)).attrs["sheets"] == ("one", "two")
    assert list(read(as_bytes(book), sheet="TWO")["a"]) == ["y", "y"]
    with pytest.raises(FileError, match=r"no sheet called tow. Did you mean two"):
        read(as_bytes(book), sheet="tow")


def test_what_we_export_reads_back_unchanged(read):
    chance = random.Random(0)
    pieces = [*"=+-@'\",;\t\n \\|", "1", "NA", "007", "é", "SUM(A1)"]
    for _ in range(300):
        texts = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(4)]
        table = read(tidy.csv_bytes(tidy.make_table(["word", "n"], [[t, 0.5] for t in texts])))
        assert list(table["word"]) == texts


def changed_sheet(change, part="xl/worksheets/sheet1.xml"):
    data = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(as_bytes(workbook(data=ROWS)))) as old,
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return data.getvalue()


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: b"a,b\n" * 9_000_000, "over the limit of 32 MB"),
        (lambda: b"a\n" * 600_000, "500,000 rows"),
        (lambda: b"a," * 2000, "1,000 columns"),
        (lambda: b"a,b\n" + b"x" * 200_000, "A cell is over the limit"),
        (lambda: changed_sheet(lambda xml: xml + b" " * 2**28), "Unpacked"),
        (
            lambda: changed_sheet(lambda xml: xml.replace(b'"B9"', b'"XFD1048576"')),
            "over the limit",
        ),
        (lambda: b'a,b\n1,2\n"x,3\n4,5\n', ":3:1: .*quote is not closed"),
        (lambda: b"a,b\n1,2\n1,5,3\n4,5\n", ":3:1: .*3 cells under 2 headings"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1", "Save it as .xlsx"),
        (lambda: SAVED["XLSX"][:900], "not a whole zip"),
        (lambda: b"", "no table"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, make, complaint):
    with pytest.raises(FileError, match=complaint):
        read(make())
