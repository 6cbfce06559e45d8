"""A project too large to walk at each request is watched. That must miss nothing a walk sees."""

import contextlib
import errno
import mmap
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from chalkbook.core.fingerprints import Fingerprints
from chalkbook.core.storage import Store
from chalkbook.core.tree import FEW, Tree
from support.project import NOTEBOOK, cell, differing
from support.serving import serving_warm

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")


def fill(root, count=FEW + 1):
    for number in range(count):
        write(root / "many" / str(number % 20) / f"{number}.csv", str(number))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def replace(path, text):
    """As many editors save."""
    write(path.with_suffix(".new"), text)
    path.with_suffix(".new").replace(path)


def point(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


class Watched:
    """A tree that is being watched, with a folder outside it."""

    def __init__(self, folder):
        self.root, self.outside = folder / "book", folder / "outside"
        self.files = Fingerprints(Store(folder / "state"), set())
        self.tree = Tree(self.root, self.files)
        self.tree.watch_if_large()
        fill(self.root)
        self.tree.look()

    def check(self):
        """A look must agree with a walk. Returns whether it did without one."""
        before = self.tree.watches
        assert self.tree.look() == self.files.tree(self.root)
        for folder in (f"{self.root}/", f"{self.root}/many/0/"):
            assert self.tree.of(folder) == self.files.of(folder)
        return before is not None and before is self.tree.watches


@pytest.fixture
def book(tmp_path):
    book = Watched(tmp_path)
    book.check()
    if not book.tree.watches:
        pytest.skip("the temporary folder cannot be watched")
    return book


def test_a_save_needs_no_walk_however_the_editor_makes_it(book):
    page = book.root / "many/0/0.csv"
    for save in (write, replace, write, replace):
        save(page, page.read_text() + "more")
        write(book.root / "_build" / "html" / "page.html", "")
        assert book.check()
    page.rename(f"{page}~")
    write(page, "kept a backup")
    assert book.check()


def test_links_are_followed_wherever_they_lead(book):
    root, outside = book.root, book.outside
    write(outside / "one/data/a.csv", "1")
    write(outside / "two/data/a.csv", "2")
    point(outside / "latest", "one")
    for step in (
        lambda: point(root / "folder", outside / "latest/data"),
        lambda: point(root / "file.csv", outside / "latest/data/a.csv"),
        lambda: point(root / "broken.csv", outside / "later.csv"),
        lambda: point(root / "many/loop", root),
        lambda: write(outside / "one/data/a.csv", "3"),
        lambda: replace(outside / "one/data/a.csv", "4"),
        lambda: write(outside / "one/data/b.csv", "5"),
        lambda: point(outside / "latest", "two"),
        lambda: write(outside / "later.csv", "6"),
        lambda: replace(root / "many/0/0.csv", "7"),
        lambda: (outside / "two").rename(outside / "three"),
        lambda: (outside / "hard.csv").hardlink_to(root / "many/1/1.csv"),
        lambda: write(outside / "hard.csv", "8"),
        lambda: write(root / "many/2/pyvenv.cfg", ""),
        lambda: (root / "many/2/pyvenv.cfg").unlink(),
    ):
        step()
        book.check()


@pytest.mark.parametrize("seed", range(2))
def test_random_changes(book, seed):
    rng = random.Random(seed)
    changes = [
        lambda one, _: write(one, str(rng.random())),
        lambda one, _: replace(one, str(rng.random())),
        lambda one, _: one.unlink(),
        lambda one, _: shutil.rmtree(one),
        Path.rename,
        Path.symlink_to,
        Path.hardlink_to,
    ]
    places = [
        top / name for top in (book.root, book.outside) for name in ("a", "b", "a/a", "a/b", "b/a")
    ]
    for _ in range(40):
        for change in rng.choices(changes, [4, 2, 1, 1, 1, 1, 1], k=3):
            with contextlib.suppress(OSError):  # such as a write to what is now a folder
                change(*rng.sample(places, 2))
        book.check()


def test_a_change_is_seen_though_its_event_was_lost(book):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for number in range(room + 1):
        os.utime(book.root / f"many/{number % 2}/{number % 2}.csv")
    write(book.root / "many/2/2.csv", "after the queue was full")
    assert not book.check()
    assert book.check()


@pytest.mark.parametrize("cause", ["max_user_watches", "on a disk of type"])
def test_what_cannot_be_watched_is_walked(tmp_path, monkeypatch, capsys, cause):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    if cause == "max_user_watches":
        monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    else:
        monkeypatch.setattr("chalkbook.core.inotify.LOCAL_DISKS", set())
    book = Watched(tmp_path)
    for text in ("one", "two"):
        write(book.root / "many/0/0.csv", text)
        assert not book.check()
    assert capsys.readouterr().err.count(cause) == 1


@pytest.mark.slow
def test_no_request_gets_an_old_page(project, tmp_path):
    root, outside = project.root, tmp_path / "outside"
    # Python hears of none of these reads, as if a C library made them.
    unseen = """import ctypes
libc, text = ctypes.CDLL(None), ctypes.create_string_buffer(20)
for name in ("data a", "data b", "linked a"):
    size = libc.read(libc.open(name.replace(" ", chr(47)).encode(), 0), text, 20)
    print(text.raw[:size].decode() if size > 0 else "none", end="+")"""
    mapped = "print(open('mapped.bin').read() * 2)"
    project.pages(a=NOTEBOOK + "# A\n" + cell(unseen) + cell(mapped))
    fill(root)
    write(root / "data/a", "one")
    write(root / "mapped.bin", "old")
    write(outside / "a", "far")
    point(root / "linked", outside)
    with serving_warm(root, tmp_path / "log") as server:
        for step, shown in (
            (lambda: None, "one+none+far+"),
            (lambda: write(root / "data/a", "two"), "two+none+far+"),
            (lambda: (root / "data/a").rename(root / "data/b"), "none+two+far+"),
            (lambda: write(outside / "a", "out"), "none+two+out+"),
            (lambda: write(root / "data/a", "new"), "new+two+out+"),
            (lambda: shutil.rmtree(root / "data"), "none+none+out+"),
        ):
            step()
            assert shown in server.get("a.html")
        server.wait_for_site()
        with (root / "mapped.bin").open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
            memory[:] = b"map"
            assert "mapmap" in server.get("a.html")
        server.wait_for_site()

        def cache_size():
            return sum(file.stat().st_size for file in root.glob("_build/*/chalkbook-results/*"))

        before = cache_size()
        replace(root / "a.md", (root / "a.md").read_text().replace("* 2", "* 3"))
        assert "mapmapmap" in server.get("a.html")
        server.wait_for_site()
        assert 0 < cache_size() - before < 20 * FEW  # a whole listing takes 100 bytes for each file
    served = shutil.copytree(project.site, tmp_path / "served")
    project.build("--clean")
    assert differing(served, project.site) == []


@pytest.mark.slow
def test_a_page_that_a_cell_writes_is_found(project, tmp_path):
    def save(name):
        project.write("a.md", NOTEBOOK + "# A\n" + cell(f"%%writefile made/{name}.md\n# Made"))

    project.write("_toc.yml", "format: jb-book\nroot: index\nchapters:\n- file: a\n- glob: made/*")
    project.write("made/first.md", "# First\n")
    save("first")
    with serving_warm(project.root, tmp_path / "log") as server:
        server.wait_for_site()
        save("second")
        server.wait_for_site()
        project.write("index.md", "# Home again\n")
        assert "Made" in server.get("made/second.html")


@pytest.mark.slow
def test_damage_to_a_large_draft_is_not_published(project, tmp_path):
    fill(project.root / "_static")
    with serving_warm(project.root, tmp_path / "log") as server:
        for title in ("Once", "Twice", "Thrice"):
            if title == "Thrice":  # by now the draft is being watched
                project.write("_build/.chalkbook/draft/site/_static/many/0/0.csv", "damaged")
            project.write("index.md", f"# {title}\n")
            server.wait_for_site()
        assert "Thrice" in server.get("index.html")
        assert server.get("_static/many/0/0.csv") == "0"
