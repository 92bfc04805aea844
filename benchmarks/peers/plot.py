"""Runs in the peers' environment. Draws the figures on standard input as ratios, each with its target.

python plot.py FILE
"""

import json
import sys

from matplotlib.figure import Figure

figures = [one for one in reversed(json.load(sys.stdin)) if one["target"]]
canvas = Figure(figsize=(9, 0.8 + 0.25 * len(figures)), layout="constrained")
axes = canvas.subplots()
for row, one in enumerate(figures):
    ratio, target = (1 / one[name] if one["unit"] == "/s" else one[name] for name in ("ratio", "target"))
    axes.barh(row, ratio, 0.65, color="#2a7f62" if one["met"] else "#c8553d")
    axes.vlines(target, row - 0.45, row + 0.45, color="black")
    axes.annotate(f"{ratio:.2f}", (max(ratio, target), row), (5, 0), textcoords="offset points", va="center", size=8)
axes.set_yticks(range(len(figures)), [f"{one['work']}, beside {one['beside']}" for one in figures], size=8)
axes.set_xlabel("Our cost over theirs. Shorter is better, and the line is the target.", size=9)
axes.margins(x=0.1, y=0.01)
axes.spines[["top", "right"]].set_visible(False)
canvas.savefig(sys.argv[1], dpi=110)
