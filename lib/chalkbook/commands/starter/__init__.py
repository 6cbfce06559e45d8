"""`chalkbook new`: a copy of course/, with requirements that name where this install came from."""

import contextlib
import json
import os
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

COURSE = Path(__file__).parent / "course"

NOT_ON_PYPI = "# chalkbook is not on PyPI, so never ask for it by name alone.\n"
OUT_OF_REACH = """\
GitHub cannot reach the place that chalkbook was installed from. Before you publish,
replace the last line of requirements.txt with the address of a public repository:
    chalkbook @ git+https://github.com/OWNER/REPOSITORY@COMMIT
or put chalkbook's wheel in the course's folder, commit it, and name it there:
    ./chalkbook-VERSION-py3-none-any.whl
"""


def address(origin: dict[str, Any]) -> str:
    """What pip needs to install the same again, from a direct_url.json, less any password."""
    url = urlsplit(origin.get("url", "file:///path/to/chalkbook"))
    user = "git@" if url.scheme == "ssh" and url.username == "git" else ""
    host = url.netloc.rpartition("@")[2]
    text = f"{url.scheme}://{user}{host}{url.path}"
    if vcs := origin.get("vcs_info"):
        text = f"{vcs['vcs']}+{text}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        text += f"#subdirectory={folder}"
    return text


def create(folder: Path) -> int:
    recorded = distribution("chalkbook").read_text("direct_url.json")
    source = address(json.loads(recorded or "{}"))
    advice = "" if source.removeprefix("git+").startswith("https://") else OUT_OF_REACH
    comments = NOT_ON_PYPI + "".join(f"# {line}\n" for line in advice.splitlines())

    sources = sorted(path for path in COURSE.rglob("*") if path.is_file())
    files = {folder / path.relative_to(COURSE): path.read_bytes() for path in sources}
    files[folder / "requirements.txt"] = f"{comments}chalkbook @ {source}\n".encode()

    parents = {parent for path in files for parent in path.parents if not parent.is_dir()}
    if taken := sorted(filter(os.path.lexists, {*files, *parents})):
        names = "".join(f"\n    {path}" for path in taken)
        print(f"Nothing was written, because these are already there:{names}", file=sys.stderr)
        return 1
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError:
        # None of these was here before, and half a course would be in the way of the next try.
        for path in sorted({*files, *parents}, reverse=True):
            with contextlib.suppress(OSError):
                path.unlink() if path in files else path.rmdir()
        raise
    print(f"Made a course in {folder}. To see it, run `chalkbook serve` in that folder.")
    print(advice, end="")
    return 0
