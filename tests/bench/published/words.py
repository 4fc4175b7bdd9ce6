"""Word learning over a taxonomy, under strong and weak sampling.

An object's path lists `node:count` from its root down, each count being the branch below that node.
So a node's height is the sum of the counts from it on. The data have three roots and no height for
the node above them, so several are tried.
"""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

from bench import Bench, Row, group_by, predictions, r_squared

TOP_HEIGHTS = (50, 45, 80)
BONUSES = (1, 10)
EXPERIMENTS = ("1", "5")
LIKELIHOODS = {"strong": "taxonomy_size(epsilon = 0.05)", "weak": "weak_sampling(noise = 0)"}
# Each name in the design, with its name in the trials.
CONDITIONS = {
    "one example": "one",
    "three subordinate examples": "three_subordinate",
    "three basic-level examples": "three_basic",
    "three superordinate examples": "three_superordinate",
}
LEVELS = {
    "subordinate matches": "prop_sub",
    "basic-level matches": "prop_bas",
    "superordinate matches": "prop_sup",
}

# How often a word is extended, by condition and level.
Cells = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Stimuli:
    # For each object, its nodes from the root down, with their heights.
    paths: dict[str, dict[str, int]]
    # For each domain, the objects of each condition and level.
    design: list[dict[str, list[str]]]


def heights_along(path: str) -> dict[str, int]:
    steps = [step.split(":") for step in path.split()]
    return {node: sum(int(step[1]) for step in steps[i:]) for i, (node, _) in enumerate(steps)}


def read_stimuli(bench: Bench) -> Stimuli:
    paths = bench.read("words/object_paths.csv")
    design = [
        {name: [row["object"] for row in rows] for name, rows in group_by(own, "condition").items()}
        for own in group_by(bench.read("words/design.csv"), "domain").values()
    ]
    return Stimuli({row["object"]: heights_along(row["path"]) for row in paths}, design)


def tree_text(stimuli: Stimuli, top_height: int) -> str:
    """A node is basic if it is the lowest that covers a domain's three basic-level examples."""
    basic = set()
    for domain in stimuli.design:
        first, *rest = (stimuli.paths[name] for name in domain["three basic-level examples"])
        basic.add([node for node in first if all(node in path for path in rest)][-1])
    lines = {"top": "top - 1"}
    for path in stimuli.paths.values():
        for parent, (node, height) in zip(["top", *path], path.items(), strict=False):
            lines[node] = f"{node} {parent} {height / top_height}" + " basic" * (node in basic)
    return "\n".join(lines.values())


def write_grammar(bench: Bench, tree: str, bonus: int, likelihood: str) -> Path:
    (bench.scratch / "kinds.tree").write_text(tree, encoding="utf-8")
    path = bench.scratch / "words.gram"
    path.write_text(
        f'use taxonomy(tree = "kinds.tree", basic_bonus = {bonus});\n'
        f"prior fixed;\nlikelihood {likelihood};\n"
        "Word -> is_a(x.kind, node) for node in taxonomy_nodes() @ taxonomy_weight(node);\n",
        encoding="utf-8",
    )
    return path


def model_cells(bench: Bench, stimuli: Stimuli, grammar: Path) -> Cells:
    def learn(examples: list[str]) -> dict[str, float]:
        rows = [
            (name, list(path)[-1], 1 if name in examples else "")
            for name, path in stimuli.paths.items()
        ]
        return predictions(bench.infer(grammar, bench.table(["id", "kind", "label"], rows)).result)

    cells = {}
    for condition in CONDITIONS:
        runs = [(domain, learn(domain[condition])) for domain in stimuli.design]
        for level in LEVELS:
            cells[condition, level] = fmean(p[name] for domain, p in runs for name in domain[level])
    return cells


def people_cells(trials: list[Row]) -> Cells:
    by_condition = group_by((row for row in trials if row["exp"] in EXPERIMENTS), "condition")
    return {
        (condition, level): fmean(float(row[column]) for row in by_condition[name])
        for (condition, name), (level, column) in product(CONDITIONS.items(), LEVELS.items())
    }


def basic_level(cells: Cells) -> str:
    one, three = (cells[condition, "basic-level matches"] for condition in list(CONDITIONS)[:2])
    return f"basic level after one example {one:.3f}, after three subordinate {three:.3f}"


def run(bench: Bench) -> None:
    stimuli = read_stimuli(bench)
    people = people_cells(bench.read("words/lewis_frank2018_trials.csv"))
    print(f"  {'people':24} {basic_level(people)}")
    for top, bonus, sampling in product(TOP_HEIGHTS, BONUSES, LIKELIHOODS):
        grammar = write_grammar(bench, tree_text(stimuli, top), bonus, LIKELIHOODS[sampling])
        model = model_cells(bench, stimuli, grammar)
        pairs = [(model[cell], people[cell]) for cell in people]
        rmse = fmean((ours - theirs) ** 2 for ours, theirs in pairs) ** 0.5
        print(
            f"  top {top}, bonus {bonus:2}, {sampling:6} {basic_level(model)};"
            f" {len(pairs)} cells: R² {r_squared(pairs):.3f}, RMSE {rmse:.3f}"
        )
