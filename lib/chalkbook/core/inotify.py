"""Hear from Linux which files have been touched.

Linux queues each event before the call that caused it returns, and no thread stands between that
queue and us. So one read of the queue tells of every change that was complete before it.
"""

import errno
import os
import stat
from pathlib import Path

import psutil
from inotify_simple import INotify, flags

from chalkbook.core.fingerprints import LITTER

# On any other kind, such as a network's or a virtual machine's, a write may come from elsewhere.
LOCAL_DISKS = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay"}
ITSELF = flags.ATTRIB | flags.DELETE_SELF | flags.MOVE_SELF
FOLDER_EVENTS = ITSELF | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
# Each file has its own watch, since its folder would not hear of a write through a hard link.
FILE_EVENTS = ITSELF | flags.MODIFY | flags.CLOSE_WRITE
MOUNTS = Path("/proc/self/mounts")


class Watches:
    def __init__(self) -> None:
        self.queue = INotify()
        self.paths: dict[int, set[str]] = {}
        # Where each link led. No event tells when a folder on its way is moved or replaced.
        self.links: dict[str, tuple[int, ...] | None] = {}
        self.mounts = MOUNTS.read_bytes()
        self.local_devices: set[int] = set()

    def add(self, path: str, is_root: bool = False) -> None:
        """Call this before reading the file or folder. Raises OSError if it cannot be watched."""
        if is_root or os.path.islink(path):  # noqa: PTH114 (pathlib is slow)
            self.links[path] = _target(path)
        try:
            status = os.stat(path)  # noqa: PTH116
            events = FOLDER_EVENTS if stat.S_ISDIR(status.st_mode) else FILE_EVENTS
            self.paths.setdefault(self.queue.add_watch(path, events), set()).add(path)
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EACCES):
                return  # we cannot read it either, and its folder will tell when we can
            if error.errno == errno.ENOSPC:
                raise OSError("the limit fs.inotify.max_user_watches is too low") from None
            raise
        if status.st_dev not in self.local_devices:
            if (kind := _kind_of_disk(path)) not in LOCAL_DISKS:
                raise OSError(f"{path} is on a disk of type {kind}")
            self.local_devices.add(status.st_dev)

    def touched(self) -> set[str] | None:
        """The files touched since the last call. None if a folder was, or if we cannot tell."""
        paths = set()
        for event in self.queue.read(timeout=0):
            if event.mask & flags.Q_OVERFLOW:
                return None
            if LITTER.fullmatch(event.name):
                continue
            if event.mask & flags.ISDIR:
                return None
            for path in self.paths.get(event.wd, ()):
                paths.add(f"{path}{os.sep}{event.name}" if event.name else path)
        has_moved = any(_target(path) != then for path, then in self.links.items())
        return None if has_moved or MOUNTS.read_bytes() != self.mounts else paths

    def close(self) -> None:
        self.queue.close()


def _target(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_mode


def _kind_of_disk(path: str) -> str | None:
    kinds = {Path(disk.mountpoint): disk.fstype for disk in psutil.disk_partitions(all=True)}
    real = Path(path).resolve()
    return next((kinds[place] for place in (real, *real.parents) if place in kinds), None)
