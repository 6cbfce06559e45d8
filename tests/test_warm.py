"""A command that the tests fork does what one in a new Python does."""

import os
import subprocess
import sys

import pytest

from chalkbook.core.processes import is_alive
from support import warm
from support.project import NOTEBOOK, cell, contents, run
from support.serving import serving_warm, wait_for

pytestmark = pytest.mark.slow

REPORT = """import atexit, os, sys
atexit.register(print, "at exit")
print(__name__, sys.argv, sys.path, os.getcwd(), sorted(os.environ.items()), input())
sys.exit("on the other stream")
"""
CHART = "import altair as alt\nalt.Chart(alt.InlineData([{'x': 1}])).mark_bar().encode(x='x:Q')"


@pytest.mark.parametrize("start", [["-m", "report"], ["-c", REPORT]], ids=["module", "code"])
@pytest.mark.parametrize("env", [{}, {"CHALKBOOK_WORKERS": "1"}, {"PYTHONPATH": "/elsewhere"}])
def test_it_has_the_same_arguments_folder_environment_streams_and_status(tmp_path, start, env):
    def outcome(*python):
        options = {"cwd": tmp_path, "env": os.environ | env, "capture_output": True}
        done = subprocess.run([*python, *start, "a b"], input=b"typed", **options)
        return done.returncode, done.stdout, done.stderr

    (tmp_path / "report.py").write_text(REPORT)
    assert outcome(*warm.python()) == outcome(sys.executable)


def test_it_starts_with_the_libraries_and_without_the_features(tmp_path):
    """If this fails, something may have changed `os.environ` for good, which slows every test."""
    (tmp_path / "loaded.py").write_text("import sys\nprint(*sys.modules)")
    loaded = run("loaded", cwd=tmp_path).stdout.split()
    assert ("sphinx" in loaded) == warm.IS_ON
    assert "chalkbook.patches" not in loaded


def test_the_kernels_of_serve_and_of_sphinx_are_forked_too(project, tmp_path):
    """One variable too many, anywhere on the way, gives a new Python and slows many tests."""
    code = "import sys\nprint('forked', 'forker.py' in str(sys.orig_argv))"
    project.configure(sphinx={"extra_extensions": ["chalkbook"]})
    project.pages(a=NOTEBOOK + "# A\n" + cell(code))
    with serving_warm(project.root, tmp_path / "log") as server:
        assert f"forked {warm.IS_ON}" in server.get("a.html")
    project.pages(a=NOTEBOOK + "# A\n" + cell(code + "  # again"))
    run("jupyter-book", "config", "sphinx", project.root, check=True)
    run("sphinx", project.root, project.site, check=True)
    assert f"forked {warm.IS_ON}" in project.html("a")


def test_one_command_after_another_orders_its_sets_differently(tmp_path):
    (tmp_path / "order.py").write_text("print(hash('a'))")
    assert len({run("order", cwd=tmp_path).stdout for _ in range(warm.FORKERS)}) == warm.FORKERS


def test_killing_the_relay_ends_the_command():
    command = warm.python("-c", "import os, time; print(os.getpid(), flush=True); time.sleep(60)")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as relay:
        pid = int(relay.stdout.readline())
        relay.kill()
    wait_for(lambda: not is_alive(pid), seconds=30)


def test_it_builds_the_same_site(project):
    project.pages(a=NOTEBOOK + "# A\n\n$x^2$\n" + cell("print(hash('a'))") + cell(CHART))
    project.build()
    forked = contents(project.site)
    command = [sys.executable, "-m", "chalkbook", "build", project.root, "--clean"]
    subprocess.run(command, check=True)
    assert contents(project.site) == forked
