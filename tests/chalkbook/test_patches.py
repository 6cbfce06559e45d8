"""What each patch relies on in its dependency. After an upgrade, a failure here names the patch.

No test builds a book or leaves a patch in place. Some read the dependency's source, since another
test in the same process may have replaced the name already.
"""

import ast
import contextlib
import inspect
import io
import json
import os
import re
import subprocess
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest
from docutils import nodes
from docutils.core import publish_doctree
from docutils.transforms.references import DanglingReferencesVisitor, PropagateTargets
from docutils.transforms.universal import SmartQuotes
from jupyter_book.config import get_final_config
from markdown_it import MarkdownIt, parser_core
from py_mini_racer import MiniRacer
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import docutils_namespace

from chalkbook import VENDOR
from chalkbook.content.displays.renderer import Additions
from chalkbook.content.maths.engine import SCRIPTS
from chalkbook.core import order
from chalkbook.patches import (
    builder,
    docutils,
    elements,
    jupyter_book,
    jupyter_cache,
    markdown_it,
    myst_nb,
    myst_parser,
    shortcuts,
    sphinx,
    trees,
)
from chalkbook.site.rebuild import lookups


@contextlib.contextmanager
def guards(patch):
    """Make any failure of a test name its patch, which is a function or a file."""
    name = patch if isinstance(patch, str) else f"{patch.__module__}.{patch.__name__}"
    try:
        yield
    except Exception as error:
        pytest.fail(f"A dependency has changed under the patch {name}: {error!r}")


def definition(module, name):
    tree = ast.parse(inspect.getsource(import_module(module)))
    found = [node for node in ast.walk(tree) if getattr(node, "name", "") == name]
    found = [node for node in found if isinstance(node, ast.FunctionDef)]
    assert found, f"{module} no longer defines {name}"
    return found[0]


def parameters(module, name):
    return [one.arg for one in definition(module, name).args.args]


def calls(module, name):
    """How many arguments each call of a name in a module passes. None may be passed by keyword."""
    nodes = ast.walk(ast.parse(inspect.getsource(import_module(module))))
    found = [one for one in nodes if isinstance(one, ast.Call) and ast.unparse(one.func) == name]
    assert found, f"{module} no longer calls {name}"
    assert not any(call.keywords for call in found), f"{module} passes keywords to {name}"
    return {len(call.args) for call in found}


def python(code, **environment):
    """What the code prints, in a process of its own."""
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Sphinx as Jupyter Book sets it up, without chalkbook."""
    root = tmp_path_factory.mktemp("stock")
    (root / "index.md").write_text("# Home\n")
    (root / "_toc.yml").write_text("format: jb-book\nroot: index\n")
    command_line = {"latex_individualpages": False}
    settings, _ = get_final_config(
        user_yaml={"title": "Stock"}, cli_config=command_line, sourcedir=root, validate=False
    )
    out = root / "_build"
    with docutils_namespace():
        yield Sphinx(root, None, out / "html", out / "trees", "html", settings, None, io.StringIO())


# Sphinx, docutils and Jupyter Book


@guards(sphinx.warnings_so_far)
def test_sphinx_counts_warnings(app):
    before = sphinx.warnings_so_far(app)
    logging.getLogger(__name__).warning("one more")
    assert sphinx.warnings_so_far(app) == before + 1


@guards(sphinx.written_settings)
def test_sphinx_keeps_written_settings_apart_from_defaults(app):
    assert sphinx.written_settings(app)["html_title"] == "Stock"
    assert "man_pages" not in sphinx.written_settings(app)


@guards(sphinx.maths_renderers)
def test_mathjax_is_the_only_renderer_of_a_stock_book(app):
    assert sphinx.maths_renderers(app) == {"mathjax"}


@guards(sphinx.stop_copying_sources)
def test_sphinx_asks_whether_to_copy_a_source_after_our_handler_has_run():
    code = ast.unparse(definition("sphinx.builders.html", "handle_page"))
    assert code.index("html-page-context") < code.index("if self.copysource")


@guards(sphinx.remember_page_search)
def test_sphinx_finds_its_pages_with_one_search():
    assert calls("sphinx.project", "get_matching_files") == {3}


@guards("core/workspace.py")
def test_sphinx_lets_an_extension_move_its_folders():
    code = inspect.getsource(Sphinx.__init__)
    steps = ["self.outdir =", "self.doctreedir =", "self.setup_extension(", "self._init_env("]
    places = [code.index(step) for step in [*steps, "self.create_builder("]]
    assert places == sorted(places)


@guards(docutils.module_of_directive)
def test_docutils_lists_the_directives_of_extensions(app):
    assert docutils.module_of_directive("dropdown") == "sphinx_design.dropdown"
    assert docutils.module_of_directive("no-such-directive") == ""


def handlers(app):
    """The priority of each handler of any event, by its full name."""
    listeners = [one for event in app.events.listeners.values() for one in event]
    return {
        f"{one.handler.__module__}.{getattr(one.handler, '__name__', '')}": one.priority
        for one in listeners
    }


@guards(jupyter_book.drop_default_extras)
def test_the_default_extras_have_the_names_that_we_drop(app):
    for start in jupyter_book.HANDLERS:
        assert any(name.startswith(start) for name in handlers(app)), f"no handler {start}"
    assets = [*app.registry.css_files, *app.registry.js_files]
    names = [name or options["body"] for name, options in assets]
    for start in jupyter_book.ASSETS:
        assert any(name.startswith(start) for name in names), f"no script or style {start}"


@guards("core/order.py")
def test_the_steps_of_dependencies_have_the_numbers_that_we_go_by(app):
    transforms = [*app.registry.get_transforms(), *app.registry.get_post_transforms()]
    numbers = handlers(app) | {one.__name__: one.default_priority for one in transforms}
    expected = {
        "sphinx.config.check_confval_types": order.SPHINX_CHECKS_SETTINGS,
        "sphinx_external_toc.events.parse_toc_to_env": order.EXTERNAL_TOC_READS_TOC,
        "ApplySourceWorkaround": order.SPHINX_FORGETS_PICTURE_LINES,
        "sphinx.environment.collectors.asset.process_doc": order.SPHINX_COLLECTS_IMAGES_AND_TITLES,
        "sphinx.environment.collectors.title.process_doc": order.SPHINX_COLLECTS_IMAGES_AND_TITLES,
        "SelectMimeType": order.MYST_NB_CHOOSES_OUTPUTS,
        "ReplacePendingGlueReferences": order.MYST_NB_PASTES_GLUE,
        "MystReferenceResolver": order.MYST_RESOLVES_REFERENCES,
        "ReferencesResolver": order.SPHINX_RESOLVES_REFERENCES,
    }
    assert {name: numbers[name] for name in expected} == expected
    assert PropagateTargets.default_priority == order.DOCUTILS_MOVES_TARGET_IDS


# markdown-it and MyST


@guards(markdown_it.replace_block_rule)
def test_new_parsers_take_their_block_rule_from_one_list(monkeypatch):
    monkeypatch.setattr(parser_core, "_rules", list(parser_core._rules))
    seen = []
    markdown_it.replace_block_rule(lambda state: seen.append(state.src))
    assert MarkdownIt().parse("text") == []
    assert seen == ["text"]


@guards(myst_parser.markdown_settings)
def test_myst_keeps_its_settings_on_the_environment(app):
    assert "dollarmath" in myst_parser.markdown_settings(app.env).enable_extensions


@guards(myst_parser.extend_parsers)
def test_myst_makes_the_parser_of_a_page_with_one_function():
    assert parameters("myst_parser.parsers.mdit", "create_md_parser") == ["config", "renderer"]
    assert calls("myst_parser.parsers.sphinx_", "create_md_parser") == {2}


@guards(myst_parser.label_equations)
def test_myst_asks_one_method_for_a_random_label():
    assert calls("myst_parser.mdit_to_docutils.sphinx_", "self._random_label") == {0}


@guards(shortcuts.take_all)
def test_sphinx_still_does_the_work_that_our_shortcuts_spare(app):
    assert "repr(args)" in source_of("sphinx.events", "emit")
    assert "self.get_tokens(txtnodes)" in inspect.getsource(SmartQuotes.apply)
    assert parameters("sphinx.highlighting", "highlight_block")[:3] == ["self", "source", "lang"]
    assert import_module("sphinx.highlighting").logger.logger.name == "sphinx.sphinx.highlighting"
    steps = {step.__name__ for step in app.registry.get_post_transforms()}
    assert {*shortcuts.COMPONENT_STEPS, "HighlightLanguageTransform"} <= steps
    assert calls("sphinx.util.nodes", "repr_domxml") == {1}
    assert calls("docutils.transforms.universal", "utils.normalize_language_tag") == {1}


@guards(shortcuts.visit_only_references)
def test_only_references_can_dangle():
    own = {name for name in vars(DanglingReferencesVisitor) if name.startswith("visit_")}
    assert own == {f"visit_{kind.__name__}" for kind in nodes.Referential.__subclasses__()[:3]}
    assert calls("docutils.transforms.references", "self.document.walk") == {1}


@guards(shortcuts.match_new_tabs)
def test_sphinx_design_marks_new_tabs_with_one_attribute():
    assert "sd_new_tab" in source_of("sphinx_design.extension", "_has_new_tab_marker")
    assert inspect.getsource(import_module("sphinx_design.extension")).count("_tab_marker") == 2
    assert "findall(_has_new_tab_marker)" in source_of(
        "sphinx_design.extension", "_resolve_new_tab_refs"
    )


@guards(shortcuts.remember_valid_cells)
def test_nbformat_checks_each_new_cell_with_one_function():
    assert parameters("nbformat.v4.nbbase", "validate") == ["node", "ref"]
    assert re.search(
        r"validate\(cell, .code_cell", source_of("nbformat.v4.nbbase", "new_code_cell")
    )


@guards(elements.handle_nodes_faster)
def test_docutils_keeps_and_writes_elements_as_we_do():
    writer = import_module("docutils.writers._html_base").HTMLTranslator
    assert nodes.Element.list_attributes == elements.LISTS
    assert "self._document = value" in inspect.getsource(nodes.Node.document.fset)
    assert all(elements.SPECIAL.match(chr(code)) for code in writer.special_characters)
    start = source_of("docutils.writers._html_base", "starttag")
    assert set(re.findall(r"self\.(\w+)", start)) == {"attval", "lang_attribute"}
    assert set(re.findall(r"node\.get\(.(\w+)", start)) == {"classes", "ids"}
    assert "__mro__" in source_of("sphinx.util.docutils", "dispatch_visit")


@guards(markdown_it.remember_tokens)
def test_markdown_it_parses_blocks_and_lines_through_one_method_each():
    assert calls("markdown_it.rules_core.block", "state.md.block.parse") == {4}
    assert calls("markdown_it.rules_core.inline", "state.md.inline.parse") == {4}
    fields = "type tag nesting attrs map level children content markup info meta block hidden"
    assert list(inspect.signature(markdown_it.Token).parameters) == fields.split()


# myst-nb


@guards(jupyter_cache.leave_unloaded)
def test_myst_nb_loads_without_its_own_clients_and_their_database():
    code = """import sys
from chalkbook.patches.jupyter_cache import leave_unloaded
leave_unloaded()
import myst_nb.sphinx_ext
print("sqlalchemy" in sys.modules)"""
    assert python(code) == "False"


@guards(myst_nb.notebook_settings)
def test_myst_nb_keeps_its_settings_on_the_environment(app):
    assert Path(myst_nb.notebook_settings(app.env).output_folder).name == "jupyter_execute"


@guards(myst_nb.recognise_more_notebooks)
def test_one_function_says_whether_a_page_is_a_notebook():
    assert calls("myst_nb.core.read", "is_myst_markdown_notebook") == {1}


@guards(myst_nb.extend_cell_finder)
def test_cells_are_found_by_a_myst_parser():
    assert calls("myst_nb.core.read", "create_md_parser") == {2}


@guards(myst_nb.wrap_cell_reader)
def test_one_function_reads_the_options_of_a_cell():
    assert parameters("myst_nb.core.read", "_read_fenced_cell")[0] == "token"
    assert calls("myst_nb.core.read", "_read_fenced_cell") == {3}


@guards(myst_nb.reuse_notebooks)
def test_myst_nb_reads_a_page_with_a_reader_that_it_makes_for_it():
    assert calls("myst_nb.sphinx_", "create_nb_reader") == {4}
    assert calls("myst_nb.sphinx_", "nb_reader.read") == {1}


@guards(myst_nb.adjust_before_parsing)
def test_line_numbers_come_from_the_notebook_that_is_parsed():
    function = "myst_nb.core.nb_to_tokens", "notebook_to_tokens"
    assert parameters(*function)[0] == "notebook"
    assert "source_map" in ast.unparse(definition(*function))
    assert calls("myst_nb.sphinx_", "notebook_to_tokens") == {4}


@guards(myst_nb.extend_notebook_parser)
@guards(myst_nb.notebook_parser)
def test_markdown_cells_are_read_by_a_myst_parser():
    assert calls("myst_nb.sphinx_", "create_md_parser") == {2}


@guards(myst_nb.replace_client)
def test_one_function_makes_the_client():
    expected = ["notebook", "source", "nb_config", "logger", "read_fmt"]
    assert parameters("myst_nb.core.execute", "create_client") == expected
    assert calls("myst_nb.sphinx_", "create_client") == {5}
    for method in ("start_client", "close_client", "eval_variable", "nb_source_code_lexer"):
        definition("myst_nb.core.execute.base", method)


@guards(myst_nb.replace_page_renderer)
def test_the_renderer_of_a_notebook_is_looked_up_for_each_page():
    assert "SphinxNbRenderer)" in ast.unparse(definition("myst_nb.sphinx_", "parse"))
    assert parameters("myst_nb.core.render", "render_nb_cell_code") == ["self", "token"]
    found = parameters("myst_parser.mdit_to_docutils.base", "run_directive")
    assert found[:3] == ["self", "name", "first_line"]


@guards(myst_nb.wrap_markdown_cells)
def test_one_method_renders_a_markdown_cell():
    assert parameters("myst_nb.core.render", "render_nb_cell_markdown") == ["self", "token"]
    mixin = import_module("myst_nb.core.render").MditRenderMixin
    assert {"render_nb_cell_markdown", "nb_client"} <= set(vars(mixin))


@guards(myst_nb.extend_output_renderer)
def test_the_renderer_of_outputs_is_loaded_by_name():
    assert calls("myst_nb.sphinx_", "load_renderer") == {1}
    stock = import_module("myst_nb.core.render").load_renderer("default")
    assert {name for name in vars(Additions) if name.startswith("render_")} <= set(dir(stock))


@guards(myst_nb.extend_output_parser)
def test_markdown_outputs_are_read_by_a_myst_parser():
    assert calls("myst_nb.core.render", "create_md_parser") == {2}


# Inside a kernel


@guards("execution/kernel/bytecode.py")
def test_python_imports_a_source_file_through_get_code(tmp_path):
    class Loader(SourceFileLoader):
        def get_code(self, fullname):
            return self.source_to_code(b"value = 2", self.path)

    module = type(sys)("example")
    Loader("example", str(tmp_path / "example.py")).exec_module(module)
    assert module.value == 2


@guards("execution/kernel/server.py (multiprocessing)")
def test_multiprocessing_keeps_its_first_folder_under_one_name():
    assert "process.ORIGINAL_DIR" in source_of("multiprocessing.spawn", "get_preparation_data")


@guards("execution/kernel/inside.py (atexit)")
def test_exit_functions_can_be_cleared_and_run_early():
    code = """import atexit
atexit.register(print, "cleared"); atexit._clear()
atexit.register(print, "early"); atexit._run_exitfuncs(); print("last")"""
    assert python(code).split() == ["early", "last"]


@guards("execution/kernel/inside.py (tqdm)")
def test_tqdm_lists_its_open_bars():
    from tqdm import tqdm

    with tqdm(total=3, file=io.StringIO(), mininterval=1e9) as bar:
        bar.update()
        assert bar in tqdm._instances
        assert (bar.n, bar.last_print_n, bar.pos) == (1, 0, 0)


@guards("execution/kernel/inside.py (Altair)")
def test_altair_defines_its_charts_where_we_say():
    from altair import TopLevelMixin

    assert TopLevelMixin.__module__ == "altair.vegalite.v6.api"


@guards("execution/kernel/server.py")
def test_pandas_asks_on_import_whether_it_is_in_a_kernel():
    code = """import builtins, types
builtins.get_ipython = lambda: types.SimpleNamespace(kernel=None)
import pandas; print(pandas.get_option("display.max_columns"))"""
    assert python(code) == "20"  # In a terminal it is 0.


@guards("execution/kernel/tracking.py")
def test_asking_for_a_file_is_seen_and_the_listing_of_an_import_is_not(tmp_path):
    code = """import os, pathlib, sys
from chalkbook.execution.kernel.tracking import Tracker
os.chdir(os.environ["FOLDER"]); os.mkdir("scratch"); os.mkdir("code"); os.mkdir("data")
open("code/mine.py", "w").close(); sys.path.insert(0, os.path.abspath("code"))
tracker = Tracker(os.path.abspath("scratch")); tracker.start()
import mine
pathlib.Path("a.csv").exists(); os.path.isfile("b.csv"); os.listdir("data")
for kind, path in tracker.noted: print(kind, os.path.basename(path))"""
    seen = set(python(code, FOLDER=str(tmp_path)).splitlines())
    assert {"used a.csv", "used b.csv", "listed data"} <= seen
    assert "listed code" not in seen


# In JavaScript


@guards("content/painter.py")
def test_vl_convert_runs_our_scripts_so_that_charts_are_seeded_and_in_utc():
    label = "hours(toDate('2020-01-01T05:00:00Z')) + ' h ' + random()"
    chart = {
        "data": {"values": [{}]},
        "transform": [{"calculate": label, "as": "label"}],
        "mark": "text",
        "encoding": {"text": {"field": "label"}},
    }
    done = subprocess.run(
        [sys.executable, "-c", "from chalkbook.content.painter import main; main()"],
        input=(json.dumps(chart) + "\n") * 2,
        env=os.environ | {"TZ": "America/Chicago"},
        capture_output=True,
        text=True,
        check=True,
    )
    first, second = (json.loads(line)["svg"] for line in done.stdout.splitlines())
    assert ">5 h 0." in first
    assert first == second


def typeset(tex):
    with MiniRacer() as v8:
        for script in SCRIPTS:
            v8.eval(script.read_text(encoding="utf-8") + "\n;0")
        return v8.call("typesetPage", "", [[tex, True]])[1]


@guards("content/maths/lenient.js")
def test_katex_takes_a_command_as_a_script():
    assert "html" in typeset(r"x_\hat\beta")


@guards("content/maths/typeset.js")
def test_katex_gives_us_a_tree_that_we_can_cut_into_clauses():
    assert 'class="clause"' in typeset("a = b + c")["html"]


@guards("interactive/labs/__init__.py")
def test_vega_reaches_date_and_function_only_by_their_bare_names():
    code = (VENDOR / "vega" / "chalkbook-vega.js").read_text(encoding="utf-8")
    assert re.search(r"(?<![.\w])Function\(", code)
    assert not re.findall(r"\b(?:globalThis|window|self)\.(?:Date|Function)\b", code)


def source_of(module, name):
    return ast.unparse(definition(module, name))


def test_sphinx_loads_pages_through_the_method_that_we_answer_for(app):
    with guards(builder.doctrees_from):
        numbering = source_of("sphinx.environment.collectors.toctree", "assign_figure_numbers")
        assert "env.get_doctree(docname)" in numbering
    with guards(builder.HtmlBuilder.resolve_numbers_from):
        numref = source_of("sphinx.domains.std", "_resolve_numref_xref")
        assert "env.get_doctree(docname).ids.get(labelid)" in numref
        assert "self._resolve_numref_xref" in source_of("sphinx.domains.std", "resolve_xref")
    with guards(builder.forget_doctrees):
        assert "_pickled_doctree_cache" in source_of("sphinx.environment", "get_doctree")
        assert definition("sphinx.environment", "master_doctree")


def test_the_builder_has_the_parts_that_we_call(app):
    with guards(builder.HtmlBuilder.write_page):
        assert parameters("sphinx.builders", "_write_serial") == ["self", "docnames"]
        assert calls("sphinx.builders.html", "self.index_page") == {3}
    with guards(builder.HtmlBuilder.prepare_writing):
        assert isinstance(app.builder._css_files + app.builder._js_files, list)
    with guards(builder.HtmlBuilder.update_environment):
        owners = [one.handler.__self__ for one in app.events.listeners["env-get-updated"]]
        assert any(isinstance(owner, builder.TocTreeCollector) for owner in owners)
    with guards(builder.HtmlBuilder.load_indexer):
        index = source_of("sphinx.search", "freeze") + source_of("sphinx.search", "get_terms")
        for name in [
            "titles",
            "filenames",
            "all_titles",
            "index_entries",
            "mapping",
            "objtypes",
            "objnames",
        ]:
            assert f"self._{name}" in index


def test_sphinx_keeps_its_titles_numbers_and_labels_in_the_tables_that_we_record(app):
    with guards(lookups.recording):
        theirs = [name for name in lookups.ON_ENVIRONMENT if not name.startswith("chalkbook")]
        assert all(isinstance(vars(app.env)[name], dict) for name in theirs)
        standard = app.env.get_domain("std")
        app.env.domaindata["std"]["labels"] = replaced = dict(standard.labels)
        assert standard.labels is replaced


@guards(builder.HtmlBuilder._get_local_toctree)
def test_a_theme_asks_one_method_for_its_sidebar():
    assert "self._get_local_toctree(pagename, **kwargs)" in source_of(
        "sphinx.builders.html", "handle_page"
    )


@guards(trees.findall)
def test_our_walk_meets_the_nodes_that_docutils_does_even_as_they_change():
    def visit(findall, condition):
        tree = publish_doctree("A\n=\n\n- *b* **c**\n\n  - d *e*\n\n- f\n\nG *h* *i* j")
        met = []
        for node in findall(tree, condition):
            met.append(node.astext())
            if isinstance(node, nodes.emphasis):
                node.parent.remove(node)
            elif isinstance(node, nodes.strong):
                node += nodes.inline("", "new")
        return met

    for condition in (None, nodes.Inline, nodes.Text, lambda node: len(node.astext()) == 1):
        assert visit(trees.findall, condition) == visit(trees._findall, condition) != []
