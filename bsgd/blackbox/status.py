"""Why a run of `minimize` ended."""

from enum import IntEnum

HUGE = 1e100


class Status(IntEnum):
    """The first three count as success."""

    message: str

    def __new__(cls, code: int, message: str = "") -> "Status":
        status = int.__new__(cls, code)
        status._value_, status.message = code, message
        return status

    CONVERGED = 0, "The steps have stopped changing x."
    SETTLED = 1, "The budget is spent, and any further descent is hidden by the noise."
    COMPLETED = 2, "The budget is spent on the given schedules; convergence was not tested."
    UNFINISHED = 3, "The budget ran out before x settled; pass resume=result to go on."
    WORSE = 4, "The run ended worse than it began, or where fun fails, so x is x0."
    DIVERGED = 5, "x or fun passed 1e100 in size; add bounds, or shorten a given step."
    FLAT = 6, "No probe showed a slope; check that fun depends on x at these increments."
    NOT_FINITE = 7, "fun is NaN or infinite at x0; start where it is finite."
    BLOCKED = 8, "NaN or infinity blocks the way; give bounds within which fun is finite."
    INTERRUPTED = 9, "The run was interrupted; pass resume=result to go on."
    RAISED = 10, "An exception ended the run; pass resume=result to go on."
    STOPPED = 99, "The callback raised StopIteration."  # SciPy's code for this

    @property
    def success(self) -> bool:
        return self <= Status.COMPLETED
