"""Run the pages' code: side by side, from warm processes, and again only when it may differ."""

import nbformat
from docutils import nodes
from myst_nb.ext.glue.crossref import read_glue_cache
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from chalkbook.core import order
from chalkbook.core.workspace import executed_notebook
from chalkbook.execution import forms, rendering
from chalkbook.execution.jobs import Job, Step, seconds
from chalkbook.execution.session import session
from chalkbook.execution.sources import tidy_source

logger = logging.getLogger(__name__)

# How the features that show results hear of them. Each handler is given the application first.
EVENTS = (
    "chalkbook-waiting",  # the paths of the pages still to run; raise BuildOutdated to stop them
    "chalkbook-page-ran",  # its result, on the thread that ran it
    "chalkbook-cells-filled",  # the cells of the page being read, which now have their outputs
    "chalkbook-outputs",  # one cell's outputs, the notebook's metadata, and the cell's line
    "chalkbook-glued",  # the outputs that the page offers to other pages
)


def run(env: BuildEnvironment, code: str) -> list[nbformat.NotebookNode]:
    """Run code for the page being read, in a clean kernel, and return its outputs.

    It is cached as a page's cells are. An exception comes back as an output of type "error".
    """
    job = Job(
        page=str(env.doc2path(env.docname)),
        steps=(Step(code, may_raise=True),),
        timeout=seconds(env.config.nb_execution_timeout),
        is_snippet=True,
    )
    return nbformat.from_dict(session(env.app).result_for_page(job)).cells[0].outputs


class MisplacedCell(SphinxDirective):
    """A cell that is still in the text once the page has been cut into cells."""

    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        if "nb_renderer" in self.state.document:
            advice = (
                "write it at the top level of the page, outside any tab, dropdown, "
                "list or exercise. To show its result inside one, use {eval} or {glue} there"
            )
        else:
            advice = "start the page with three lines: `---`, `file_format: mystnb`, `---`"
        logger.warning("this cell would not run: %s", advice, location=self.get_location())
        return []


def _note_source(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = app.env.temp_data["chalkbook_source"] = tidy_source(source[0])


def _forget(app: Sphinx, env: BuildEnvironment, page: str) -> None:
    session(app).pages.pop(page, None)
    for suffix in (".ipynb", ".glue.json"):
        executed_notebook(env, page).with_suffix(suffix).unlink(missing_ok=True)
    read_glue_cache.cache_clear()


def _reread(app: Sphinx, env: BuildEnvironment) -> None:
    """Read again each page whose {eval} expressions were not those that we had expected."""
    for page in sorted(session(app).to_reread):
        app.emit("env-purge-doc", env, page)
        env.clear_doc(page)
        app.builder.read_doc(page)
    session(app).to_reread.clear()


def setup(app: Sphinx) -> None:
    app.setup_extension("myst_nb")
    for event in EVENTS:
        app.add_event(event)
    forms.install()
    rendering.install(app)
    app.add_directive("code-cell", MisplacedCell, override=True)
    app.connect("env-get-outdated", lambda app, *_: session(app).update())
    app.connect("env-updated", _reread, priority=order.REREAD_PAGES)
    app.connect("env-purge-doc", _forget)
    app.connect("source-read", _note_source, priority=order.NOTE_SOURCE)
    app.connect(
        "doctree-read",
        lambda app, _: session(app).note_page_read(),
        priority=order.NOTE_FINISHED_PAGE,
    )
