import subprocess
import sys
from pathlib import Path

import pytest

TRAIN = "x,y,c\n0,0,A\n1,0,A\n0,1,A\n5,5,B\n6,5,B\n5,6,B\n"
ROOT = Path(__file__).parents[1]


@pytest.fixture
def train(write):
    return write(TRAIN, "train.csv")


def test_commands_never_import_qt():
    code = (
        "import main, sys; main.main(['evaluate', 'sample:iris']); print('PySide6' in sys.modules)"
    )
    printed = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True
    ).stdout
    assert "predicted \\ truth" in printed
    assert printed.endswith("False\n")


def test_inspect(cli):
    found = cli.json("inspect", "sample:penguins")
    assert (found["rows"], found["target"], found["classes"]["Gentoo"]) == (344, "species", 124)
    assert found["columns"][6] == {
        "name": "sex",
        "type": "category",
        "role": "feature",
        "missing": 11,
    }
    assert "“sex” has 11 gaps: rows 4, 9" in cli.text("inspect", "sample:penguins")


def test_evaluate_uses_the_defaults(cli):
    found = cli.json("evaluate", "sample:wine")
    assert (found["k"], found["train_rows"], found["test_rows"]) == (5, 2238, 960)
    right = found["confusion"]["red"]["red"] + found["confusion"]["white"]["white"]
    assert found["accuracy"] == right / 960 > 0.95


def test_a_class_that_is_never_predicted_keeps_its_row_and_column(cli, train, write):
    found = cli.json("evaluate", train, "--test", write("C,Y,X\na,0,0\nZ,5,5\n"), "-k", 1)
    assert found["confusion"] == {
        "A": {"A": 1, "B": 0, "Z": 0},
        "B": {"A": 0, "B": 0, "Z": 1},
        "Z": {"A": 0, "B": 0, "Z": 0},
    }
    assert (found["per_class"]["B"]["sensitivity"], found["sensitivity"]) == (None, 0.5)


def test_gaps_are_filled_or_dropped_and_counted(cli, write):
    path = write(TRAIN + "7,,B\n,,B\n3,3,\n")
    filled, dropped = (
        cli.json("evaluate", path, "--test-size", 0, "--missing", m) for m in ("fill", "drop")
    )
    assert (filled["train_rows"], filled["gaps_filled"]) == (7, 1)
    assert dropped["left_out"] == {"with no feature": 1, "with gaps": 1, "with no label": 1}


def test_tune(cli):
    found = cli.json("tune", "sample:iris", "--max-k", 9, "--folds", "loo")
    assert list(found["scores"]) == list("123456789")
    assert found["scores"][str(found["best_k"])] == max(found["scores"].values())
    assert f"Best k: {found['best_k']}" in cli.text(
        "tune", "sample:iris", "--max-k", 9, "--folds", "loo"
    )


def test_regression(cli, train, write):
    assert cli.json("evaluate", "sample:iris", "--target", "Petal Width")["r2"] > 0.9
    found = cli.predict(
        train, write("x\n6\n"), "--target", "y", "--features", "x", "--task", "regress", "-k", 2
    )
    assert float(found["prediction"][0]) == 5.25


def test_predict_keeps_the_new_file_as_typed(cli, train, write):
    found = cli.predict(
        train, write("code,y,x,tie\n007,0.50,0,no\n008,NA,,no\n"), "-k", 9, "--neighbors"
    )
    assert list(found)[:8] == ["code", "y", "x", "tie_input", "prediction", "p_A", "p_B", "tie"]
    assert (found["code"], found["y"], found["prediction"]) == (
        ["007", "008"],
        ["0.50", "NA"],
        ["A", ""],
    )
    assert (found["tie"], found["neighbor_1"], list(found)[-1]) == (
        ["true", ""],
        ["1", ""],
        "distance_6",
    )


def test_files_without_a_header_match_by_position(cli, write):
    train = write("1,0.5,0.1\n1,0.4,0.2\n2,5.5,6.1\n2,5.1,6.2\n", "train.data")
    assert cli.predict(train, write("5.0,6.5\n"), "-k", 1)["prediction"] == ["2"]


def test_no_cell_becomes_a_formula(cli, write):
    train = write("x,c\n0,=cmd()\n5,-1\n9,+\n", "train.csv")
    found = cli.predict(
        train, write("x,@note\n0,+SUM(A1)\n5,-2.5\n9,-\n"), "-k", 1, "--target", "c"
    )
    assert (found["prediction"], found["'@note"]) == (
        ["'=cmd()", "-1", "+"],
        ["'+SUM(A1)", "-2.5", "-"],
    )


def test_output_never_overwrites_an_input(cli, train, write, tmp_path):
    new = write("x,y\n1,1\n")
    (tmp_path / "link.csv").symlink_to(train)
    for output in (train, new, tmp_path / "link.csv"):
        assert "one of the inputs" in cli.error("predict", train, new, "-o", output)
    assert train.read_text() == TRAIN
    cli.text("predict", train, new, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("x,y,prediction")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "sample:nope"], "no sample “nope”"),
        (["evaluate", "sample:iris", "--target", "hue"], "no column “hue”"),
        (["evaluate", "sample:iris", "-k", "0"], "k must be from 1 to 1,000"),
        (["evaluate", "sample:iris", "-k", "many"], "invalid int"),
        (["evaluate", "sample:iris", "-p", "nan"], "p must be"),
        (["evaluate", "sample:iris", "--test-size", "1"], "test size"),
        (["evaluate", "sample:iris", "--positive", "rose"], "no class “rose”"),
        (["evaluate", "sample:iris", "--task", "regress"], "holds no numbers"),
        (["evaluate", "sample:iris", "--target=species", "--features=species"], "both the target"),
        (["evaluate", "sample:iris", "--test", "sample:wine"], "none of the columns"),
        (["inspect", "sample:iris", "--encoding", "morse"], "no encoding"),
        (["tune", "sample:iris", "--folds", "1"], "folds"),
        (["predict", "sample:iris"], "required: NEW"),
    ],
)
def test_errors_are_one_line(cli, arguments, cause):
    assert cause in cli.error(*arguments)


def test_a_second_file_that_lacks_a_feature(cli, train, write):
    assert "lacks the column “y”" in cli.error("predict", train, write("x,z\n1,2\n"))


def test_too_many_classes(cli, write):
    path = write("x,c\n" + "".join(f"{n % 7},c{n}\n" for n in range(1001)))
    assert "1,000 classes" in cli.error("evaluate", path, "--target", "c")


def test_a_category_that_training_lacks_is_noted(cli, write):
    train = write("coat,size,kind\nshort,1,cat\nlong,2,cat\nshort,8,dog\nlong,9,dog\n")
    tests = write("coat,size,kind\nSHORT,1,cat\nwoolly,9,dog\n", "tests.csv")
    (note,) = cli.json("evaluate", train, "--test", tests)["notes"]
    assert "“woolly” in row 2" in note
