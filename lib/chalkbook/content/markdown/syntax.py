"""Add this package's rules to a Markdown parser."""

from docutils import nodes
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.amsmath import amsmath_block
from mdit_py_plugins.dollarmath.index import math_block_dollar
from myst_parser.config.main import MdParserConfig
from myst_parser.mdit_to_docutils.base import DocutilsRenderer

from chalkbook.content.markdown import faults, formulas, plain_text, spaces, tables
from chalkbook.patches import markdown_it

# The blocks that a line may interrupt.
BLOCKS = ["paragraph", "reference", "blockquote", "list", "footnote_def"]


def extend(parser: MarkdownIt, config: MdParserConfig, wary: bool = False) -> MarkdownIt:
    """Be `wary` of dollar signs in a book that has not asked for `dollarmath`."""
    block, inline = parser.block.ruler, parser.inline.ruler
    dollars = math_block_dollar(
        config.dmath_allow_labels, lambda label: "-".join(label.split()), allow_blank_lines=True
    )
    parser.disable(["math_inline", "math_block"], ignoreInvalid=True)
    inline.before("escape", "formula", formulas.inline_rule(config, wary))
    block.before("fence", "display", formulas.only_whole_lines(dollars))
    if "amsmath" in block.get_all_rules():
        block.at("amsmath", formulas.only_whole_lines(amsmath_block), {"alt": BLOCKS})
    block.before("lheading", "paragraph_with_formulas", formulas.paragraph_with_formulas)
    block.at("table", tables.table_with_formulas, {"alt": ["paragraph", "reference"]})
    block.before("table", "spaces", spaces.plain_space_after_marker, {"alt": BLOCKS})
    if "myst_line_comment" in block.get_all_rules():
        block.at("myst_line_comment", plain_text.comment, {"alt": BLOCKS})
        block.at("myst_block_break", plain_text.cell_break, {"alt": BLOCKS})
    plain_text.keep_undefined_substitutions(parser, config)
    if "strikethrough" not in config.disable_syntax:
        parser.enable("strikethrough")
    parser.core.ruler.push("lift_displays", formulas.lift_displays)
    parser.add_render_rule("render_fault", faults.render, fmt="docutils")
    parser.add_render_rule("render_fence", plain_text.render_fence, fmt="docutils")
    parser.add_render_rule("render_s", _render_struck, fmt="docutils")
    settings = repr([vars(config), wary])
    markdown_it.remember_tokens(parser, lambda: (settings, plain_text.is_notebook(parser)))
    return parser


def for_pages(parser: MarkdownIt, config: MdParserConfig) -> MarkdownIt:
    return extend(parser, config, wary="dollarmath" not in config.enable_extensions)


def for_outputs(parser: MarkdownIt, config: MdParserConfig) -> MarkdownIt:
    """Jupyter shows the maths and tables in a cell's Markdown output. CommonMark has neither."""
    return extend(parser, config).enable("table")


def _render_struck(renderer: DocutilsRenderer, token: SyntaxTreeNode) -> None:
    """MyST warns that only HTML can strike text through, even as it builds HTML."""
    if renderer.sphinx_env and renderer.sphinx_env.app.builder.format == "html":
        renderer.current_node += nodes.raw("", "<s>", format="html")
        renderer.render_children(token)
        renderer.current_node += nodes.raw("", "</s>", format="html")
    else:
        renderer.render_s(token)
