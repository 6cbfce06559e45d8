"""A full disk, or a folder that we may not write to. A limit on file size stands in for one."""

import errno
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest
from sphinx.errors import ExtensionError

from chalkbook.commands import problems
from chalkbook.commands.project import describe
from chalkbook.core import disks
from support.project import NOTEBOOK, cell, contents

resource = pytest.importorskip("resource")


def with_room(size, *arguments):
    """Run a command that can write no larger file, and return the one line that it fails with."""
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
    result = subprocess.run(
        # Without -B, Python could leave a .pyc that is cut short beside the installed code.
        [sys.executable, "-B", "-m", "chalkbook", *arguments],
        preexec_fn=limit,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert result.returncode == 1, result.stdout
    *progress, message = result.stdout.splitlines()
    assert all(line.startswith(("ran ", "writing ")) for line in progress), result.stdout
    return message


@pytest.mark.slow
def test_a_build_that_runs_out_of_room_says_so_once_and_the_next_is_right(project):
    project.pages(a="# A\n\n$x$\n")
    message = with_room(100_000, "build", project.root)
    assert f"The disk that holds {project.root / '_build'}" in message and "Free some" in message
    project.build()
    mended = contents(project.site)
    project.build("--clean")
    assert mended == contents(project.site)


@pytest.mark.slow
def test_a_cell_that_runs_out_of_room_is_not_kept_as_an_error_to_show(project):
    project.configure(execute={"allow_errors": True})
    project.pages(a=NOTEBOOK + "# A\n" + cell("open('big', 'wb').write(bytes(10**7))"))
    assert f"The disk that holds {project.root} is full" in with_room(10**6, "build", project.root)


@pytest.mark.slow
def test_no_room_even_for_a_temporary_file(project):
    project.pages(a=NOTEBOOK + "# A\n" + cell("1"))
    assert "is full" in with_room(0, "build", project.root)


def test_new_leaves_nothing_in_the_way_of_the_next_try(tmp_path):
    (tmp_path / "mine").write_text("mine")
    assert "is full" in with_room(2000, "new", tmp_path / "a" / "course")
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_a_problem_set_that_does_not_fit_leaves_no_draft_and_no_wrong_key(tmp_path, monkeypatch):
    monkeypatch.setattr(problems, "_make", lambda root, seed, _: (f"Set {seed}", f"Key {seed}"))
    problems.write_problems(tmp_path, 1, tmp_path, [])
    write = Path.write_bytes

    def write_until_full(path, data):
        write(path, data)
        if b"Key" in data:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(OSError, match="space"):
        problems.write_problems(tmp_path, 2, tmp_path, [])
    assert list(contents(tmp_path)) == ["problems.html"]


def test_the_message_names_the_disk_that_is_full(tmp_path, monkeypatch):
    book, temporary = tmp_path / "book", tmp_path / "temporary"
    temporary.mkdir()
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(
        shutil, "disk_usage", lambda path: usage._replace(free=0 if path == temporary else 10**9)
    )
    message = describe(OSError(errno.ENOSPC, "No space left on device"), book)
    assert f"{temporary} is full" in message and "set TMPDIR" in message


def test_a_folder_that_could_not_be_copied(tmp_path):
    (tmp_path / "fonts").mkdir()
    (tmp_path / "fonts" / "a").write_text("a")

    def copy(source, target):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(shutil.Error) as raised:
        shutil.copytree(tmp_path / "fonts", tmp_path / "site", copy_function=copy)
    assert f"{tmp_path} is full" in describe(raised.value, tmp_path)


@pytest.mark.parametrize("number", [errno.EACCES, errno.EROFS])
def test_a_closed_folder_is_named_however_sphinx_reports_it(number, tmp_path):
    fault = OSError(number, os.strerror(number), "closed/index.html")
    wrapped = ExtensionError("A handler failed")
    wrapped.__cause__ = fault
    assert "use closed/index.html" in describe(wrapped, tmp_path)
    with pytest.raises(OSError, match="closed"):
        disks.StopAtFault().handle(logging.makeLogRecord({"args": ("index.html", fault)}))
