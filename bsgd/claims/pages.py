"""The ledger as the book shows it."""

from collections.abc import Iterable

from ..display import say
from .ledger import Claim, ledger


def verify(chapter: str) -> None:
    """Run the checks that belong to a chapter. A failure stops the notebook, and so the build."""
    checks = dict.fromkeys(c.check for c in ledger() if c.chapter == chapter and c.check)
    for check in checks:
        check()
    say(f"*All {len(checks)} checks behind this chapter's [ledger](ledger.ipynb) entries passed.*")


def entries(claims: Iterable[Claim], fold: str | None = None) -> None:
    text = "\n\n".join(map(_entry, claims))
    say(f"<details><summary>{fold}</summary>\n\n{text}\n\n</details>" if fold else text)


def link(claim: Claim) -> str:
    chapter, mark, section = claim.where.partition("#")
    return f"[{claim.item}]({chapter}.ipynb{mark}{section})"


def _entry(claim: Claim) -> str:
    whose = "Agarwal's " if claim.lead and claim.paper == "agarwal" else ""
    return (
        f"**{whose}{link(claim)}: {claim.verdict}.** *Printed:* {claim.printed}\n\n"
        f"> {claim.finding} *Evidence: {', '.join(claim.evidence)}.*"
    )
