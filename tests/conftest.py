import csv
import io
import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import main

os.environ["QT_QPA_PLATFORM"] = os.environ.get("KNN_TEST_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("KNN_TEST_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test out of the user's own folders."""
    monkeypatch.setenv("KNN_EXPLORER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the folder of outside test data, ../shared")
    return folder


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


class Commands:
    def __init__(self, capsys):
        self.capsys = capsys

    def text(self, *arguments):
        status = main.main(list(map(str, arguments)))
        printed = self.capsys.readouterr()
        assert status == 0, printed.err
        return printed.out

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def predict(self, *arguments):
        rows = list(csv.DictReader(io.StringIO(self.text("predict", *arguments))))
        return {name: [row[name] for row in rows] for name in rows[0]}

    def error(self, *arguments):
        status = main.main(list(map(str, arguments)))
        printed = self.capsys.readouterr()
        assert (status, printed.out, printed.err.count("\n")) == (2, "", 1)
        return printed.err


@pytest.fixture
def cli(capsys):
    return Commands(capsys)
