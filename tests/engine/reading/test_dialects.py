"""A file as people save it gives the same table as a clean one."""

import contextlib
import csv
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import Problem
from engine.opening import document_of
from engine.reading import parse, read
from engine.reading.cells import is_date, to_number
from engine.reading.read import read_file, read_pasted
from engine.table import ReadOptions

CLEAN = "size,weight,kind\n1.5,1200,café\n2.25,35,tea\n-3,4500,café\n4,17,tea\n5.5,8,tea\n"
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = [[1.5, 2.25, -3, 4, 5.5], [1200, 35, 4500, 17, 8], ["café", "tea", "café", "tea", "tea"]]


@pytest.fixture(autouse=True, params=["as text", "in chunks"])
def both_routes(request, monkeypatch):
    """Large files take a quicker route, which has to agree with the careful one."""
    if request.param == "in chunks":
        monkeypatch.setattr(read, "SMALL_FILE", 0)
        monkeypatch.setattr(parse, "PORTION", 24)
        monkeypatch.setattr(parse, "PORTION_PER_COLUMN", 0)


def values(column):
    if column.kind == "number":
        return [None if value != value else value for value in column.numbers.tolist()]
    return [
        column.categories.names[code] if code >= 0 else None for code in column.categories.codes
    ]


def contents(table):
    return [values(column) for column in table.columns]


def notes(table):
    return " ".join(note.text for note in table.notes)


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


ROWS = [HEADER.split(","), *zip(*EXPECTED, strict=True)]
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": "  " + CLEAN.replace(",", "   "),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal comma": CLEAN.replace("1.5", '"1,5"')
    .replace("2.25", '"2,25"')
    .replace("5.5", '"5,5"'),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Drinks sold, by kind\n\n" + CLEAN,
    "padded title": "Drinks,,\n,,\n" + CLEAN,
    "export details": "Exported:,2024-03-01\nBy:,the shop\n\n" + CLEAN,
    "group names": "Measures,,Answer\n" + CLEAN,
    "comments": "# one, two; three\n# four\n" + CLEAN + "# the end\n",
    "commented header": "# " + CLEAN,
    "code fence": "```csv\n" + CLEAN + "```\n",
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n4,", "\n\n  \n,,\n4,") + ",,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below": f"{HEADER}\n" + BODY.replace("\n", ",,\n"),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "thousands": CLEAN.replace("1200", '"1,200"').replace("4500", '"4,500"'),
    "thousands points": CLEAN.replace(",", ";")
    .replace(".", ",")
    .replace("200", ".200")
    .replace("500", ".500"),
    "currency and percent": CLEAN.replace("1200", '"$1,200.00"')
    .replace("35", "35 €")
    .replace("1.5", "1.5%"),
    "units": f"{HEADER}\ncm,kg,\n{BODY}",
    "totals": CLEAN + "10.25,5760,Total\n",
    "unnamed totals": CLEAN + "10.25,5760,\n",
    "footer": CLEAN + "Source: the shop\n",
    "header again": CLEAN.replace("\n4,", f"\n{HEADER}\n4,"),
    "label spellings": CLEAN.replace("35,tea", "35, TEA").replace("4500,café", "4500,cafe\u0301"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(**{"__MACOSX/._a.csv": "x" * 999, "a.csv": CLEAN}),
    "xlsx": workbook(About=[["Drinks"]], Data=[["Drinks"], [], *ROWS]),
    "xlsx of text": workbook(Data=[list(map(str, row)) for row in ROWS]),
    "arff": "% a\n@RELATION r\n@attribute 'size' real\n@attribute weight numeric\n"
    "@attribute kind {café,tea}\n@data\n% b\n" + BODY.replace("tea", "'tea'"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_file(form, write):
    table = read_file(write(FORMS[form], "any.dat"))
    assert table.names == ["size", "weight", "kind"]
    found = contents(table)
    found[2] = [label.replace("e\u0301", "é") for label in found[2]]
    assert found == EXPECTED


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("units", "row 1 (“cm, kg”): units"),
        ("totals", "row 6 (“10.25, 5760, Total”): totals"),
        ("footer", "row 6 (“Source: the shop”)"),
        ("title", "1 line above the table"),
        ("label spellings", "“tea” and “TEA” are one label"),
        ("xlsx", "the sheet “Data”"),
    ],
)
def test_nothing_goes_unreported(form, said, write):
    assert said in notes(read_file(write(FORMS[form])))


def test_a_clean_file_has_no_notes(write):
    assert read_file(write(CLEAN)).notes == ()


def test_pasted_cells_and_a_chosen_sheet(write):
    assert contents(read_pasted(FORMS["tabs"])) == EXPECTED
    path = write(workbook(Big=ROWS, Small=[["a", "b"], [1, True]]))
    assert contents(read_file(path, ReadOptions(sheet="small"))) == [[1], ["TRUE"]]


@pytest.mark.parametrize("separator", [",", ";", " "])
def test_no_header(separator, write):
    table = read_file(write(BODY.replace(",", separator)))
    assert (table.names, contents(table)) == (["column_1", "column_2", "column_3"], EXPECTED)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("a,,a", ["a", "column_2", "a_2"]),
        ("0,1,kind", ["0", "1", "kind"]),
        ("size,2020,kind", ["size", "2020", "kind"]),
    ],
)
def test_odd_names(header, names, write):
    assert read_file(write(f"{header}\n{BODY}")).names == names


def test_r_leaves_out_the_name_of_its_row_names(write):
    table = read_file(write('"x" "kind"\n"1" 0.5 "a b"\n"2" 0.7 "c"\n"3" 0.1 "c"\n'))
    assert (table.names[1:], values(table["kind"])) == (["x", "kind"], ["a b", "c", "c"])


@pytest.mark.parametrize("text", ["city\nNew York\nRome\nSan Jose\n", "x\n0,5\n1,25\n3,5\n"])
def test_a_single_column(text, write):
    table = read_file(write(text))
    assert (len(table.columns), table.rows, table.has_header) == (1, 3, True)


@pytest.mark.parametrize("marker", ["NA", "?", "n/a", "", " ", "#DIV/0!", "#N/A", "NaN"])
def test_gaps(marker, write):
    table = read_file(write(CLEAN.replace("35,tea", f"{marker},{marker}")))
    assert ([column[1] for column in contents(table)], table.notes) == ([2.25, None, None], ())


def test_gap_markers_can_be_chosen(write):
    table = read_file(write("x,land\n1,NA\n-999,EU\n3,NA\n"), ReadOptions(gap_markers=("-999",)))
    assert contents(table) == [[1, None, 3], ["NA", "EU", "NA"]]


@pytest.mark.parametrize(
    "labels",
    [("1", "2"), ("1.0", "2.0"), ("01", "02"), ("Mild", "None"), ("+", "-"), ("FALSE", "TRUE")],
)
def test_labels_stay_as_typed(labels, write):
    rows = "".join(f"{row}.5,{labels[row % 2]}\n" for row in range(20))
    assert read_file(write(f"x,c\n{rows}9,\n"))["c"].categories.names == labels


@pytest.mark.parametrize("word", ["oops", "inf", "1e999", "12..5"])
def test_a_stray_word_is_a_gap_with_its_row_named(word, write):
    table = read_file(write(CLEAN.replace("4500", word)))
    assert values(table["weight"]) == [1200, 35, None, 17, 8]
    assert "in row 3" in notes(table)


def test_late_surprises_in_a_long_file(write):
    rows = [f"{row}.5,{row % 7},a" for row in range(700)]
    table = read_file(
        write("\n".join(["x,y,c", *rows, "1,oops,é", "1,2,a,,,,x", '2,"1,000",b']).encode("cp1252"))
    )
    assert [column[-2:] for column in contents(table)] == [[1, 2], [None, 1000], ["é", "b"]]
    assert "“oops” in row 701" in notes(table)
    assert "Left out row 702" in notes(table)


def test_a_recurring_word_among_codes_is_a_category(write):
    assert read_file(write("kids,c\n" + "0,a\n1,b\n2,a\n3+,b\n" * 5))["kids"].kind == "category"


def test_an_ambiguous_comma_is_said_and_can_be_changed(write):
    path = write("x\tc\n1,234\ta\n2,500\tb\n")
    table = read_file(path)
    (note,) = table.notes
    assert (values(table["x"]), "thousands mark" in note.text) == ([1234, 2500], True)
    again = read_file(path, note.options)
    assert (values(again["x"]), again.notes) == ([1.234, 2.5], ())


@pytest.mark.parametrize(
    ("text", "decimal", "number"),
    [
        ("(1,200)", ".", -1200),
        ("−3", ".", -3),
        ("1 234,5", ",", 1234.5),
        ("1'000", ".", 1000),
        ("-$5", ".", -5),
        ("１２", ".", 12),
        ("1,5e3", ",", 1500),
    ],
)
def test_dressed_numbers(text, decimal, number):
    assert to_number(text, decimal) == number


@pytest.mark.parametrize(
    "text", ["2024-01-31", "31.01.2024", "1/31/24 9:05 PM", "31-Jan-2024", "Jan 31, 2024"]
)
def test_dates_are_not_numbers(text):
    assert is_date(text)
    assert np.isnan([to_number(text, "."), to_number(text, ",")]).all()


WORDS = ["red", "dark blue", "<=50K", "R&D", "None", "süß", 'say "hi"', "a,b", "x;y"]


@given(
    seed=st.integers(0, 2**16),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    header=st.booleans(),
    title=st.booleans(),
)
def test_random_tables_in_random_dialects(
    write, seed, separator, decimal, encoding, line_end, quoting, header, title
):
    random = np.random.default_rng(seed)
    rows, numeric = random.integers(8, 30), random.integers(2, 6)
    numbers = (
        random.normal(size=(numeric, rows)) * 10.0 ** random.integers(0, 4, (numeric, 1))
    ).round(2)
    columns = [*numbers.tolist(), random.choice(random.choice(WORDS, 3), rows).tolist()]
    columns[0][3] = None
    columns = [columns[at] for at in random.permutation(len(columns))]
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows(
        [["Survey of 2024"], []] * title + [[f"name {at}" for at in range(len(columns))]] * header
    )
    for row in zip(*columns, strict=True):
        writer.writerow([str(c).replace(".", decimal) if isinstance(c, float) else c for c in row])
    table = read_file(write(text.getvalue().encode(encoding)))
    assert (table.has_header, contents(table)) == (header, columns)


@settings(max_examples=max(300, settings().max_examples))
@given(
    st.binary(max_size=200) | st.text('01.,;\t \n\r"ab-#?é%@', max_size=60).map(str.encode),
    st.sampled_from(
        [b"", b"", b"", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"@relation r\n"]
    ),
)
def test_random_bytes_give_a_table_or_a_refusal(write, data, start):
    with contextlib.suppress(Problem):
        table = document_of(read_file(write(start + data))).table
        assert table.rows > 0
        assert {len(column) for column in table.columns} == {table.rows}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_quoted_cell_may_span_many_portions(write, end, encoding):
    story = "\n".join(f"line {n}, é" for n in range(40))
    rows = [f'{n},{n * 3 % 7},"{story if n % 4 == 1 else "short"}"' for n in range(10)]
    content = "\n".join(["Survey é", "", "a,b,remark", *rows, ""]).replace("\n", end)
    table = read.read_file(write(content.encode(encoding)))
    assert table["a"].numbers.tolist() == list(range(10))
    assert table["remark"].text(5) == story


@pytest.mark.parametrize("unseen", ["\0", "\u200b", "\ufeff"])
def test_an_invisible_character_makes_no_new_class(write, unseen):
    rows = "".join(f"{n},{'cat' + unseen * (n == 4) if n % 2 == 0 else 'dog'}\n" for n in range(12))
    assert read.read_file(write("a,kind\n" + rows))["kind"].categories.names == ("cat", "dog")
