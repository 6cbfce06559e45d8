import random
import re
import shutil

import pytest
from bs4 import BeautifulSoup

from chalkbook.content.markdown import delimiters
from support.browser import sideways_scroll
from support.project import NOTEBOOK, Project, cell

slow = pytest.mark.slow

# As books write them for MathJax.
DISPLAYS = [
    r"a = b \\ c = d",
    r"a &= b \\ &= c & \text{by } x \\",
    "a = b\n\nc = d",
    r"\begin{align} a &= b \nonumber \\ c &= d \end{align}",
    r"\begin{equation}\begin{split} a &= b \\ &= c \end{split}\end{equation}",
    r"f = \begin{align*} a &= b \\ &= c \end{align*}",
    r"\begin{eqnarray} a &=& b \\ c & \le & d \end{eqnarray}",
    r"\begin{multline} a + b \\ + c \end{multline}",
    r"\begin{alignat}{2} a &= b & c &= d \end{alignat}",
    r"\left[\begin{array}{@{}c|c@{}} 1 & 2 \\ 3 & 4 \end{array}\right]",
    r"x \mbox{ if $y > 0$ } \text{my_name & 5% #} \hfill",
    r"x_\max + y_\hat{a} + z^\boldsymbol{b} + w_\mbox{c}",
    r"\require{cancel} \cancel{x} \bbox[yellow]{y} \bbox{z} \ce{H2O} \root 3 \of {x}",
    r"\pmatrix{1 & 2 \cr 3 & 4} é \unicode{x1D7D9}_A \unicode{65}",
    "a = b % a comment with \\nonsense {\n% and another\n+ c",
    r"a = 1, \qquad b = 2 \quad \text{and} \quad c = 3 \tag{A}",
]
LONG = "+".join(f"x_{{{i}}}" for i in range(40))
PAGE = (
    r"""# The variance of $\hat\beta_1$ is $\frac{\sigma^2}{n-2}$

It costs $5 to $10. $\newcommand{\R}{\mathrm{Reals}} \DeclareMathOperator*{\argmax}{best}$

$$
\def\pair#1{(#1, #1)} \newcommand{\power}[2][7]{#2^#1}
$$

$\newenvironment{column}[1]{#1\begin{bmatrix}}{\end{bmatrix}}$

{#environment}
$\begin{column}{k} a \\ b \end{column}$

{#macros}
$\R \argmax \pair{q} \power{k} \power[8]{k} \RR \norm{v}$

$$
a = b
$$ (first)

\begin{align}
c &= d \label{second} \\
e &= f
\end{align}

\begin{equation}
g = h \tag{T} \label{tagged}
\end{equation}

{#references}
{eq}`first`, $\eqref{second}$, $\eqref{tagged}$, $\ref{first}$ and $x \overset{\eqref{second}}= y$.

"""
    + "".join(f"$$\n{tex}\n$$\n\n" for tex in DISPLAYS)
    + f"$$\n{' + '.join(['(x_i - y_i)'] * 12)} = 0\n$$ (wraps)\n\n"
    + "{#touching}\n"
    + "We add ($a + b$), and " * 20
    + "\n\n"
    + rf"Long: $\left({LONG}\right)$ and ${LONG}$."
    + f"\n\n$$\n\\frac{{{LONG}}}{{2}}\n$$ (long)\n"
)
OUTPUTS = (
    NOTEBOOK
    + "# Outputs\n\n$$\ny\n$$ (other)\n"
    + cell(r"from IPython.display import *; Math(r'\RR^2')")
    + cell(r"Latex(r'\begin{align} a &= \alpha \end{align}')")
    + cell(r"Markdown(r'So $\gamma$ costs $5 or $6.')")
)
MACROS = {"RR": r"\mathrm{Line}", "norm": [r"\lVert #1 \rVert", 1]}


def soup(project, page):
    return BeautifulSoup(project.html(page), "html.parser")


def shown(element):
    """The text that a screen reader is given for each formula."""
    return [math.semantics.contents[0].get_text() for math in element.select("math")]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("maths"))
    project.configure(
        parse={"myst_enable_extensions": ["amsmath", "dollarmath", "attrs_block"]},
        sphinx={"config": {"mathjax3_config": {"tex": {"macros": MACROS}}}},
    )
    project.pages(one=PAGE, outputs=OUTPUTS, prose="# Prose\n")
    project.build()
    return project


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("costs $5 to $10", []),
        ("$5-$10, US$1,000.50 or US$2", []),
        ("5$ or 10$", []),
        ("$5 or $10, and {eval}`x` and $y$", ["y"]),
        ("price ($) and cost ($)", []),
        ("$5 for each of $n$ items, and $.50 for **$x$**", ["n", "x"]),
        ("$ x $, 2$y$, $z$2 and $1 + x $.", [" x ", "y", "z", "1 + x "]),
        (r"$2$ and $3$, $2\times$3, $1$st, $0 < p$-value", ["2", "3", r"2\times", "1", "0 < p"]),
    ],
)
def test_money_stays_text_and_maths_stays_maths(text, formulas):
    assert [formula.tex for formula in delimiters.formulas(text)] == formulas


def test_any_mix_of_prices_and_formulas_is_told_apart():
    rng = random.Random(1)
    prices, formulas = ["$5", "$1,200", "$0.99"], ["$x$", "$2x$", r"$\beta_1$", "$10$"]
    for _ in range(300):
        pieces = rng.choices(prices + formulas, k=5)
        text = "".join(piece + rng.choice([" and ", ", ", ". Then "]) for piece in pieces)
        found = [formula.tex for formula in delimiters.formulas(text)]
        assert found == [piece.strip("$") for piece in pieces if piece in formulas], text


@slow
def test_what_books_write_for_mathjax_is_typeset(book):
    page = soup(book, "one")
    assert len(page.select("div.math .katex-html")) == len(DISPLAYS) + 6
    assert len(page.select("div.math math")) == len(DISPLAYS) + 6
    assert not page.select(".katex-error, .eqn-num")
    assert "It costs $5 to $10." in page.get_text()
    assert not [tag for tag in page.select("script[src]") if "mathjax" in tag["src"].lower()]


@slow
def test_macros_come_from_the_page_and_the_configuration(book):
    assert shown(soup(book, "one").select_one("#macros")) == ["Realsbest\u2061(q,q)k7k8Line∥v∥"]
    assert shown(soup(book, "one").select_one("#environment")) == ["k[ab]"]


@slow
def test_equations_are_numbered_per_chapter_and_referred_to(book):
    page = soup(book, "one")
    assert [number.text for number in page.select(".eqno")] == ["(1.1)", "(1.2)", "(1.3)", "(1.4)"]
    assert soup(book, "outputs").select_one(".eqno").text == "(2.1)"
    links = page.select("#references a")
    assert [link.text for link in links] == ["(1.1)", "(1.2)", "(T)", "1.1"]
    targets = [shown(page.find(id=link["href"][1:]))[0][:3] for link in links]
    assert targets == ["a=b", "c=d", "g=h", "a=b"]
    assert shown(page.select_one("#references")) == ["x=(1.2)y"]


@slow
def test_cell_outputs_are_typeset(book):
    assert shown(soup(book, "outputs"))[1:] == ["Line2", "a=α", "γ"]
    assert "costs $5 or $6." in book.html("outputs")


@slow
def test_maths_in_a_title_is_readable_in_the_tab_the_sidebar_and_search(book):
    title = "The variance of β̂₁ is σ²/(n − 2)"
    assert title in soup(book, "one").title.text
    assert title in soup(book, "prose").select_one("nav a[href='one.html']").text
    assert (
        title.encode("unicode_escape").decode()[:30] in (book.site / "searchindex.js").read_text()
    )
    assert len(soup(book, "one").select("section h1 .katex")) == 2


@slow
def test_only_pages_with_maths_load_its_styles_and_fonts_are_woff2(book):
    assert "katex" in book.html("one")
    assert "katex" not in book.html("prose")
    folder = book.site / "_static/katex"
    fonts = re.findall(r"url\((.*?)\)", (folder / "katex.css").read_text())
    assert fonts
    assert all(font.endswith(".woff2") and (folder / font).is_file() for font in fonts)


@slow
def test_long_formulas_scroll_by_keyboard_and_the_page_does_not(book, visit):
    page = visit(book.site, "one.html", width=360)
    assert sideways_scroll(page) == 0
    for selector in ["#equation-long .formula", "span.math.long > .katex"]:
        page.locator(f"{selector}[tabindex='0']").first.press("ArrowRight")
        page.wait_for_function("document.activeElement.scrollLeft > 0")
    assert page.locator("#equation-first [tabindex]").count() == 0
    visit.faults.clear()  # this book has the stock theme, whose scripts have errors of their own


@slow
def test_a_long_display_wraps_between_its_terms(book, visit):
    page = visit(book.site, "one.html", width=360)
    visit.faults.clear()  # as above
    lines = page.locator("#equation-wraps .katex-base").evaluate_all(
        """(parts) => Object.values(Object.groupBy(parts, (part) => part.offsetTop))
            .map((line) => line.map((part) => part.textContent).join(""))"""
    )
    assert len(lines) > 2
    assert all(line[0] in "+=" and line.count("(") == line.count(")") for line in lines[1:])


@slow
def test_punctuation_stays_on_the_line_of_its_formula(book, visit):
    page = visit(book.site, "one.html")
    visit.faults.clear()  # as above
    widths_that_strand = page.locator("#touching").evaluate(
        """(paragraph) => [...Array(150).keys()].filter((extra) => {
            paragraph.style.width = `${200 + extra}px`;
            const apart = (text, at, part) => {
                const range = new Range();
                range.setStart(text, at);
                range.setEnd(text, at + 1);
                const [a, b] = [range, part].map((each) => each.getBoundingClientRect());
                return Math.abs(a.top - b.top) > 12;
            };
            return [...paragraph.querySelectorAll(".math")].some((math) => {
                const [first, last] = math.querySelectorAll(".katex-base");
                const before = math.previousSibling;
                return apart(before, before.length - 1, first) || apart(math.nextSibling, 0, last);
            });
        })"""
    )
    assert widths_that_strand == []


@slow
def test_bad_tex_fails_with_the_line_of_the_fault(project):
    deep = "{" * 20000 + "}" * 20000
    project.pages(
        one="# One\n\nA paragraph,\nand $\\nosuch$ in it.\n\n$$\na = b \\\\\nc = \\wrong\n$$\n\n"
        f"$\\eqref{{gone}}$\n\n$\\def\\loop{{\\loop}}\\loop$\n\n${deep}$\n\n$\\def\\mine{{1}}$\n",
        two="# Two\n\n$\\mine$ and $\\frac{1$\n",
    )
    output = project.fail()
    for expected in [
        r"one.md:4: .*Undefined control sequence: \\nosuch",
        r"one.md:8: .*Undefined control sequence: \\wrong",
        r"one.md:11: .*equation not found: gone",
        r"one.md:13: .*Too many expansions",
        r"one.md:15: .*nested too deeply",
        r"two.md:3: .*Undefined control sequence: \\mine",
        r"two.md:3: .*expected '}'",
    ]:
        assert re.search(expected, output), output


@slow
def test_a_prose_edit_starts_no_javascript_engine_and_a_rebuild_is_never_stale(project):
    project.configure(parse={"myst_enable_extensions": ["amsmath", "dollarmath"]})
    page = "# One\n\n{} $\\def\\a{{{}}}$ $\\a$\n\n\\begin{{equation}}x\\end{{equation}}\n"
    project.pages(one=page.format("Old", 1))
    imports = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "py_mini_racer" in project.build(env=imports)
    project.pages(one=page.format("New", 1))
    assert "py_mini_racer" not in project.build(env=imports)

    project.pages(one=page.format("New", 2))
    project.build()
    rebuilt = soup(project, "one").section
    assert shown(soup(project, "one")) == ["", "2", "x"]
    shutil.rmtree(project.root / "_build")
    project.build()
    assert soup(project, "one").section == rebuilt

    project.pages(one="# One\n")
    project.build()
    assert not (project.site / "_static/katex").exists()


@slow
@pytest.mark.parametrize(
    "setting",
    [
        {"mathjax_path": "my-mathjax.js"},
        {"html_math_renderer": "mathjax"},
        {"mathjax3_config": {"loader": {"load": ["[tex]/physics"]}}},
    ],
)
def test_a_book_that_asks_for_mathjax_keeps_it(project, setting):
    project.configure(sphinx={"config": setting})
    project.pages(one="# One\n\n<center>$\\qty(x)$</center>\n")
    project.build()
    assert "mathjax" in soup(project, "one").select("script[src*=math]")[0]["src"]
    assert r"\(\qty(x)\)" in project.html("one")
    assert "katex" not in project.html("one")
