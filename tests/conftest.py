import gc
import os

import pytest

from support.project import Project

pytest_plugins = ["support.browser"]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since a test often waits for a server, a browser or a download."""
    return (os.cpu_count() or 1) + 1


def pytest_configure():
    # Let commands keep bytecode, as an author's do, or each would compile the generator again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    gc.set_threshold(200_000)  # this halves the time to parse the book's pages and its PDF


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left alone with one at the end."""
    slowest = ("test_rebuild.py", "test_pages.py", "test_install.py", "test_random_commands.py")
    items.sort(key=lambda item: item.path.name not in slowest)


@pytest.fixture
def project(tmp_path):
    """An empty Jupyter Book project, in a folder with a space and an accent in its name."""
    return Project(tmp_path / "my café")
