import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from gramarye import RuleClassifier

# A cap on work, so that the checks' many fits to random labels stay quick.
QUICK = {"budget": 0.0005, "max_nodes": 40, "random_state": 0}


def test_check_estimator():
    results = check_estimator(RuleClassifier(**QUICK), on_skip=None)
    unpassed = {result["check_name"] for result in results if result["status"] != "passed"}
    # This one skips itself unless SciPy is set up for other array libraries.
    assert len(results) > 40 and unpassed <= {"check_array_api_input"}
    check_dataframe_column_names_consistency("RuleClassifier", RuleClassifier(**QUICK))


def test_model_selection():
    X, y = load_iris(return_X_y=True, as_frame=True)
    assert cross_val_score(RuleClassifier(**QUICK), X, y, cv=3).mean() > 0.9
    folds = KFold(2, shuffle=True, random_state=0)
    # Labels count for almost nothing at the first value.
    search = GridSearchCV(RuleClassifier(**QUICK), {"b": [0.001, 3]}, cv=folds).fit(X, y == 1)
    assert search.best_params_ == {"b": 3}
    assert "petal" in search.best_estimator_.rules_["formula"][0]


def test_it_gives_the_numbers_of_the_program(program, five_four):
    seen = five_four.dropna().astype({"label": int})
    seen.to_csv("seen.csv", index=False)
    X = five_four.drop(columns=["id", "label"])
    fitted = RuleClassifier(b=2, random_state=9).fit(X.loc[seen.index], seen["label"])
    run = program("infer rr_dnf seen.csv --set b=2 --seed 9 --tolerance .01 --budget .05 --out run")
    wanted = program("predict run examples/medin_schaffer_1978.csv")["predictions"]
    assert fitted.result_["rules"] == run["rules"]
    found = pickle.loads(pickle.dumps(fitted)).predict_proba(X)[:, 1]
    assert found == pytest.approx([row["label_probability"] for row in wanted], abs=1e-12)


def test_probabilities_include_the_noise_and_decide_the_prediction():
    X = pd.DataFrame({"a": np.repeat([0, 1], 200)})
    # Where the rule fails, 3 labels in 10 are positive; where it holds, 8 are.
    y = np.concatenate([np.arange(200) % 10 < 3, np.arange(200) % 10 < 8])
    grammar = (
        "likelihood noisy_labels(false_positive = unknown, false_negative = unknown);S -> x.a == 1;"
    )
    fitted = RuleClassifier(grammar, random_state=0).fit(X, y)
    found = fitted.predict_proba(X)
    assert found[[0, -1], 1] == pytest.approx([61 / 210, 169 / 210])
    assert list(fitted.predict(X)) == list(fitted.classes_[found.argmax(axis=1)])


@pytest.mark.parametrize(
    "labels", [["a", "A"], ["NA", "EU"], ["a", "a "], ["1", "1.0", "2"], [-1, -2], [True, False]]
)
def test_awkward_labels_and_column_names(labels):
    y = np.repeat(labels, 6)
    X = pd.DataFrame({"label": np.repeat(list("pqr")[: len(labels)], 6), "id": 0})
    for table in (X, X.set_axis(["id", "label"], axis="columns")):
        assert list(RuleClassifier(b=4, **QUICK).fit(table, y).predict(table)) == list(y)


def test_a_grammar_whose_rules_give_the_class():
    animals = pd.read_csv("examples/many_classes/animals.csv", index_col="id").dropna()
    X, y = animals.drop(columns="label"), animals["label"]
    fitted = RuleClassifier("examples/many_classes/decision_list.gram", budget=0.01, random_state=0)
    assert fitted.fit(X, y).score(X, y) > 0.9
