"""Read the statements, and tie each to its check."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.resources import files

from ..evidence import require
from ..figures.setups import AS_PRINTED, AS_RUN, Setup
from .findings import FINDINGS, Finding

PAPERS = ("reddy-vidyasagar", "agarwal")


@dataclass(frozen=True)
class Claim:
    paper: str
    item: str
    printed: str
    verdict: str
    finding: str  # the correction and its smallest counterexample, or why the statement holds
    evidence: tuple[str, ...]
    where: str  # a chapter, perhaps with #section
    check: Callable[[], None] | None = None  # raises CheckFailed; None if argued only
    lead: bool = False  # whether it is one of the few that matter most

    @property
    def chapter(self) -> str:
        return self.where.partition("#")[0]


@cache
def ledger() -> tuple[Claim, ...]:
    stated = [claim for paper in PAPERS for claim in _stated(paper)]
    measured = [_experiment(f, setup) for setup in (AS_PRINTED, AS_RUN) for f in FINDINGS]
    return tuple(sorted(stated + measured, key=lambda claim: PAPERS.index(claim.paper)))


def _stated(paper: str) -> Iterator[Claim]:
    text = files(__package__).joinpath(f"{paper}.toml").read_text(encoding="utf-8")
    for item, entry in tomllib.loads(text).items():
        if "check" in entry:
            module, name = entry["check"].split(".")
            entry["check"] = getattr(import_module(f".{module}", __package__), name)
        entry["finding"] = " ".join(entry["finding"].split())
        entry["evidence"] = tuple(entry.get("evidence", ["argued"]))
        yield Claim(paper, item, **entry)


def _experiment(finding: Finding, setup: Setup) -> Claim:
    outcome, set_up = finding.outcome(setup), setup.name.replace("-", " ")
    return Claim(
        PAPERS[0],
        item=f"Figure {finding.figure}, {set_up}: {finding.sentence}",
        printed=f"{finding.sentence}.",
        verdict="reproduced" if outcome == "reproduced" else "not reproduced",
        finding=f"not reproduced: {outcome}" if outcome.startswith("only") else outcome,
        evidence=("Monte Carlo",),
        where=setup.name,
        check=partial(_rerun, finding, setup),
    )


def _rerun(finding: Finding, setup: Setup) -> None:
    measured, recorded = finding.measured(setup), finding.recorded(setup)
    require(measured == recorded, f"the two panels gave {measured}, not {recorded}")
