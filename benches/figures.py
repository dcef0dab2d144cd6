"""Measures the figures of the docs that need no peer, through the command line. Standard library only.

    python3 benches/figures.py target/release/caseloom DATA [PART ...]

DATA holds `suite/` (tables with their goal last), `theories/` (promoters and splice, each with its
rules) and `classic/houses.csv`.
"""

import argparse
import csv
import json
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median

import protocol
from score import run, write

KINDS = ["network", "svm", "bayes", "rbf", "boltzmann", "hopfield", "som"]


def caseloom(*words: object) -> str:
    return run(options.binary, *words)


def suite() -> list[tuple[protocol.Table, Path]]:
    return [(protocol.Table.read(path), path) for path in sorted((options.data / "suite").glob("*.csv"))]


def compared(*words: object) -> dict[str, dict]:
    """The first goal's contenders, by name."""
    goal = json.loads(caseloom("compare", *words, "--format", "json"))["goals"][0]
    return {contender["name"]: contender for contender in goal["contenders"]} | {"always": goal.get("always")}


def predicted(table: protocol.Table, taught: list, tested: list, *flags: object) -> list[dict]:
    source = write(scratch / "taught.csv", table.header, taught)
    cases = write(scratch / "tested.csv", ["id", *table.header[:-1]], [[at, *row[:-1]] for at, row in enumerate(tested)])
    lines = caseloom("predict", source, cases, "--goal", table.header[-1], "--format", "json", *flags).splitlines()
    return [json.loads(line)["goals"][table.header[-1]] for line in lines]


def theories() -> None:
    for name, few in (("promoters", 20), ("splice", 50)):
        path, rules = (options.data / "theories" / f"{name}.{ending}" for ending in ("csv", "rules"))
        table = protocol.Table.read(path)
        found = predicted(table, table.rows, table.rows, "--rules", rules, "--model", "rules")
        right = sum(goal["conclusion"] == row[-1] for goal, row in zip(found, table.rows))
        print(f"{name}: the rules alone get {right} of {len(table.rows)}")
        seeds = [compared(path, "--goal", table.header[-1], "--rules", rules, "--seed", seed) for seed in range(5)]
        for contender, flags in (("network alone", []), ("network with rules", ["--rules", rules])):
            errors = []
            for draw in range(20):
                rows = random.Random(draw).sample(table.rows, len(table.rows))
                beliefs = [goal["belief"] for goal in predicted(table, rows[:few], rows[few:], *flags)]
                errors.append(protocol.score(beliefs, [row[-1] for row in rows[few:]])["error"])
            error = 1 - mean(seed[contender]["accuracy"] for seed in seeds)
            print(f"  {contender}: {error:.3f} ({error * len(table.rows):.1f} cases); from {few} cases {mean(errors):.3f}")


def kinds() -> None:
    for kind in KINDS:
        found, start = defaultdict(dict), time.perf_counter()
        for table, path in suite():
            caseloom("train", path, "--goal", table.header[-1], "--model", kind, "--output", scratch / "k.loom", "--threads", 1)
        seconds = time.perf_counter() - start
        for table, _ in suite():
            whole, half, truths = [], [], []
            for taught, tested in table.splits():
                beliefs = [goal["belief"] for goal in predicted(table, taught, tested + protocol.hide_half(tested), "--model", kind)]
                whole, half = whole + beliefs[: len(tested)], half + beliefs[len(tested) :]
                truths += [row[-1] for row in tested]
            found[table.name] = protocol.score(whole, truths) | {"half": protocol.score(half, truths)["error"]}
        means = [f"{key} {mean(table[key] for table in found.values()):.3f}" for key in ("error", "log_loss", "half")]
        some = [f"{name} {found[name]['error']:.3f}" for name in ("soybean", "dermatology") if name in found]
        print(f"{kind:10}", *means, *some, f"training {seconds:.1f} s", sep="  ", flush=True)


def rules() -> None:
    errors, fidelities, counts = [], [], []
    for table, path in suite():
        errors.append(1 - compared(path, "--goal", table.header[-1])["induced rules"]["accuracy"])
        extracted = caseloom("rules", "extract", path, "--goal", table.header[-1])
        counts.append(int(re.search(r"# (\d+) rule", extracted)[1]))
        fidelities.append(float(re.search(r"model in >?([\d.]+)%", extracted)[1]))
    print(f"induced rules: error {mean(errors):.3f}; extracted: fidelity {mean(fidelities):.1f}%, median {median(counts)} rules")


def contributions() -> None:
    gap = lambda goal: abs(goal["base_rate"] + sum(goal["contributions"].values()) - goal["belief"][goal["about"]])
    worst = max(gap(goal) for table, _ in suite() for goal in predicted(table, table.rows, table.rows, "--explain"))
    print(f"contributions: the widest gap between their sum and the belief is {worst:.1e}")


def goals() -> None:
    houses = [compared(options.data / "classic/houses.csv", "--goal", "price", "--seed", seed)["network"] for seed in range(5)]
    print("houses:", *(f"{key} {mean(split[key] for split in houses):.3f}" for key in ("rmse", "coverage")))
    table = json.dumps(str(options.data.resolve() / "suite/horse-colic.csv"))
    (scratch / "colic.toml").write_text(f"tables = [{table}]\ngoals.surgical_lesion.miss_cost.yes = 5\n")
    colic = [compared(scratch / "colic.toml", "--seed", seed) for seed in range(5)]
    costs = (f"{key} {mean(split['network'][key] for split in colic):.3f}" for key in ("cost", "cost_of_likeliest"))
    print("horse-colic:", *costs, f"always yes {colic[0]['always'][0]['cost']:.3f}")


def toolbox() -> None:
    soybean, skin = options.data / "suite/soybean.csv", protocol.Table.read(options.data / "suite/dermatology.csv")
    facts, errors, purities = write(scratch / "skin.csv", skin.header[:-1], [row[:-1] for row in skin.rows]), [], []
    for seed in range(5):
        form = json.loads(caseloom("select", soybean, "--goal", "class", "--budget", 8, "--seed", seed, "--format", "json"))
        errors.append(form["goals"]["class"]["error"])
        groups = defaultdict(Counter)
        for placed, row in zip(csv.DictReader(caseloom("map", facts, "--seed", seed, "--format", "csv").splitlines()), skin.rows):
            groups[placed["group"]][row[-1]] += 1
        purities.append(f"{sum(max(group.values()) for group in groups.values()) / len(skin.rows):.3f} in {len(groups)}")
    print("select, by seed:", *(f"{error:.3f}" for error in errors), "\nmap purity, by seed:", ", ".join(purities))


PARTS = {part.__name__: part for part in (theories, kinds, rules, contributions, goals, toolbox)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("binary")
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        for name in options.parts or PARTS:
            PARTS[name]()
