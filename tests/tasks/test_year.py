"""The simulated year of ``benchmarks/year``, cut to some lively days."""

from dataclasses import replace

from benchmarks.year.scoring import figures, score
from benchmarks.year.simulation import STYLES, Simulation


def test_nothing_is_lost_late_or_false(tmp_path):
    styles = [replace(style, archive=8, page_size=5) for style in STYLES[:4]]
    history = Simulation(tmp_path, seed=3, rounds=12, quiet_rounds=0, styles=styles, liveliness=5).run()
    found = score(history)
    assert (found.lost, found.false, found.unreported, history.tracebacks) == ([], [], [], [])
    assert (found.longest("new"), found.longest("first week")) == (1, 1)
    assert found.lasting_troubles
    assert figures(history, found)["articles stored in two rounds"] >= 0.9
