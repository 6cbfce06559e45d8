"""Make every machine behave alike, where Python would follow the system's own settings."""

import io
import mimetypes
import os
import sys
import tempfile

# Python's own table lacks these, in some of the versions that we support.
WEB_TYPES = {
    ".avif": "image/avif",
    ".ipynb": "application/x-ipynb+json",
    ".js": "text/javascript",
    ".md": "text/markdown",
    ".mjs": "text/javascript",
    ".otf": "font/otf",
    ".ttf": "font/ttf",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}
# A socket's path may have about 104 bytes, and Chromium adds 46 to the folder's.
LONGEST_SOCKET_FOLDER = 56


def use_standard_mime_types() -> None:
    """Overrule the system's table. The Windows registry often calls a script plain text."""
    _, built_in = mimetypes.MimeTypes().types_map
    for suffix, kind in (built_in | WEB_TYPES).items():
        mimetypes.add_type(kind, suffix)


def print_any_character() -> None:
    """Escape what the output's encoding lacks, such as a Greek letter in a log on Windows."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def folder_for_sockets() -> str:
    """The temporary folder, unless its path is too long for a socket to be made in it."""
    folder = tempfile.gettempdir()
    fits = len(os.fsencode(folder)) <= LONGEST_SOCKET_FOLDER
    return folder if fits or os.name == "nt" else "/tmp"


def setup(app: object) -> None:
    use_standard_mime_types()
