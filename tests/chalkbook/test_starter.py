"""`chalkbook new`. tests/test_install.py runs it from a real installation."""

import pytest

from chalkbook.commands.starter import address
from support.project import contents, run

GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc", "requested_revision": "main"}}


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ({"url": "https://example.org/a.git", **GIT}, "git+https://example.org/a.git@abc"),
        ({"url": "https://me:p@ss@example.org:8/a", **GIT}, "git+https://example.org:8/a@abc"),
        ({"url": "https://token@example.org/a", **GIT}, "git+https://example.org/a@abc"),
        ({"url": "ssh://git@example.org/a", **GIT}, "git+ssh://git@example.org/a@abc"),
        ({"url": "file:///a", "subdirectory": "b", **GIT}, "git+file:///a@abc#subdirectory=b"),
        ({"url": "https://example.org/a.whl?token=x"}, "https://example.org/a.whl"),
        ({}, "file:///path/to/chalkbook"),
    ],
)
def test_the_requirement_is_an_address_with_no_password(origin, expected):
    assert address(origin) == expected


@pytest.mark.parametrize("name", ["README.md", "requirements.txt", ".github"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = run("chalkbook", "new", tmp_path)
    assert result.returncode == 1
    assert name in result.stdout
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.slow
def test_the_starter_builds_and_its_proof_is_checked(project):
    for path in project.root.iterdir():
        path.unlink()
    project.write("notes.txt", "mine")
    assert "GitHub cannot reach" in run("chalkbook", "new", project.root).stdout
    project.build()
    assert 'class="chart"' in project.html("averages")
    text = (project.root / "averages.md").read_text()
    project.write("averages.md", text.replace("d_i^2 + n (", "d_i^2 - n ("))
    line = text[: text.index("d_i^2 + n (")].count("\n") + 1
    assert f"averages.md:{line}: " in project.fail()
