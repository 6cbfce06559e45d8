"""Give myst-nb our results in place of a kernel's.

Cells, glue, figures and {eval} all go on working as myst-nb documents.
"""

from ast import literal_eval
from typing import Any

import nbformat
from markdown_it.tree import SyntaxTreeNode
from myst_nb import sphinx_
from myst_nb.core.execute.base import EvalNameError, NotebookClientBase
from nbformat import NotebookNode
from sphinx.application import Sphinx

from chalkbook.core.conditions import applies
from chalkbook.core.storage import digest
from chalkbook.execution.expressions import one_line
from chalkbook.execution.forms import tidy_cells
from chalkbook.execution.jobs import (
    Shown,
    expected,
    expressions_in,
    is_executed,
    job_for,
    steps_with_cells,
)
from chalkbook.execution.session import session
from chalkbook.execution.sources import first_lines
from chalkbook.patches.myst_nb import (
    adjust_before_parsing,
    replace_client,
    replace_page_renderer,
    reuse_notebooks,
)

UNKNOWN = {"output_type": "display_data", "data": {"text/plain": "?"}, "metadata": {}}


class Client(NotebookClientBase):
    app: Sphinx
    current_cell = 0
    is_showing = True

    def start_client(self) -> None:
        env, cells = self.app.env, self.notebook.cells
        assert self.path
        self.is_executed = is_executed(self.notebook, self.path, self.nb_config)
        self.planned = session(self.app).to_reread.get(env.docname, expected(self.notebook))
        self.shown: Shown = {}
        self.values: dict[tuple[int, str], list[Any]] = {}
        for index, cell in enumerate(cells):
            if "id" in cell:  # random, where the page has none of its own
                cell["id"] = f"cell-{index}"
            if "load" in cell.metadata:
                env.note_dependency(str(self.path.parent / cell.metadata["load"]))
        if job := job_for(self.notebook, self.path, self.nb_config, self.planned):
            self._fill(nbformat.from_dict(session(self.app).result_for_page(job)))
        self.app.emit("chalkbook-cells-filled", cells)
        lines = first_lines(self.notebook, env.temp_data["chalkbook_source"])
        for cell, line in zip(cells, lines, strict=True):
            self.app.emit(
                "chalkbook-outputs", cell.get("outputs", []), self.notebook.metadata, line
            )
        for (index, _), outputs in self.values.items():
            self.app.emit("chalkbook-outputs", outputs, self.notebook.metadata, lines[index])

    def _fill(self, result: NotebookNode) -> None:
        self.notebook.metadata.update(result.metadata)
        steps = steps_with_cells(self.notebook, self.planned)
        for (step, index), ran in zip(steps, result.cells, strict=True):
            if step.is_expression:
                self.values[index, step.source] = [_unquoted(output) for output in ran.outputs]
            else:
                self.notebook.cells[index].update(ran)
        self.exec_metadata = {
            "mtime": 0,
            "runtime": None,
            "method": self.nb_config.execution_mode,
            "succeeded": True,
            "error": None,
            "traceback": None,
        }

    def nb_source_code_lexer(self) -> str:
        # A page that was not run has had no kernel to name its language.
        return super().nb_source_code_lexer() or "ipython3"

    def close_client(self, *error: Any) -> None:
        if self.is_executed and _in_any_order(self.shown) != _in_any_order(self.planned):
            session(self.app).to_reread[self.app.env.docname] = self.shown
        self.app.emit("chalkbook-glued", self.glue_data.values())
        self.app.env.temp_data["chalkbook_glue"] = digest(self.glue_data)

    def eval_variable(self, name: str) -> list[NotebookNode]:
        if not self.is_executed:
            raise LookupError("this page is not executed; it needs a code cell and front matter")
        if not expressions_in(self.nb_config).match(name):
            raise EvalNameError(name)
        stand_in = [nbformat.from_dict(UNKNOWN)]
        if not self.is_showing:
            return stand_in
        expression, shown = one_line(name), self.shown.setdefault(self.current_cell, [])
        if expression not in shown:
            shown.append(expression)
        # A value that we lack is fetched when the page is read again.
        return self.values.get((self.current_cell, expression), stand_in)


def _in_any_order(shown: Shown) -> dict[int, set[str]]:
    return {cell: set(expressions) for cell, expressions in shown.items()}


def _unquoted(output: NotebookNode) -> NotebookNode:
    """myst-nb drops a string's quotes, but would leave its escapes showing."""
    text = output.get("data", {}).get("text/plain", "")
    if text[:1] in ("'", '"') and "\\" in text and text[-1] == text[0]:
        output.data["text/plain"] = f"'{literal_eval(text)}'"
    return output


class Renderer(sphinx_.SphinxNbRenderer):
    """Tells the client which cell an {eval} stands in, since its value depends on that."""

    def render_nb_cell_markdown(self, token: SyntaxTreeNode) -> None:
        self.md_options["nb_client"].current_cell = token.meta["index"]
        super().render_nb_cell_markdown(token)

    def render_nb_cell_code(self, token: SyntaxTreeNode) -> None:
        self.md_options["nb_client"].current_cell = token.meta["index"]
        super().render_nb_cell_code(token)

    def run_directive(self, name: str, first_line: str, *arguments: Any, **options: Any) -> Any:
        """Sphinx parses every {only} block, and later drops those that are for other builders."""
        client = self.md_options["nb_client"]
        outer = client.is_showing
        client.is_showing = outer and (name != "only" or applies(client.app, first_line))
        made = super().run_directive(name, first_line, *arguments, **options)
        client.is_showing = outer
        return made


def install(app: Sphinx) -> None:
    def make_client(*arguments: Any) -> Client:
        client = Client(*arguments)
        client.app = app
        return client

    def with_true_lines(notebook: NotebookNode) -> NotebookNode:
        # myst-nb's own line numbers are one or two out in Markdown, and made up in .ipynb.
        lines = first_lines(notebook, app.env.temp_data["chalkbook_source"])
        corrected = NotebookNode(tidy_cells(notebook))
        corrected.metadata = NotebookNode(source_map=[line - 2 for line in lines])
        return corrected

    reuse_notebooks(lambda path, text: session(app).notebooks.pop((path, text), None))
    replace_client(make_client)
    adjust_before_parsing(with_true_lines)
    replace_page_renderer(Renderer)
