"""Stochastic programs and lexicons, from data frames."""

from pathlib import Path

import pandas as pd
import pytest

import gramarye

KINSHIP = Path(__file__).parents[3] / "examples" / "kinship"


def test_the_empty_string_is_an_output_and_none_is_missing():
    grammar = """prior fixed; likelihood exact_value(noise = 0.1, values = 2);
                 S -> if flip(p) then "" else "a" for p in [0.25, 0.75];"""
    result = gramarye.infer(grammar, {"label": ["", "", "a", None]})
    assert result["best_program"]["examples"] == 3
    assert result.outputs.to_dict("list") == {
        "value": ["", "a"],
        "probability": [0.75, 0.25],
        "observed": [2, 1],
    }
    # With noise the two coins give the empty string with chances 0.725 and 0.275.
    assert result.rules["probability"][0] == pytest.approx(0.725)


@pytest.mark.filterwarnings("ignore::gramarye.RunWarning")
def test_a_lexicon_is_learned_from_frames_and_applied_to_another_family():
    heard, family, other = (
        pd.read_csv(KINSHIP / f"{name}.csv") for name in ("heard", "family", "other_family")
    )
    result = gramarye.infer("kinship", heard, relations=family, budget=0.01, engine="search")
    best = result.meanings.groupby("word").first()
    assert best["examples"].to_dict() == heard["word"].value_counts().to_dict()
    applied = gramarye.predict(result, {"speaker": ["b6"], "word": ["mother"]}, relations=other)
    assert list(applied.predictions["predicted"]) == ['["b4"]']
