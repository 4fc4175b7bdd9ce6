import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[3]


def pytest_configure(config):
    # Runs here are short, and say so.
    config.addinivalue_line("filterwarnings", "ignore::gramarye.RunWarning")


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """An empty working folder, but for the examples."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def five_four():
    return pd.read_csv("examples/medin_schaffer_1978.csv")


@pytest.fixture
def program():
    """The JSON that the program prints for some words."""

    def run(words):
        command = [Path(sys.modules["gramarye"].__file__).parent / "bin/gramarye", *words.split()]
        return json.loads(subprocess.check_output([*command, "--json"]))

    return run
