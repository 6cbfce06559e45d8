"""Pictures, film and sound that Sphinx would leave out: in raw HTML, or pasted into a notebook."""

import base64
import html
import mimetypes
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.osutil import relative_uri

from chalkbook.content.markdown import raw_html
from chalkbook.core import files, order
from chalkbook.core.storage import digest, write_whole
from chalkbook.patches.myst_nb import notebook_settings

logger = logging.getLogger(__name__)

TAGS = {"img", "video", "audio", "source", "track", "embed", "object", "iframe"}
ATTRIBUTES = {"src", "srcset", "poster", "data"}
MEDIA = ("image/", "video/", "audio/", "application/pdf")
ELSEWHERE = re.compile(r"(?!attachment:|file:)[A-Za-z][\w+.-]+:|//|#|$")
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
        if isinstance(node, addnodes.only) and not self.app.tags.eval_condition(node["expr"]):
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
            names = (name for name in (address, _path(address)) if self.file(name).is_file())
            image["uri"] = next(names, address)

    def mend_html(self, node: nodes.raw, attachments: Attachments) -> None:
        markup = written = node.astext()
        for tag, name, found in reversed(list(raw_html.attributes(written))):
            is_link = (tag, name) == ("a", "href")
            if not (is_link or (tag in TAGS and name in ATTRIBUTES)):
                continue
            value = html.unescape(found[2].strip("\"'")).strip()
            is_list = name == "srcset" and "data:" not in value
            mended = value
            for address in set(re.findall(r"(?:^|,)\s*([^\s,]+)", value)) if is_list else [value]:
                if ELSEWHERE.match(address):
                    continue
                if published := self.publish(address, attachments, only_media=is_link):
                    mended = re.sub(rf"(?<![^\s,]){re.escape(address)}", published, mended)
                elif not is_link:
                    place = "{}:{}".format(*raw_html.place(node, found.start()))
                    _expected(self.env)[self.env.docname].append((address, place))
            if mended != value:
                markup = f'{markup[: found.start(2)]}"{html.escape(mended)}"{markup[found.end() :]}'
        if markup != written:
            node[:] = [nodes.Text(markup)]

    def publish(self, address: str, attachments: Attachments, only_media: bool) -> str | None:
        """Put the file in the site, and return its address from this page."""
        if not (content := _pasted(address, attachments)):
            file = self.file(_path(address))
            kind = mimetypes.guess_type(file)[0] or ""
            # A web page is not moved, since it would lose the files beside it.
            if kind == "text/html" or (only_media and not kind.startswith(MEDIA)):
                return None
            self.env.note_dependency(str(file))
            if not file.is_file():
                return None
            content = file.read_bytes(), file.suffix.lower()
        page = self.app.builder.get_target_uri(self.env.docname) if self.is_html else ""
        _, mark, fragment = address.partition("#")
        return relative_uri(page, files.publish(self.env, *content)) + mark + fragment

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
            if not Path(app.outdir, path).exists():
                is_page = path.endswith((".html", ".htm"))
                advice = "put a web page in `_static`" if is_page else "there is no such file"
                message = f"{address} is not in the site: {advice}"
                logger.warning("%s", message, location=place, type="image", subtype="not_readable")


def _path(address: str) -> str:
    return unquote(re.split("[?#]", address)[0]).replace("\\", "/")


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
