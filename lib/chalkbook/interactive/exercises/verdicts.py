"""Feedback for a student, and errors for an author. This module is sent to the browser."""

import traceback
from typing import Any, NotRequired, TypedDict

from chalkbook.interactive.live.runner import FILE


class Feedback(TypedDict):
    verdict: str  # "right", "wrong", or "unclear", which does not count as a try
    message: str
    example: NotRequired[dict[str, Any]]


def feedback(kind: str, message: str) -> Feedback:
    return {"verdict": kind, "message": message}


class Unsound(Exception):
    """An exercise fails the build's check. The fault is `offset` lines into the named `part`."""

    def __init__(self, message: str, part: str = "", offset: int = 0) -> None:
        super().__init__(message)
        self.part, self.offset = part, offset


def last_line(error: BaseException) -> int:
    """How many lines into the author's code an error arose."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == FILE]
    return ((lines[-1] if lines else getattr(error, "lineno", 1)) or 1) - 1
