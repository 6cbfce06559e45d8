"""The package as another instructor gets it: from a wheel or a git URL, outside the checkout."""

import email
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest
import yaml

from support.project import differing

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv"]
THRIFTY = {
    # Installing the checkout fetched these very packages, and the lock file has their hashes.
    "npm_config_prefer_offline": "true",
    # pip would compile all of itself for the build's environment. Python compiles what is used.
    "PIP_COMPILE": "false",
}


def call(*command, cwd):
    """Run a command that cannot see the checkout, expect success, and return what it printed."""
    hidden = ("PYTHONPATH", "VIRTUAL_ENV", "JUPYTER_PATH", "GIT_DIR", "GIT_INDEX_FILE")
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={name: value for name, value in os.environ.items() if name not in hidden} | THRIFTY,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def new_environment(folder, *requirements):
    """The scripts folder of a new environment, with the versions that the book is built with."""
    pinned = ROOT / "requirements.txt"
    lines = pinned.read_text().splitlines() if pinned.exists() else []
    (folder / "pins.txt").write_text("\n".join(line for line in lines if "==" in line))
    call(*UV, "venv", "--python", sys.executable, ".venv", cwd=folder)
    call(*UV, "pip", "install", "--python", ".venv", "-c", "pins.txt", *requirements, cwd=folder)
    return folder / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def borrow_bytecode(source, target):
    """uv compiles nothing. Python takes a .pyc only if its source has the same size and time."""
    for folder in source.rglob("__pycache__"):
        place = target / folder.relative_to(source)
        if place.parent.exists():
            shutil.copytree(folder, place, dirs_exist_ok=True)


def new_course(scripts):
    course = scripts.parents[1] / "my course"
    call(scripts / "chalkbook", "new", course.name, cwd=course.parent)
    call(scripts / "chalkbook", "build", "--to", "slides", "--to", "notebooks", cwd=course)
    return course


def requirement(course):
    return (course / "requirements.txt").read_text().splitlines()[-1]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What a commit of the working tree would hold. The build hook writes in its own tree."""
    copy = tmp_path_factory.mktemp("repository")
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        call("git", *author, *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def dist(repository, tmp_path_factory):
    """The sdist, and the wheel that is made from it."""
    folder = tmp_path_factory.mktemp("dist")
    call(*UV, "build", "--python", sys.executable, "--out-dir", folder, cwd=repository)
    return folder


@pytest.fixture(scope="module")
def wheel(dist):
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return new_environment(tmp_path_factory.mktemp("wheel"), wheel, "nbclient", "ipykernel")


@pytest.fixture(scope="module")
def course(from_wheel):
    return new_course(from_wheel)


def test_the_wheel_carries_all_of_lib_and_the_browser_assets(wheel, repository):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    vendored = {name for name in names if name.startswith("chalkbook/vendor/")}
    assert names - vendored == set(call("git", "ls-files", cwd=repository / "lib").splitlines())
    folders = {name.split("/")[2] for name in vendored}
    assert folders >= {"katex", "packages", "pyodide", "reveal", "vega"}
    assert wheel.stat().st_size < 16e6


def test_the_wheel_declares_each_notice_that_it_holds(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        info = next(name for name in names if name.endswith(".dist-info/METADATA"))
        metadata = email.message_from_bytes(archive.read(info))
    held = {
        f"lib/{name}" for name in names if re.match(r"(chalkbook|slr)/.*/(LICENSE|NOTICE)", name)
    }
    assert set(metadata.get_all("License-File")) == {"LICENSE", *held}
    assert all(info.replace("METADATA", f"licenses/{name}") in names for name in held)
    assert "MPL-2.0" in metadata["License-Expression"]


def test_the_sdist_carries_only_source(dist, repository):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names - {"PKG-INFO"} <= set(call("git", "ls-files", cwd=repository).splitlines())


def test_a_course_from_the_wheel(course, wheel, visit):
    assert requirement(course) == f"chalkbook @ {wheel.as_uri()}"
    page = visit(course / "_build" / "html", "averages.html")
    assert page.locator("img.chart").count() == page.locator(".derivation").count() == 1
    assert page.locator(".katex").first.is_visible()
    page.locator(".exercise input").wait_for()


def test_the_kernel_server_keeps_the_bytecode_that_uv_does_not_make(course, from_wheel):
    assert any(from_wheel.parent.glob("**/site-packages/ipykernel/__pycache__/kernelapp.*"))
    assert not any(course.rglob("*.pyc"))


def test_the_same_course_from_a_git_url(course, from_wheel, repository, tmp_path):
    scripts = new_environment(tmp_path, "-r", repository / "pyproject.toml")
    borrow_bytecode(from_wheel.parent, scripts.parent)  # before chalkbook is there, so none of ours
    url = f"git+{repository.as_uri()}"
    call(sys.executable, "-m", "pip", "--python", ".venv", "install", url, cwd=tmp_path)
    other = new_course(scripts)
    commit = call("git", "rev-parse", "HEAD", cwd=repository).strip()
    assert requirement(other) == f"chalkbook @ {url}@{commit}"
    assert differing(course / "_build" / "html", other / "_build" / "html") == []


def test_every_notebook_runs_with_only_the_wheel_and_jupyter(from_wheel, site, course, tmp_path):
    notebooks = sorted((site / "notebooks").rglob("*.ipynb"))
    chapters = yaml.safe_load((ROOT / "_toc.yml").read_text())["parts"][0]["chapters"]
    assert {Path(chapter["file"]).name for chapter in chapters} <= {one.stem for one in notebooks}
    notebooks.append(course / "_build" / "html" / "notebooks" / "averages.ipynb")
    copies = [shutil.copy(notebook, tmp_path) for notebook in notebooks]
    call(from_wheel / "jupyter-execute", "--inplace", *copies, cwd=tmp_path)
    for copy in copies:
        cells = [cell for cell in nbformat.read(copy, 4).cells if cell.cell_type == "code"]
        assert all("execution" in cell.metadata for cell in cells), copy
