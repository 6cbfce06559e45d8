"""Run the pages' code: side by side, from warm processes, and again only when it may differ."""

from collections.abc import Callable

import nbformat
from docutils import nodes
from myst_nb.ext.glue.crossref import read_glue_cache
from sphinx.application import Sphinx
from sphinx.builders import Builder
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


def start(env: BuildEnvironment, code: str) -> Callable[[], list[nbformat.NotebookNode]]:
    """Start code for the page being read, in a clean kernel. Call the result to get its outputs.

    It is cached as a page's cells are. An exception comes back as an output of type "error".
    """
    job = Job(
        page=str(env.doc2path(env.docname)),
        steps=(Step(code, may_raise=True),),
        timeout=seconds(env.config.nb_execution_timeout),
        is_snippet=True,
    )
    result = session(env.app).start_for_page(job)
    return lambda: nbformat.from_dict(result()).cells[0].outputs


def finish_later(
    env: BuildEnvironment, doctree: nodes.document, step: Callable[[], object]
) -> None:
    """Put off a step until every page has been read, so that its code runs meanwhile.

    The step may warn, and may change the page, but not in any way that other pages can see.
    """
    session(env.app).unfinished.setdefault(env.docname, (doctree, []))[1].append(step)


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
    session(app).unfinished.pop(page, None)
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


def _finish_pages(app: Sphinx, env: BuildEnvironment) -> None:
    unfinished = session(app).unfinished
    session(app).runner.update([job for page in unfinished for job in session(app).pages[page][1]])
    for page, (doctree, steps) in unfinished.items():
        for step in steps:
            step()
        # Only the file is replaced. Our own builder took its notes as the page was read.
        Builder.write_doctree(app.builder, page, doctree)
    unfinished.clear()


def _stop_checks(app: Sphinx, error: Exception | None) -> None:
    if error:
        session(app).runner.cancel()


def setup(app: Sphinx) -> None:
    app.setup_extension("myst_nb")
    for event in EVENTS:
        app.add_event(event)
    forms.install()
    rendering.install(app)
    app.add_directive("code-cell", MisplacedCell, override=True)
    app.connect("env-get-outdated", lambda app, *_: session(app).update())
    app.connect("env-updated", _reread, priority=order.REREAD_PAGES)
    app.connect("env-updated", _finish_pages, priority=order.FINISH_PAGES)
    app.connect("build-finished", _stop_checks, priority=order.STOP_CHECKS)
    app.connect("env-purge-doc", _forget)
    app.connect("source-read", _note_source, priority=order.NOTE_SOURCE)
    app.connect(
        "doctree-read",
        lambda app, _: session(app).note_page_read(),
        priority=order.NOTE_FINISHED_PAGE,
    )
