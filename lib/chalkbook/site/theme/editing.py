"""Where the book's source can be edited."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

# What Jupyter Book fills in for a book that names no repository.
NO_REPOSITORY = "https://github.com/executablebooks/jupyter-book"


def edit_url(options: dict[str, Any], book: Path) -> str:
    """The address to put before a page's path, or nothing where the repository is unknown."""
    url = options.get("repository_url") or NO_REPOSITORY
    if url != NO_REPOSITORY:
        branch = options.get("repository_branch") or "main"
        return _address(url, branch, options.get("path_to_docs") or "")

    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    checkout = Path(os.environ.get("GITHUB_WORKSPACE", book)).resolve()
    if not (server and name and book.is_relative_to(checkout)):
        return ""
    branch = os.environ.get("GITHUB_HEAD_REF") or os.environ.get("GITHUB_REF_NAME") or "main"
    return _address(f"{server}/{name}", branch, book.relative_to(checkout).as_posix())


def _address(repository: str, branch: str, folder: str) -> str:
    action = "-/edit" if "//gitlab." in repository else "edit"
    path = Path(str(branch), folder.strip("/")).as_posix()
    return f"{repository.rstrip('/').removesuffix('.git')}/{action}/{quote(path)}/"
