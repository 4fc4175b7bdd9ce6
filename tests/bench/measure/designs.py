"""How well simulated studies tell models apart."""

import math
import random
import statistics
from collections import defaultdict
from itertools import cycle, product

from bench import Bench, Result, show

PAIRS = (("rr_dnf", "cnf"), ("rr_dnf", "rr_rulex"))
CONCEPTS = 10
BEST = 4
REPEATS = 200
ODDS = math.log(20)
SETTINGS = ("--set", "b=3", "--set", "eta=0.1")


def trials_to_decide(
    stimuli: list[Result], answers: dict[str, list[str]], truth: int, draws: random.Random
) -> tuple[int, bool]:
    """Asks about the stimuli in turn, until one grammar is 20 times as likely as the other."""
    log_odds = 0.0
    for trials, stimulus in enumerate(cycle(stimuli), 1):
        answer = draws.choice(answers[stimulus["id"]])
        chances = [p["probability"] for p in stimulus["predictions"] if p["label"] == answer]
        log_odds += math.log(chances[truth] / chances[1 - truth])
        if abs(log_odds) >= ODDS:
            return trials, log_odds > 0
    raise ValueError("there are no stimuli")


def race(bench: Bench, pair: tuple[str, str], seed: int) -> dict[str, list[tuple[int, bool]]]:
    """On one random concept, with each grammar as the truth in turn."""
    draws = random.Random(seed)
    labels = draws.sample(["1"] * 4 + ["0"] * 4 + [""] * 24, 32)
    rows = [(i, *each, labels[i]) for i, each in enumerate(product((0, 1), repeat=5))]
    table = bench.table(["id", *"abcde", "label"], rows)
    ranked = bench.job("stimuli", *pair, table, *SETTINGS).result["stimuli"]
    outcomes = defaultdict(list)
    for truth, grammar in enumerate(pair):
        answers = defaultdict(list)
        made = bench.job("simulate", grammar, table, *SETTINGS, "--learners", 10_000).result
        for row in made["responses"]:
            answers[row["id"]].append(row["response"])
        for _ in range(REPEATS):
            outcomes["chosen"].append(trials_to_decide(ranked[:BEST], answers, truth, draws))
            shuffled = draws.sample(ranked, len(ranked))
            outcomes["random"].append(trials_to_decide(shuffled, answers, truth, draws))
    return outcomes


def chosen_stimuli(bench: Bench) -> None:
    show("", "chosen", "right", "random", "right", "ratio", "least ratio")
    for pair in PAIRS:
        races = [race(bench, pair, seed) for seed in bench.seeds(CONCEPTS)]
        cells, means = [], []
        for kind in ("chosen", "random"):
            means.append([statistics.mean(trials for trials, _ in each[kind]) for each in races])
            right = statistics.mean(won for each in races for _, won in each[kind])
            cells += [f"{statistics.median(means[-1]):.0f}", f"{right:.1%}"]
        ratios = [slow / quick for quick, slow in zip(*means, strict=True)]
        show(
            " against ".join(pair), *cells, f"{statistics.median(ratios):.1f}", f"{min(ratios):.1f}"
        )


MODELS = {
    "<rr_dnf>": (),
    "best_rule": ("--model", "best_rule"),
    "exemplar": ("--model", "exemplar", "--set", "exemplar.c_a=3", "--set", "exemplar.c_b=2"),
    "prototype": ("--model", "prototype", "--set", "prototype.c_a=3", "--set", "prototype.c_b=2"),
    "alcove": ("--model", "alcove", "--set", "alcove.lambda_w=0.1", "--set", "alcove.lambda_a=0.1"),
    "one_rule": ("--model", "one_rule", "--set", "one_rule.steps=5"),
}
# The members of one class, in Shepard's types II, IV and VI.
TYPES = {2: (0, 1, 6, 7), 4: (0, 1, 2, 4), 6: (0, 3, 5, 6)}


def rivals(bench: Bench) -> None:
    """Each model's held-out log likelihood less the best, on each one's simulated learners."""
    draws = random.Random(bench.seed)
    rows = [
        (kind, each >> 2, each >> 1 & 1, each & 1, int(each in members))
        for kind, members in TYPES.items()
        for _ in range(6)
        for each in draws.sample(range(8), 8)
    ]
    design, trials = bench.table(["type", *"abc", "label"], rows), bench.scratch / "trials.csv"
    simulate = (bench.bin / "gramarye", "simulate", "rr_dnf", design, "--online", "--learners", 40)
    held_out = ("--concept", "learner,type", "--hold-out-by", "learner", "--baselines", "all")
    show("made by", *MODELS)
    for name, options in MODELS.items():
        bench.run((*simulate, "--concept", "type", "--seed", bench.seed, *options)).output.rename(
            trials
        )
        models = bench.job("compare", "rr_dnf", trials, "--online", *held_out).result["models"]
        show(name, *(f"{model['held_out']['difference']:.1f}" for model in models))
