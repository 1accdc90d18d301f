"""Do Figures 2-4 come out the same on another device as on the CPU? Exits non-zero if not."""

import argparse

from bsgd.claims.findings import log_gap
from bsgd.evidence import Estimate
from bsgd.figures.paper import FIGURES

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--device", default="cuda")
parser.add_argument("--only", nargs="+", choices=FIGURES, default=FIGURES)
args = parser.parse_args()

differing = []
for name in args.only:
    there, here = FIGURES[name](seed=1, device=args.device), FIGURES[name](seed=0, device="cpu")
    for panel, runs in here.runs.items():
        for method, ours in runs.items():
            theirs = there.runs[panel][method]
            if ours.diverged.any() or theirs.diverged.any():
                agree = ours.diverged.any() and theirs.diverged.any()
            else:  # the slack is float32's, for curves that have no randomness in them
                change = Estimate.of(log_gap(ours) - log_gap(theirs))
                agree = abs(change.mean) <= change.margin + 1e-4
            if not agree:
                differing.append(f"{name}, {panel}: {method}")
print("\n".join(differing) or "Every curve agrees.")
raise SystemExit(bool(differing))
