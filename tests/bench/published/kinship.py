"""Mollica and Piantadosi's (2022) four systems of kin terms, from 50 noisy examples a word."""

import json
import random
import statistics

from bench import Bench, group_by, show

EXAMPLES_A_WORD = 50
NOISE = 0.1


def run(bench: Bench) -> None:
    tree = bench.file("kinship/tree.csv")
    people = [row["person"] for row in bench.read("kinship/tree.csv")]
    show("", "words", "exact words", "exact runs", "core-seconds")
    for name, rows in group_by(bench.read("kinship/words.csv"), "language").items():
        truth = sorted((row["speaker"], row["word"], row["referent"]) for row in rows)
        words = sorted({word for _, word, _ in truth})
        pairs = [(speaker, word) for speaker in people for word in words]
        test = bench.scratch / "pairs.csv"
        test.write_text("\n".join(map(",".join, [("speaker", "word"), *pairs])), encoding="utf-8")
        exact, seconds = [], []
        for seed in bench.seeds(3):
            draw = random.Random(seed)
            examples = [
                (*draw.choice(pairs), draw.choice(people))
                if draw.random() < NOISE
                else draw.choice(truth)
                for _ in range(EXAMPLES_A_WORD * len(words))
            ]
            table = bench.table(("speaker", "word", "label"), examples)
            done = bench.infer(
                "kinship", table, "--relations", tree, "--test", test, "--seed", seed
            )
            learned = {
                (*pair, referent)
                for pair, row in zip(pairs, done.result["predictions"], strict=True)
                for referent in json.loads(row["predicted"] or "[]")
            }
            exact.append(len(words) - len({word for _, word, _ in learned ^ set(truth)}))
            seconds.append(done.core_seconds)
        runs = f"{exact.count(len(words))} of {len(exact)}"
        counts = ", ".join(map(str, exact))
        show(name, len(words), counts, runs, f"{statistics.median(seconds):.0f}")
