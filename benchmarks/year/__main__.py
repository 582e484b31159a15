"""A year of daily rounds over ten columns and a topic task, and then 50 rounds in which nothing changes.

    python -m benchmarks.year [--seed 1] [--rounds 365] [--quiet-rounds 50] [--liveliness 1] [--keep FOLDER]

It prints whatever went wrong, and then the figures.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.year.scoring import figures, score
from benchmarks.year.simulation import Simulation


def main():
    parser = argparse.ArgumentParser()
    for name, default in (("seed", 1), ("rounds", 365), ("quiet-rounds", 50), ("liveliness", 1.0)):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    parser.add_argument("--keep", type=Path, help="an empty folder for the database")
    options = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as temporary:
        (folder := options.pop("keep") or Path(temporary)).mkdir(exist_ok=True)
        simulation = Simulation(folder, **options)
        history = simulation.run(lambda day: print(f"\rRound {day}", end="", file=sys.stderr))
    found = score(history)
    limits = {"new": 1, "first week": 1, "later": 31}
    late = [f"{about}, in {days}" for name, most in limits.items() for days, about in found.delays[name] if days > most]
    for name, texts in (("Lost", found.lost), ("False", found.false), ("Late", late), ("Unreported", found.unreported)):
        print(*(f"{name}: {text}" for text in texts), sep="\n")
    print(*history.tracebacks[:1], json.dumps(figures(history, found), indent=2), sep="\n")


if __name__ == "__main__":
    main()
