import _thread
import html
import pickle
import re
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gramarye

TABLE = "examples/medin_schaffer_1978.csv"
QUICK = {"steps": 2000, "threads": 1}
FOREVER = {"steps": 10**12, "threads": 1}


def findings(document):
    """All but the timing, and the names of the inputs."""
    kept = {key: value for key, value in document.items() if key not in ("timing", "data")}
    return kept | {"settings": kept.get("settings", {}) | {"grammar": None}}


@pytest.mark.parametrize(
    "words, options",
    [
        (
            "infer --steps 2000 --seed 3 --set b=4 --set alpha=2 --two-category --ignore f2,f4",
            dict(
                steps=2e3, seed=3, set={"b": 4, "alpha": 2}, two_category=True, ignore=["f2", "f4"]
            ),
        ),
        ("infer --steps 2000 --where f1=0", dict(steps=2000, where={"f1": 0}, one_vs_rest=False)),
        ("curve --steps 2000 --max-nodes 30", dict(steps=2000, max_nodes=np.int64(30))),
        ("sample -n 5 --seed 2", dict(count=5, seed=2)),
        ("score x.f1==0", dict(formula="x.f1==0")),
        ("check", {}),
    ],
)
def test_python_and_the_program_agree(program, five_four, words, options):
    command, _, rest = words.partition(" ")
    wanted = program(f"{command} rr_dnf {TABLE} {rest}")
    found = getattr(gramarye, command)(gramarye.presets()["rr_dnf"], five_four, **options)
    assert findings(found.json) == findings(wanted)


def test_a_study_needs_no_files(program, five_four):
    quick = {"budget": 0.005, "concept": "learner"}
    trials = gramarye.simulate("rr_dnf", five_four, learners=2, budget=0.005).responses
    assert 0 < trials["response"].mean() < 1
    trials.to_csv("trials.csv", index=False)
    words = "trials.csv --budget 0.005 --concept learner"
    fitted = gramarye.fit("rr_dnf", trials, **quick)
    assert fitted["fits"] == program(f"fit rr_dnf {words}")["fits"]
    assert "b" in list(fitted.parameters["name"])
    assert len(gramarye.predict(fitted, trials).cells) == len(fitted.cells)
    compared = gramarye.compare(["rr_dnf", "rr_rulex"], trials, baselines="none", **quick)
    assert (
        compared["models"] == program(f"compare rr_dnf rr_rulex {words} --baselines none")["models"]
    )


def test_reproduce(program):
    found = gramarye.reproduce("fig3", budget=0.05)
    assert found["results"] == program("reproduce fig3 --budget 0.05")["results"]
    assert found.figures["y"].notna().any()


def test_every_shape_of_table_gives_one_result(five_four):
    frame = five_four.drop(columns="id")
    X, y = frame.drop(columns="label"), frame["label"]
    tables = [TABLE, Path(TABLE), frame.to_dict("list"), frame.to_records(index=False), (X, y)]
    tables += [
        (X.to_numpy(), y.to_numpy()),
        (X.to_numpy().tolist(), list(y)),
        frame.convert_dtypes(),
    ]
    results = [gramarye.infer("rr_dnf", table, **QUICK) for table in tables]
    results.append(gramarye.infer("rr_dnf", frame.to_numpy(), columns=list(frame), **QUICK))
    for result in results:
        assert list(result.predictions["probability"]) == list(
            results[0].predictions["probability"]
        )


def test_cells_arrive_whole():
    seen = set()

    def note(values):
        seen.update(values.tolist())
        return values == values

    reals = [0.1 + 0.2, 1 / 3, 1e-300, 2e15, -1e22, 5.0]
    texts = ["a,b", 'say "x"', "line\nbreak", "two  spaces", "größe", "</b>"]
    frame = pd.DataFrame({"real": reals, "text": texts, "label": [True, False] * 3})
    functions = [gramarye.Primitive(note, [kind], bool) for kind in (float, str)]
    gramarye.infer("S -> note(x.real) | note(x.text);", frame, functions=functions)
    assert seen == {*reals, *texts}


def test_kinds_gaps_and_the_index():
    frame = pd.DataFrame(
        {
            "dose": pd.Categorical([0.5, 1.5, 0.5, None]),
            "size": np.array([0.1, 0.2, np.nan, 0.4], dtype=np.float32),
            "wet": pd.array([True, False, True, pd.NA], dtype="boolean"),
            "kind": ["a", None, "b", "b"],
            "day": pd.to_datetime(["2020-01-01", None, "2020-01-01", "2020-01-02"]),
            "label": [1, 0, 1, np.nan],
        },
        index=pd.Index(list("pqrs"), name="who"),
    )
    result = gramarye.infer("rr_dnf", frame, **QUICK)
    assert result["data"]["categorical"] == ["dose", "wet", "kind", "day"]
    assert (result["data"]["missing_cells"], result["data"]["labelled"]) == (5, 3)
    assert list(result.predictions["id"]) == list("pqrs")
    assert gramarye.score("rr_dnf", frame, "x.wet == true")["errors"] == 0
    assert gramarye.check("rr_dnf", frame, numeric="dose")["data"]["numeric"] == ["dose", "size"]
    assert gramarye.check("rr_dnf", frame, where={"who": ["p", "q"]})["data"]["rows"] == 2
    assert gramarye.check(
        "rr_dnf", frame.set_index(["dose", "kind"]), context="dose", where="dose!="
    )
    with pytest.warns(gramarye.RunWarning, match="`NA` in column `kind` counts as a missing"):
        gramarye.check("rr_dnf", frame.assign(kind="NA"))


def test_a_result_is_kept_and_applied(program, five_four):
    result = gramarye.infer("rr_dnf", five_four, out="out.json", csv={"rules": "r.csv"}, **QUICK)
    result.save("run.json")
    assert Path("out.json").read_text() == Path("run.json").read_text()
    assert list(pd.read_csv("r.csv")["formula"]) == list(result.rules["formula"])
    wanted = program(f"predict run.json {TABLE}")["predictions"]
    copy = pickle.loads(pickle.dumps(result))
    for run in (result, copy, gramarye.load("run.json"), "run.json"):
        assert gramarye.predict(run, five_four)["predictions"] == wanted
    assert str(copy) == str(result) and result.merged_rules["formula"][0] in str(result)
    pd.testing.assert_frame_equal(copy.rules, result.rules)
    with pytest.raises(AttributeError, match=r'result\["converged"\]'):
        _ = result.converged


def test_saving_keeps_a_files_mode_and_follows_its_link(five_four):
    result = gramarye.infer("rr_dnf", five_four, **QUICK)
    Path("link").symlink_to("private")
    for save in (result.save, lambda path: gramarye.report(result, path)):
        Path("private").write_text("old")
        Path("private").chmod(0o600)
        save(Path("link"))
        assert Path("link").is_symlink() and Path("private").read_text() != "old"
        assert Path("private").stat().st_mode & 0o777 == 0o600
        with pytest.raises(FileNotFoundError, match="absent/run"):
            save("absent/run")
    assert {path.name for path in Path().iterdir()} == {"examples", "link", "private"}


def test_every_warning_is_in_the_result_and_its_copies():
    table = {"a": [0, 1], "label": [1, 0]}
    options = dict(set={"b": "inf"}, engine="mcmc", save_rule={"dax": "dax.gram"}, **QUICK)
    with pytest.warns(gramarye.RunWarning) as caught:
        result = gramarye.infer("S -> x.a == 1 | S and S;", table, **options)
    told = [str(warning.message) for warning in caught]
    assert "there is no rule to save in dax.gram" in told
    assert result["warnings"] == pickle.loads(pickle.dumps(result))["warnings"] == told


def test_a_notebook_shows_the_report(five_four):
    result = gramarye.infer("rr_dnf", five_four.rename(columns={"f1": '"><b>'}), **QUICK)
    page = gramarye.report(result, "page.html")
    shown = re.fullmatch(r'<iframe srcdoc="([^"<]*)" sandbox=[^<]*</iframe>', result._repr_html_())
    assert html.unescape(shown[1]) == page == Path("page.html").read_text()
    assert gramarye.check("rr_dnf")._repr_html_() is None


def test_arviz_gets_the_chains(five_four):
    import arviz

    options = dict(steps=20000, engine="tempering", chains=3, threads=1)
    result = gramarye.infer("rr_dnf", five_four, **options)
    posterior = result.to_arviz().posterior
    second = result.draws[result.draws[".chain"] == 2]
    assert posterior.sizes["chain"] == 3
    assert list(posterior["log_prior"][1].values) == list(second["log_prior"])
    assert arviz.rhat(posterior)["log_prior"] < 1.1
    animals = gramarye.infer("rr_dnf", "examples/many_classes/animals.csv", **options | QUICK)
    assert "nodes[bird]" in animals.to_arviz().posterior
    with pytest.raises(gramarye.InputError, match="no draws"):
        gramarye.sample("rr_dnf").to_arviz()


def test_a_population_has_tables_and_chains_that_arviz_agrees_with():
    import arviz

    trials = pd.read_csv("examples/study/trials.csv").query("learner <= 6")
    people = dict(by=["condition", "learner"], between="condition", hierarchical=True)
    options = dict(online=True, concept="concept", ignore="block", shared="eta")
    result = gramarye.fit("rr_dnf", trials, median_prior={"b": "0.2..5"}, **people, **options)
    assert list(result.contrasts[["name", "first", "second"]].iloc[0]) == ["b", "quiet", "noisy"]
    assert result.population["prior_high"][0] == pytest.approx(5)
    assert "features_colour" in result.cells
    posterior = result.to_arviz().posterior
    assert posterior["b_median[quiet]"].median() == pytest.approx(
        result.population["median"][0], rel=1e-4
    )
    assert arviz.rhat(posterior)["eta"] == pytest.approx(result.population["rhat"][2], abs=1e-4)


def test_stimuli_and_outside_models_take_frames(five_four):
    ranked = gramarye.stimuli(["rr_dnf", "cnf"], five_four, **QUICK)
    assert ranked.stimuli["information"].is_monotonic_decreasing
    assert set(ranked.predictions["model"]) == {"<rr_dnf>", "<cnf>"}
    trials = pd.DataFrame({"a": [0, 1], "label": [0, 1], "response": [0, 1]})
    mine = pd.DataFrame({"probability": [0.2, 0.7]})
    models = gramarye.compare("rr_dnf", trials, outside=mine, set={"eta": 0}).models
    assert models["log_likelihood"].iloc[-1] == pytest.approx(np.log(0.8 * 0.7))


@pytest.mark.parametrize(
    "grammar, data, options, message",
    [
        ("rr_dfn", TABLE, {}, "rr_dnf"),
        ("S -> x.f9 == 1;", TABLE, {}, "grammar:1:"),
        ("rr_dnf", "absent.csv", {}, "absent.csv"),
        ("rr_dnf", TABLE, {"sead": 1}, "did you mean `seed`"),
        ("rr_dnf", TABLE, {"seed": [1, 2]}, "takes one value"),
        ("rr_dnf", TABLE, {"where": {"label": []}}, "no value"),
        ("rr_dnf", TABLE, {"features": []}, "is empty"),
        ("rr_dnf", np.zeros(3), {}, "two-dimensional"),
        ("rr_dnf", (np.zeros((3, 2)), [1, 0]), {}, "3 rows"),
        ("rr_dnf", pd.DataFrame({"label": []}), {}, "no rows"),
        ("rr_dnf", pd.DataFrame([[1, 1]], columns=["a", "a"]), {}, "two columns"),
        ("rr_dnf", {"a": [1, 2], "label": ["A", "B"]}, {}, "--positive"),
    ],
)
def test_bad_input_is_a_value_error(grammar, data, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        gramarye.infer(grammar, data, **options)
    assert caught.type is gramarye.InputError


def test_warnings_point_at_the_caller_and_can_stop_a_run():
    table = {"a": [0, 1], "label": ["yes", "maybe"]}
    with pytest.warns(gramarye.RunWarning) as caught:
        gramarye.infer("rr_dnf", table, **QUICK)
    assert "taken as the concept" in str(caught[0].message) and caught[0].filename == __file__
    with warnings.catch_warnings(action="error"), pytest.raises(gramarye.RunWarning):
        gramarye.infer("rr_dnf", table, **FOREVER)


def test_ctrl_c_stops_a_run_and_keeps_what_it_has():
    # The run never ends by itself, and `progress` can be called only while it leaves the GIL free.
    def progress(done):
        if done > 0 and not sent:
            sent.append(_thread.interrupt_main())

    sent, threads = [], threading.enumerate()
    with pytest.raises(KeyboardInterrupt) as caught:
        gramarye.infer("rr_dnf", TABLE, progress=progress, **FOREVER)
    assert caught.value.result["stop"] == "interrupted"
    for thread in set(threading.enumerate()) - set(threads):
        thread.join()


def test_ctrl_c_stops_sample_and_keeps_its_draws():
    def progress(done):
        if done > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        gramarye.sample("rr_dnf", TABLE, count=10**9, max_nodes=30, progress=progress)
    result = caught.value.result
    assert str(result).splitlines() == list(result.draws["formula"])
    assert result["warnings"] == [f"interrupted after {len(result.draws)} of {10**9} draws"]


def test_the_command_and_the_order_of_imports():
    command = [sys.executable, "-c", "import _gramarye_command as c; c.main()", "--version"]
    assert subprocess.check_output(command, text=True) == f"gramarye {gramarye.__version__}\n"
    subprocess.check_call([sys.executable, "-c", "import gramarye, scipy.spatial"])


@pytest.mark.parametrize("part", ["guide", "reference"])
def test_the_manual_runs(capsys, part):
    page = (Path(__file__).parents[3] / "docs" / part / "python.md").read_text()
    names, shown = {}, 0
    for language, block in re.findall(r"^```(python|text)\n(.*?)^```", page, re.M | re.S):
        if language == "python":
            exec(block, names)
        else:
            assert capsys.readouterr().out.split() == block.split()
            shown += 1
    assert shown > 0
