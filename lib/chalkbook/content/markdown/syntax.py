"""Add this package's rules to a Markdown parser."""

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_block
from mdit_py_plugins.dollarmath.index import math_block_dollar
from myst_parser.config.main import MdParserConfig

from chalkbook.content.markdown import faults, formulas, spaces, tables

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
    parser.core.ruler.push("lift_displays", formulas.lift_displays)
    parser.add_render_rule("render_fault", faults.render, fmt="docutils")
    return parser


def for_pages(parser: MarkdownIt, config: MdParserConfig) -> MarkdownIt:
    return extend(parser, config, wary="dollarmath" not in config.enable_extensions)


def for_outputs(parser: MarkdownIt, config: MdParserConfig) -> MarkdownIt:
    """Jupyter shows the maths and tables in a cell's Markdown output. CommonMark has neither."""
    return extend(parser, config).enable("table")
