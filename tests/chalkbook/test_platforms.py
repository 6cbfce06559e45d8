"""Stand-ins for macOS, Windows and cramped machines, where the suite itself does not run."""

import os
import re
import signal
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import psutil
import pytest
import yaml
from pypdf import PdfWriter

from chalkbook.core.processes import is_alive
from chalkbook.export.pdf import printing
from support.outputs import needs_chromium
from support.project import NOTEBOOK, cell, contents, ran, run
from support.serving import serving, wait_for

ROOT = Path(__file__).parents[2]
WORKFLOWS = [
    ROOT / ".github/workflows/book.yml",
    ROOT / "lib/chalkbook/commands/starter/course/.github/workflows/publish.yml",
]
# The first release of each action that runs on Node 24, going by its action.yml.
NODE_24 = {
    "actions/checkout": 5,
    "actions/deploy-pages": 5,
    "actions/setup-node": 5,
    "actions/setup-python": 6,
    "actions/upload-artifact": 6,
    "actions/upload-pages-artifact": 5,
}
AS_ON_MACOS = """
import sys, psutil, subprocess
real, sys.platform = sys.platform, "darwin"
import chalkbook.core.processes
sys.platform = real
import os
del os.fork
"""
BAD_REGISTRY = """
import mimetypes
for suffix in ".js .mjs .wasm .css .svg .json .woff2 .png .jpg".split():
    mimetypes.add_type("text/plain", suffix)
"""
BROWSER_THAT_STAYS = """
import os, pathlib, subprocess, sys, time
here = pathlib.Path(__file__).parent
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
(here / "pids").write_text(f"{os.getpid()} {child.pid}")
pdf = (here / "ready.pdf").read_bytes()
with open(sys.argv[-2].partition("=")[2], "wb", buffering=0) as result:
    result.write(pdf[:100])
    time.sleep(2.2)
    result.write(pdf[100:])
time.sleep(60)
"""


def in_every_python(folder, code):
    """Settings under which each Python process runs this code as it starts."""
    (folder / "start").mkdir()
    (folder / "start" / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(folder / "start")}


@pytest.mark.slow
def test_a_browser_that_prints_and_stays_is_ended(tmp_path):
    writer = PdfWriter()
    writer.add_blank_page(72, 72)
    writer.write(tmp_path / "ready.pdf")
    program = tmp_path / "browser"
    program.write_text(f"#!{sys.executable}{BROWSER_THAT_STAYS}")
    program.chmod(0o755)
    started = time.monotonic()
    assert len(printing._print(str(program), tmp_path, "").pages) == 1
    assert time.monotonic() - started < 30
    pids = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    wait_for(lambda: not any(map(is_alive, pids)), seconds=15)


@pytest.mark.slow
def test_without_fork_the_site_is_the_same_and_prose_reruns_nothing(project, tmp_path):
    code = "import os, pandas\nos.write(1, b'unseen')\nos.write(2, b'unseen')"
    shown = "print(hash('β'), os.getcwd())\npandas.DataFrame({'β': [0.5]})"
    page = NOTEBOOK + "# A\n" + cell(code, ":tags: [remove-cell]\n") + cell(shown)
    project.pages(a=page)
    project.build()
    forked = contents(project.site)
    macos = in_every_python(tmp_path, AS_ON_MACOS)
    assert "unseen" not in project.build("--clean", env=macos)
    assert contents(project.site) == forked
    project.write("index.md", "# Home\n\nMore.\n")
    assert ran(project.build(env=macos)) == []


@pytest.mark.slow
def test_without_fork_closing_the_terminal_ends_what_a_cell_started(project, tmp_path):
    code = "import subprocess\nsubprocess.run('touch started; sleep 60', shell=True)"
    project.pages(a=NOTEBOOK + "# A\n" + cell(code))
    with subprocess.Popen(
        [sys.executable, "-m", "chalkbook", "build", project.root],
        env=os.environ | in_every_python(tmp_path, AS_ON_MACOS),
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as build:
        wait_for((project.root / "started").exists)
        family = psutil.Process(build.pid).children(recursive=True)
        build.send_signal(signal.SIGHUP)
    wait_for(lambda: not any(is_alive(member.pid) for member in family), seconds=15)


@pytest.mark.slow
def test_serve_ignores_the_registry_and_its_watcher_ends_when_it_is_killed(
    project, tmp_path, monkeypatch
):
    kinds = {
        "js": "text/javascript",
        "mjs": "text/javascript",
        "wasm": "application/wasm",
        "css": "text/css",
        "svg": "image/svg+xml",
        "json": "application/json",
        "woff2": "font/woff2",
    }
    for suffix in kinds:
        project.write(f"_static/a.{suffix}", "")
    monkeypatch.setenv("PYTHONPATH", in_every_python(tmp_path, BAD_REGISTRY)["PYTHONPATH"])
    with serving(project.root, tmp_path / "log") as server:
        for suffix, kind in kinds.items():
            with urllib.request.urlopen(f"{server.url}_static/a.{suffix}") as response:
                assert response.headers["Content-Type"] == kind
        process = psutil.Process(server.process.pid)
        (watcher,) = process.children()
        if sys.platform == "linux":
            assert Path(f"/proc/{watcher.pid}/fd/0").readlink() == Path(os.devnull)
        family = process.children(recursive=True)
        process.kill()
        wait_for(lambda: not any(is_alive(member.pid) for member in family))


@pytest.mark.slow
@needs_chromium
def test_a_course_builds_with_windows_habits_and_a_long_temporary_folder(tmp_path):
    course, temporary = tmp_path / "β", tmp_path / ("t" * 200)
    temporary.mkdir()
    machine = {
        "TMPDIR": str(temporary),
        "PYTHONIOENCODING": "cp1252",
        # Any file of ours that is opened in the locale's encoding is then named in a warning.
        "PYTHONWARNDEFAULTENCODING": "1",
    }
    assert run("chalkbook", "new", course, env=machine).returncode == 0
    for page in [*course.glob("*.md"), *course.glob("*.yml")]:
        page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    built = run("chalkbook", "build", course, "--to", "all", env=machine)
    assert built.returncode == 0, built.stdout
    assert r"\u03b2" in built.stdout
    assert not re.search(r"lib/chalkbook/.*EncodingWarning", built.stdout)
    assert (course / "_build/html/book.pdf").exists()


@pytest.mark.parametrize(("system", "folder"), [("Windows_NT", "Scripts"), ("", "bin")])
def test_the_makefile_finds_the_environments_programs(system, folder):
    command = ["make", "--dry-run", "--always-make", "book", "test", f"OS={system}"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert set(re.findall(r"\.venv/(\w+)/", printed)) == {folder}


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.name)
def test_each_action_runs_on_node_24_and_uploads_keep_dot_files(workflow):
    jobs = yaml.safe_load(workflow.read_bytes())["jobs"].values()
    for step in [step for job in jobs for step in job["steps"] if "uses" in step]:
        action, _, version = step["uses"].partition("@v")
        assert int(version) >= NODE_24[action]
        if "upload" in action:
            assert step["with"]["include-hidden-files"] is True


def test_our_workflow_builds_the_book_and_the_starter_on_macos_and_windows():
    job = yaml.safe_load(WORKFLOWS[0].read_bytes())["jobs"]["platforms"]
    assert job["strategy"]["matrix"]["os"] == ["macos-latest", "windows-latest"]
    commands = "\n".join(step.get("run", "") for step in job["steps"] if "if" not in step)
    assert re.search(r'(?s)make book.* new "\$course".* build "\$course"', commands)
