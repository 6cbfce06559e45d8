"""Other people's work travels with its notices, in the package and in a site."""

import json
import re
import tomllib
import zipfile
from pathlib import Path

import pytest
import vl_convert

from chalkbook import VENDOR

ROOT = Path(__file__).parents[1]
FOLDERS = sorted(folder.name for folder in VENDOR.iterdir())


def licences_in(expression):
    return set(re.findall(r"[\w.-]+", expression)) - {"AND", "OR"}


@pytest.mark.parametrize("folder", FOLDERS)
def test_each_vendored_folder_has_its_notice_and_a_line_in_ours(folder):
    assert "copyright" in (VENDOR / folder / "LICENSE").read_text(encoding="utf-8").lower()
    assert folder.replace("prices", "price") in (ROOT / "LICENSE").read_text(encoding="utf-8")


def test_the_metadata_names_each_licence_of_what_is_vendored():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    locked = json.loads((ROOT / "package-lock.json").read_bytes())["packages"].values()
    stated = [package.get("license", "") for package in locked if not package.get("dev")]
    for file in VENDOR.glob("packages/*.zip"):
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                if name.endswith(".dist-info/METADATA"):
                    stated += re.findall(r"License-Expression: (.*)", archive.read(name).decode())
    assert licences_in(" ".join(stated)) <= licences_in(project["license"])


def test_vegas_notices_are_those_of_the_vega_that_is_bundled():
    pinned = json.loads((ROOT / "package.json").read_bytes())["dependencies"]
    assert pinned["vega"] == vl_convert.get_vega_version()
    assert pinned["vega-embed"] == vl_convert.get_vega_embed_version()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notice", "words"),
    [
        ("_labs/LICENSE", "University of Washington"),
        ("_labs/LICENSE", "Mike Bostock"),
        ("_live/LICENSE", "Mozilla Public License Version 2.0"),
        ("_live/LICENSE-Python", "PYTHON SOFTWARE FOUNDATION LICENSE"),
        ("_exercises/LICENSE-KaTeX", "Khan Academy"),
        ("_static/katex/LICENSE", "Khan Academy"),
    ],
)
def test_the_site_has_the_notices_of_what_it_serves(site, notice, words):
    assert words in (site / notice).read_text(encoding="utf-8")
