"""The patches that only save time must change nothing else."""

import contextlib
import random
import subprocess
import sys
from functools import partial

import pytest
from docutils import nodes
from docutils.core import publish_doctree
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser
from sphinx.util.nodes import NodeMatcher

from chalkbook.content.markdown.syntax import for_pages
from chalkbook.patches import elements, markdown_it, trees
from support.project import NOTEBOOK, cell, contents

WITHOUT_SHORTCUTS = """
from chalkbook.patches import markdown_it, myst_nb, shortcuts, trees
shortcuts.take_all = trees.walk_trees_faster = lambda *_: None
markdown_it.find_lines_faster = myst_nb.reuse_notebooks = lambda *_: None
markdown_it.remember_tokens = lambda *_: None
trees.select = lambda page, kinds, test: [
    node for node in page.findall() if isinstance(node, kinds) and test(node)
]
from chalkbook.commands.cli import main
main()
"""
TYPOGRAPHY = r"""# It's "quoted"

Plain words, with $a'' -- b$ and `"code"...` alone.

Dots... and . . . and -- and --- and the '90s, \"escaped\" &quot;too&quot; & a \\ backslash.

"*Nested* `code`" and "$x$"'s end.

```{eval-rst}
An \"escape\" in ``rst\-code``, and a\ break.
```
"""
LISTINGS = """# Listings

```
x = 1
```

```{code-block} python
:emphasize-lines: 1
x = 1
```

```python
x = 1
```

```json
{not json}
```

```json
{not json}
```
"""
COMPONENTS = """# Components

:::{dropdown} More
Hidden.
:::

::::{tab-set}
:::{tab-item} One
\t- a tab
:::
::::

```{button-link} https://example.org
:new-tab:
Elsewhere
```
"""
LINKS = """# Links

[A label] and a note[^n], <a@example.org> & "more".

```{note}
[A label] and a note[^n], <a@example.org> & "more".
```

```{eval-rst}
Links to here_ and nowhere_.

.. _here:

A target.
```
"""
DEFINITIONS = "\n[A label]: https://example.org\n\n[^n]: The note.\n"
KINDS = (nodes.emphasis, nodes.strong, nodes.literal, nodes.container, nodes.raw)


@pytest.mark.slow
def test_a_book_and_its_messages_are_the_same_without_the_shortcuts(project):
    project.pages(
        typography=TYPOGRAPHY,
        listings=LISTINGS,
        chosen=LISTINGS.replace("\n\n", "\n\n```{highlight} c\n```\n\n", 1),
        components=COMPONENTS,
        links=LINKS,
        links_defined=LINKS + DEFINITIONS,
        links_elsewhere=LINKS + DEFINITIONS.replace(".org", ".com"),
        cells=NOTEBOOK + TYPOGRAPHY + cell("print('x = 1')"),
    )

    def build(*start):
        command = [sys.executable, *start, "build", project.root, "--clean"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        return done.returncode, done.stderr, contents(project.site)

    status, messages, site = build("-m", "chalkbook")
    assert "“quoted”" in project.html("typography")
    assert "sd-tab-label" in project.html("components")
    assert 'target="_blank"' in project.html("components")
    assert 'Unknown target name: "nowhere"' in messages
    assert "Lexing literal_block" in messages
    assert (status, messages, site) == build("-c", WITHOUT_SHORTCUTS)


def change(page, rng):
    """Any change that an extension might make, through docutils or behind its back."""
    elements = list(trees._findall(page, nodes.Element))
    parent, other = rng.choice(elements), rng.choice(elements[1:])
    new = rng.choice(KINDS)()
    new += rng.choice(KINDS)()
    match rng.randrange(5):
        case 0:
            parent += new
        case 1:
            parent.children.insert(0, new)
        case 2:
            parent.children = [*parent.children[1:], new]
        case 3:
            parent.children.reverse()
        case _ if parent not in list(trees._findall(other)):
            parent.children.append(other)  # it now stands in two places


@pytest.mark.parametrize("seed", range(20))
def test_a_search_finds_what_docutils_does_after_any_change(seed):
    rng = random.Random(seed)
    page = publish_doctree("A\n=\n\n- *b* **c**\n\n  - d ``e``\n\n- f\n\nG *h* i")
    conditions = [*KINDS, nodes.Text, NodeMatcher(*KINDS[:2]), NodeMatcher(nodes.raw, classes=[])]
    for _ in range(15):
        change(page, rng)
        for condition in rng.sample(conditions, 4):
            ours, theirs = trees.findall(page, condition), trees._findall(page, condition)
            assert list(map(id, ours)) == list(map(id, theirs))
        theirs = [node for node in trees._findall(page, NodeMatcher(*KINDS)) if len(node) == 1]
        assert trees.select(page, KINDS, lambda node: len(node) == 1) == theirs


def test_a_search_meets_a_new_node_even_if_another_search_has_counted_it():
    page = publish_doctree("*a* b")
    met = []
    for node in trees.findall(page, nodes.emphasis):
        met.append(node.astext())
        if len(met) == 1:
            node.parent += nodes.emphasis("", "new")
            assert not list(trees.findall(page, nodes.raw))
    assert met == ["a", "new"]


def test_we_find_the_lines_that_markdown_it_does():
    markdown_it.find_lines_faster()
    rng, parser = random.Random(0), MarkdownIt()
    for _ in range(2000):
        text = "".join(rng.choices("ab  \t\n\n\r\f\u2028", k=rng.randrange(12)))
        theirs = StateBlock.__new__(StateBlock)
        markdown_it._start_state(theirs, text, parser, {}, [])
        ours = StateBlock(text, parser, {}, [])
        assert vars(ours) == vars(theirs), repr(text)
        assert ours.src == text


def test_remembered_tokens_are_those_of_a_fresh_parse(monkeypatch):
    """Whatever was parsed before, under other settings or definitions, and done to its tokens."""
    texts = [
        "A [label] and a note[^n], with ![a *picture*][label].",
        "[label]: one",
        "[label]: two",
        "[^n]: The note.",
        "US$ 5 or $ x $, {eval}`x` and $$a$$ (b) in 'quotes'.",
        "%time is a magic\n\n- {{ name }}\n\n| $a\\|b$ |\n| - |",
        "---\ntitle: A\n---",
    ]
    settings = [
        {},
        {"enable_extensions": {"dollarmath", "smartquotes", "substitution"}},
        {"enable_extensions": {"dollarmath"}, "dmath_allow_space": False},
        {"enable_extensions": {"substitution"}, "substitutions": {"name": "x"}},
    ]

    def parse_pages():
        rng, parsed = random.Random(0), []
        for _ in range(100):
            config, env = MdParserConfig(**rng.choice(settings)), {}
            parser = for_pages(create_md_parser(config, RendererHTML), config)
            parser.options["document"] = {"source": rng.choice(["a.md", "a.ipynb"])}
            parser.disable(rng.choice([[], "front_matter"]))
            for text in rng.choices(texts, k=6):
                tokens = parser.parse(text, env)
                parsed.append(repr(tokens))
                for token in [*tokens, *(one for each in tokens for one in each.children or ())]:
                    token.content = token.meta["used"] = token.attrs["used"] = "used"
                    (token.map or []).append(0)
        return parsed

    remembered = parse_pages()
    monkeypatch.setattr(markdown_it, "remember_tokens", lambda *_: None)
    assert remembered == parse_pages()


@pytest.mark.parametrize("step", ["visit", "depart"])
@pytest.mark.parametrize(
    "signal", ["SkipNode", "SkipDeparture", "SkipChildren", "SkipSiblings", "StopTraversal"]
)
def test_a_visitor_can_cut_our_walk_short_as_it_can_that_of_docutils(monkeypatch, step, signal):
    def walk(walkabout):
        monkeypatch.setattr(nodes.Node, "walkabout", walkabout)
        page, met = publish_doctree("*a* **b** *c*\n\nd"), []

        def meet(now, node):
            met.append((now, node.astext()))
            if now == step and isinstance(node, nodes.strong):
                raise getattr(nodes, signal)

        visitor = nodes.NodeVisitor(page)
        visitor.dispatch_visit = partial(meet, "visit")
        visitor.dispatch_departure = partial(meet, "depart")
        with contextlib.suppress(nodes.TreePruningException):
            met.append(page.walkabout(visitor))
        return met

    assert walk(elements.walkabout) == walk(elements._walkabout)


@pytest.mark.parametrize("kind", [nodes.Element, nodes.paragraph, nodes.image])
def test_we_start_an_element_as_docutils_does(kind):
    ours, theirs, classes, child = kind.__new__(kind), kind.__new__(kind), ["a"], nodes.Text("b")
    elements.start_element(ours, "raw", child, CLASSES=classes, element=1)
    elements._start_element(theirs, "raw", child, CLASSES=classes, element=1)
    assert vars(ours) == vars(theirs)
    assert list(ours.attributes) == list(theirs.attributes)
    assert ours["classes"] is not classes
