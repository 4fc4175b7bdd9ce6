"""A table in memory is read as the same table in a file is."""

import pandas as pd
import pytest

import gramarye
from gramarye._tables import kept_as_written

GRAMMAR = "prior fixed; S -> x[f] == v for f in categorical, v in values(f);"
REGIONS = pd.DataFrame({"region": ["NA", "NA", "EU", None], "label": [1, 1, 0, 0]})


def test_cells_are_trimmed(tmp_path):
    frame = pd.DataFrame({"a": ["x", " x", "y\u00a0", "y\r\n"], "label": ["1 ", "1", "0", " "]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    result = gramarye.infer(GRAMMAR, frame)
    assert result["data"]["labelled"] == 3
    assert result["rules"] == gramarye.infer(GRAMMAR, tmp_path / "t.csv")["rules"]
    assert len(result["rules"]) == 2


@pytest.mark.parametrize(
    ("missing", "count"), [("", 1), ([], 1), ("EU", 2), (["?", "NA"], 3), (-99, 1)]
)
def test_missing_gives_the_only_markers(missing, count):
    result = gramarye.check(GRAMMAR, REGIONS, missing=missing)
    assert result["data"]["missing_cells"] == count
    assert result["warnings"] == []


def test_a_result_keeps_its_markers():
    result = gramarye.infer(GRAMMAR, REGIONS, missing=[])
    assert gramarye.predict(result, REGIONS)["data"]["missing_cells"] == 1


def test_lines_are_skipped_only_in_files(tmp_path):
    (tmp_path / "t.csv").write_text("a,label\nA?,Label?\n0,0\n1,1\nEND\n")
    assert gramarye.check(GRAMMAR, tmp_path / "t.csv", skip_lines=[2, -1])["data"]["rows"] == 2
    with pytest.raises(gramarye.InputError, match="this table is in memory"):
        gramarye.check(GRAMMAR, REGIONS, skip_lines=2)


def test_filled_labels_draw_a_warning():
    stimuli = pd.DataFrame({"id": ["p", "q"], "a": [0, 1], "label": [0, 1]})
    trials = pd.DataFrame({"id": ["p", "q"], "label": [0, None]})
    with pytest.warns(gramarye.RunWarning, match="filled in the empty labels"):
        result = gramarye.infer(GRAMMAR, trials, join=stimuli)
    assert "filled in the empty labels" in result["warnings"][0]


@pytest.mark.parametrize(
    "texts",
    [["None", "Low"], ["None", "Yes"], ["None", "1"], ["null", "yes", "no"], ["#NULL!", "a"]],
)
@pytest.mark.filterwarnings("ignore::gramarye.RunWarning")
def test_python_knows_which_texts_the_library_keeps(texts):
    data = gramarye.check(GRAMMAR, {"a": texts})["data"]
    assert kept_as_written(texts) == (data["missing_cells"] == 0)
