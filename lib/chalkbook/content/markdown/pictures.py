"""Pictures and other files that Sphinx would leave out: in raw HTML, or pasted into a notebook."""

import base64
import mimetypes
import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.osutil import relative_uri

from chalkbook.content.markdown import anchors, raw_html
from chalkbook.core import files, order
from chalkbook.core.conditions import applies
from chalkbook.core.storage import digest, write_whole
from chalkbook.patches.myst_nb import notebook_settings

logger = logging.getLogger(__name__)

MEDIA = ("image/", "video/", "audio/", "application/pdf")
ELSEWHERE = re.compile(r"(?!attachment:|file:)[A-Za-z][\w+.-]+:|//|[#?]|$")
# A notebook holds each attachment as {MIME type: data}.
Attachments = Mapping[str, Mapping[str, str]]


@contextmanager
def attached(document: nodes.document, attachments: Attachments) -> Iterator[None]:
    """Give a cell's attachments to the nodes that it adds. Each cell may have its own image.png."""

    def pictures() -> set[nodes.Element]:
        return (
            {*document.findall(nodes.image), *raw_html.html_in(document)} if attachments else set()
        )

    before = pictures()
    yield
    for node in pictures() - before:
        node["attachments"] = attachments


class NoteLines(SphinxTransform):
    """Sphinx sets the line of each image to 0, and so could not say where a missing one is."""

    default_priority = order.NOTE_PICTURE_LINES

    def apply(self, **kwargs: Any) -> None:
        for image in self.document.findall(nodes.image):
            before, found, _ = image.parent.rawsource.partition(image["uri"])
            rows = before.count("\n") if found and isinstance(image.parent, nodes.paragraph) else 0
            image["line"] = image.line and image.line + rows


class FindPictures(SphinxTransform):
    default_priority = order.FIND_PICTURES

    def apply(self, **kwargs: Any) -> None:
        _expected(self.env)[self.env.docname] = []
        for image in self.document.findall(nodes.image):
            image.line = image.attributes.pop("line", image.line)
            self.mend_image(image, image.attributes.pop("attachments", {}))
        for node in raw_html.html_in(self.document):
            attachments = node.attributes.pop("attachments", {})
            if self.is_shown(node):
                self.mend_html(node, attachments)

    def is_shown(self, node: nodes.Element) -> bool:
        """Sphinx drops an {only} block later, by when its pictures would have been published."""
        if isinstance(node, addnodes.only) and not applies(self.app, node["expr"]):
            return False
        return node.parent is None or self.is_shown(node.parent)

    def mend_image(self, image: nodes.image, attachments: Attachments) -> None:
        """Sphinx takes the address for a file's name, though it may hold %20 or ?raw=true."""
        address = image["uri"]
        if pasted := _pasted(address, attachments):
            data, suffix = pasted
            path = Path(notebook_settings(self.env).output_folder, digest(data) + suffix)
            write_whole(path, data)
            image["uri"] = "/" + Path(os.path.relpath(path, self.env.srcdir)).as_posix()
        elif not ELSEWHERE.match(address):
            names = (
                name for name in (address, raw_html.path(address)) if self.file(name).is_file()
            )
            image["uri"] = next(names, address)

    def mend_html(self, node: nodes.raw, attachments: Attachments) -> None:
        def mended(address: str, tag: str, offset: int) -> str:
            is_link = tag == "a"
            if ELSEWHERE.match(address) or (is_link and anchors.page_at(self.env, address)):
                return address
            if published := self.publish(address, attachments, is_link):
                page = self.app.builder.get_target_uri(self.env.docname) if self.is_html else ""
                _, mark, fragment = address.partition("#")
                return relative_uri(page, published) + mark + fragment
            # A link may lead out of the book, to another part of the same host.
            is_outside = posixpath.normpath(
                posixpath.join(posixpath.dirname(self.env.docname), address)
            ).startswith(("/", ".."))
            if not (is_link and is_outside):
                place = "{}:{}".format(*raw_html.place(node, offset))
                _expected(self.env)[self.env.docname].append((address, place))
            return address

        raw_html.change_addresses(node, mended)

    def publish(self, address: str, attachments: Attachments, is_link: bool) -> str | None:
        """Put the file in the site, and return its path there."""
        if content := _pasted(address, attachments):
            return files.publish(self.env, *content)
        name, whole = self.env.relfn2path(raw_html.path(address), self.env.docname)
        file, kind = Path(whole), mimetypes.guess_type(whole)[0] or ""
        # A web page would lose the files beside it, and a page's source may hold what is private.
        if kind == "text/html" or self.env.path2doc(whole) or file.is_dir():
            return None
        self.env.note_dependency(whole)
        if not file.is_file():
            return None
        if is_link and not kind.startswith(MEDIA):  # a download keeps its name
            return "_downloads/" + quote(self.env.dlfiles.add_file(self.env.docname, name))
        return files.publish(self.env, file.read_bytes(), file.suffix.lower())

    def file(self, name: str) -> Path:
        return Path(self.env.relfn2path(name, self.env.docname)[1])

    @property
    def is_html(self) -> bool:
        return self.app.builder.format == "html"


def report_missing(app: Sphinx, error: Exception | None) -> None:
    """A file that is not beside its page may still reach the site, by `_static` for one."""
    if error or app.builder.name not in ("html", "dirhtml"):
        return
    for page in sorted(app.env.found_docs):
        base = "/" + app.builder.get_target_uri(page)
        for address, place in reversed(_expected(app.env).get(page, [])):
            path = unquote(urlsplit(urljoin(base, address)).path).lstrip("/")
            if not any(Path(app.outdir, name).exists() for name in (path, f"{path}.html")):
                message = f"{address} is not in the site: {_advice(app, path)}"
                logger.warning("%s", message, location=place, type="image", subtype="not_readable")


def _advice(app: Sphinx, path: str) -> str:
    if path.endswith((".html", ".htm")):
        return "put a web page in `_static`"
    if path.endswith(tuple(app.config.source_suffix)):
        return "a page's source is not published. Link to a page that _toc.yml lists"
    return "there is no such file"


def _pasted(address: str, attachments: Attachments) -> tuple[bytes, str] | None:
    """The bytes and the suffix of the attachment at an address."""
    for name, bundle in attachments.items():
        if f"attachment:{name}" in (address, unquote(address)):
            for kind, data in bundle.items():
                is_text = data.lstrip().startswith("<")  # SVG may be kept as it is
                content = data.encode() if is_text else base64.b64decode(data)
                return content, mimetypes.guess_extension(kind) or Path(name).suffix
    return None


def _expected(env: BuildEnvironment) -> dict[str, list[tuple[str, str]]]:
    """For each page, the addresses whose files were not found beside it, and their lines."""
    return vars(env).setdefault("chalkbook_expected_files", {})
