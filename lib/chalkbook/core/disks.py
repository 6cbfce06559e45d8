"""Say plainly that a disk is full or a folder is closed to us, however the error reached us."""

import errno
import logging
import os
import shutil
import tempfile
from pathlib import Path

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
NOT_ALLOWED = {errno.EACCES, errno.EPERM, errno.EROFS}
NEARLY_FULL = 2**20  # bytes


def fault_behind(error: object) -> OSError | None:
    """The disk's fault that caused an error, if one did. Sphinx wraps it in errors of its own."""
    while isinstance(error, BaseException):
        if isinstance(error, OSError) and error.errno in NO_ROOM | NOT_ALLOWED:
            return error
        # These two keep only the words of the errors behind them.
        if isinstance(error, shutil.Error) and (fault := fault_in(str(error))):
            return fault
        if isinstance(error, OSError) and "No usable temporary directory" in str(error):
            return OSError(errno.ENOSPC, "No room for a temporary file")
        error = error.__cause__
    return None


def fault_in(text: str, place: str | None = None) -> OSError | None:
    """The fault, if this is the text of an error that a full disk caused."""
    numbers = (number for number in NO_ROOM if f"[Errno {number}] {os.strerror(number)}" in text)
    return next((OSError(number, os.strerror(number), place) for number in numbers), None)


def explain(fault: OSError, *folders: Path) -> str:
    """What is wrong and what to do. `folders` are those that the command writes to."""
    # A write to a file that is already open fails without the file's name.
    named = fault.filename2 or fault.filename
    place = Path(named) if named else _fullest(*folders)
    if fault.errno in NOT_ALLOWED:
        return (
            f"The system does not let chalkbook use {place} ({fault.strerror}). "
            "Check its permissions and its folder's, and close any program that has it open, "
            "or work in another folder. Then try again."
        )
    advice = "Free some space there"
    if not any(map(place.is_relative_to, folders)) and place.is_relative_to(_temporary()):
        advice += ", or set TMPDIR to a folder on another disk"
    return f"The disk that holds {place} is full ({fault.strerror}). {advice}. Then try again."


def require_room(*folders: Path) -> None:
    """Call this when another program has failed: few of them say that a full disk was why."""
    if _is_full(place := _fullest(*folders)):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(place))


class StopAtFault(logging.Handler):
    """Sphinx warns of each file that it cannot write, and goes on. This stops it at the first."""

    def emit(self, record: logging.LogRecord) -> None:
        for fault in filter(None, map(fault_behind, record.args or ())):
            raise fault


def _temporary() -> Path:
    try:
        return Path(tempfile.gettempdir()).resolve()
    except FileNotFoundError:  # Python tries to write in each candidate, and the last is this one
        return Path.cwd()


def _fullest(*folders: Path) -> Path:
    """The first folder that is full, or else the first: a quota does not show as a full disk."""
    return next(filter(_is_full, [*folders, _temporary()]), folders[0])


def _is_full(folder: Path) -> bool:
    existing = next(filter(os.path.exists, [folder, *folder.absolute().parents]))
    return shutil.disk_usage(existing).free < NEARLY_FULL
