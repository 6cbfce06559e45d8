"""A page reads as its author meant it, or the build says why not."""

import base64
import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat import v4

from chalkbook.content.derivations.markdown import read_blocks
from support.project import Project, differing, run

slow = pytest.mark.slow


def showing(data):
    return v4.new_code_cell("pass", outputs=[v4.new_output("display_data", data)])


TABLE = "| a | b |\n|---|---|\n"
# What is written, and what is read, with ‹inline› and «displayed» formulas.
READINGS = [
    ("So\n$$\na = b\n$$\nand on.", "So «a = b» and on."),
    ("So $$a=b$$ and $$c$$.", "So «a=b» and «c» ."),
    ("$$a$$ and $$b$$", "«a» and «b»"),
    ("$$\na\n$$ where\n\nnext\n\n$$\nb\n$$", "«a» where next «b»"),
    ("So $$a\n- b\n+ c\n=\nd$$ holds", "So «a - b + c = d» holds"),
    ("- one\n$$\na\n- b\n$$\n- two", "one «a - b» two"),
    ("> So\n> $$\n> a\n> $$", "So «a»"),
    ("**So $$a$$**", r"So ‹\displaystyle a›"),
    ("$a$$b$ and $\\text{if $x$}$", r"‹a›‹b› and ‹\text{if $x$}›"),
    ("\\begin{align}\na &= b\n\\end{align}", r"«\begin{align*} a &= b \end{align*}»"),
    ("So\n\\begin{equation}\na\n- b\n\\end{equation}\nand on.", "So «a - b» and on."),
    ("1. So \\begin{equation*}a_1*b_2*c\\end{equation*} too", "So «a_1*b_2*c» too"),
    ("\\begin{equation}a\\end{equation} or\n\n\\begin{equation}b\\end{equation}", "«a» or «b»"),
    ("So\n$$\n\\begin{equation}a\\end{equation}\n$$", "So «a»"),
    ("\\begin{cases} a \\end{cases}", r"«\begin{cases} a \end{cases}»"),
    ("```{note}\nSo\n\\begin{equation}a\\end{equation}\n```", "Note So «a»"),
    (
        r"\begin{equation}a\label{own}\tag{Z}\end{equation} \eqref{own}",
        r"«a\label{own}\tag{Z}» (Z)",
    ),
    (r"\(x^2\), \(n\) and \[ y = 2x \]", "‹x^2›, ‹n› and «y = 2x»"),
    ("\\[\nwage = a\n+ b\n\\]", "«wage = a + b»"),
    (r"\(E[x](y)\) and \(wage\times 2\)", r"‹E[x](y)› and ‹wage\times 2›"),
    (r"\(wage\) on \(x_1\)", "‹wage› on ‹x_1›"),
    ("So $a\n+ b$ and $$c$$ (1)", "So ‹a + b› and «c» (1)"),
    (r"\\(x\\) and \\[y\\]", "‹x› and «y»"),
    (r"\[1\], \[2, 3\], \[sic\], x\[i+1\], \[my_name\]", "[1], [2, 3], [sic], x[i+1], [my_name]"),
    (r"\(see below\), file\(s\), \(2020\), \[$x$\]", "(see below), file(s), (2020), [‹x›]"),
    (TABLE + "| $E[u|x]$ | last |", "a b ‹E[u|x]› last"),
    ("| $|x|$ | b |\n|---|---|\n| $5 | $ P(a | b) $ |", "‹|x|› b $5 ‹P(a | b)›"),
    (TABLE + "| `a|b` | $$ |\n| US$ | A$ | |", "a b a|b $$ US$ A$"),
    (TABLE + "| $$x$$ | y |", r"a b ‹\displaystyle x› y"),
    (r"\\$5 to \\$10, or \$20", "$5 to $10, or $20"),
    (r"<div>\$5 <code>\$</code></div>", r"$5 \$"),
    ("<center>$a<b$ costs $5 or $6</center>", "‹a<b› costs $5 or $6"),
    ("<div>\n$$a &lt; b$$ <code>$c$</code> \\(d\\)\n</div>", "«a < b» $c$ ‹d›"),
    ("<table><tr><td>$5</td> <td>$\\alpha$</td></tr></table>", r"$5 ‹\alpha›"),
    ("-\u00a0one\n-\u00a0two\n\n1.\u00a0three", "one two three"),
    (r"$\sigma^2_\hat\beta$ $x_\max^\sqrt2$", r"‹\sigma^2_\hat\beta› ‹x_\max^\sqrt2›"),
    (r"$\sum_\limits{i=1}^n x_\rm a$", r"‹\sum\limits_{i=1}^n x_{\rm a}›"),
    (r"$\cancelto{0}{x} \enclose{box}{y}$", r"‹\cancelto{0}{x} \boxed{y}›"),
    (r"$\definecolor{sky}{RGB}{0,128,255}a$ $\color{sky}b$", r"‹a› ‹\color{#0080ff}b›"),
    (r"$\color{BrickRed}a$", r"‹\color{#b6321c}a›"),
    ("[Back](#Case-1)", "Back"),
    ("[Data](ftp://example.org/a.csv), [call](tel:123)", "Data, call"),
    (r"$\textcolor[rgb]{1,0,0}{a}$", r"‹\textcolor{#ff0000}{a}›"),
    (r"$\begin{array}{*{2}{c}p{1cm}}a\end{array}$", r"‹\begin{array}{ccl}a\end{array}›"),
    (r"`$$ \alpha`, <code>\begin{align}</code>, \$\$", r"$$ \alpha, \begin{align}, $$"),
    ("$2^k$0, $1 - p$5 and $2^{n}$1", "‹2^k›0, ‹1 - p›5 and ‹2^{n}›1"),
    (r"$5\% \text{ or 6%}$", r"‹5\% \text{ or 6\%}›"),
    ("~~wrong~~ right", "~wrong~ right"),
    ('One\n\n% note\n%timeit too\n\n%TODO\n\n+++\n\n+++ {"a": 1}\n\ntwo', "One two"),
    ("Half\n\\% shown", "Half % shown"),
    ("```{r}\nx <- 1\n```\n```{python}\ny\n```\n```{r a, echo=F}\nz\n```", "x <- 1 y z"),
    ("{{ course }} and\n\n{{ course | upper }}", "Econ and ECON"),
    *(
        (text, text)
        for text in [
            r"C:\beta\sum_1, data\alpha, .\bin, %HOME%\pi, D:\My Files (x86)\log and \n or \t",
            "It costs $5, or US$6.",
            "Rated $$ or $$$.",
            "From $5-$10, $5k/$6k or $5 to A$6.",
            "+++ great idea",
            "See https://x.org/?$top=1&$skip=2 or https://x.org/A(1)?$top=1&$skip=2",
            "It is $5 at https://x.org/?$top=1",
        ]
    ),
]
# What is written, the line within it of the fault, and the cause.
FAULTS = [
    ("A line,\nand $\\hat\\beta is open.", 2, r"the formula that \$ opens is not closed"),
    ("The $\\hat\\beta is like $x$ here.", 1, r"the formula that \$ opens is not closed"),
    ("$$a$$ then\nsome\nstray $$ signs", 3, r"this \$\$ has no partner"),
    ("$$\na\n\nThen the text goes on.\n\n$$\nb\n$$", 1, r"this \$\$ has no partner"),
    (r"So \[ y = 2x", 1, r"the formula that \\\[ opens is not closed"),
    ("So\n\\begin{align}\na", 2, r"\\begin\{align\} has no \\end\{align\}"),
    ("```{note}\nOne\n\\frac{a}{b}\n```", 3, r"\\frac is outside any formula"),
    ("<div>\nOne\n\\alpha\n</div>", 3, r"\\alpha is outside any formula"),
    ("<div>\n$\\nosuch$\n</div>", 2, "Undefined control sequence"),
    (TABLE + "| 1 | 2 |\n| 1 | 2 | 3 |", 4, "3 cells and its header has 2.*lose: 3"),
    ('<center>\n<img src="gone.png">\n</center>', 2, "gone.png is not in the site"),
    ('A film:\n<video src="gone.mp4"></video> here', 2, "gone.mp4 is not in the site"),
    ("See\n![](attachment:gone.png)", 2, "attachment:gone.png"),
    (r"$\definecolor{a}{rgb}{2,0,0}$", 1, "no colour in the model rgb"),
    ("So\n$5% \\cdot x$", 2, "the % of 5% starts a comment"),
    ("$$\na\n= 12% b\n$$", 3, "the % of 12% starts a comment"),
    ("It explains 40\n% of the variance.", 2, "would vanish as a comment.*% of the variance"),
    ('<div style="background:url(lost.png)">a</div>', 1, "lost.png is not in the site"),
    ('<a href="gone.csv">a</a>', 1, "gone.csv is not in the site: there is no such file"),
    ('<a href="_draft.md">a</a>', 1, "_draft.md is not in the site: a page's source"),
    ('<embed src="index.md">', 1, "index.md is not in the site: a page's source"),
    ("[a](index.md#Nowhere)", 1, "local id not found"),
    ("{{ unknown }}", 1, "'unknown' is undefined"),
]
# A notebook's cell or LaTeX output, and what is read.
IN_NOTEBOOK = [
    *(
        (v4.new_markdown_cell(text), " ".join(text.split()))
        for text in [
            "%timeit times a statement.",
            "Start with\n%%time or\n%matplotlib inline",
            "It explains 40\n% of the variance.",
            "Write {{name}}, {{ a b }} or\n\n{{ user.name }}",
        ]
    ),
    *(
        (showing({"text/latex": text}), read)
        for text, read in [
            (r"The mean is $\mu = 3$ and more", r"The mean is ‹\mu = 3› and more"),
            ("% note\nSo $$a$$ for \\$5 in *all*\n", "So «a» for $5 in *all*"),
            ("$a$ and $b$", "‹a› and ‹b›"),
            (r"Then \begin{equation}a\end{equation}", "Then «a»"),
            ("Only words", "Only words"),
            (r"$\displaystyle a$", r"«\displaystyle a»"),
            (r"y = \begin{cases}a\end{cases}", r"«y = \begin{cases}a\end{cases}»"),
        ]
    ),
]
UNCLEAR = [
    (v4.new_markdown_cell("A line\n% change in it"), "would vanish as a comment.*% change in it"),
    (v4.new_markdown_cell("- % growth"), "would vanish as a comment.*% growth"),
    (v4.new_markdown_cell("%edit this"), "would vanish as a comment.*%edit this"),
    (
        showing({"text/latex": r"\emph{A} $x$"}),
        r"\\emph is outside any formula",
    ),
]
PICTURES = """
<img src="img/a.png" width="100" id="plain">

<center><a href="img/a.png" id="link"><IMG id="nested" SRC=img/a.png></a></center>

In a line <img id="spaced" src='img/b%20c.png?raw=true'>, and ![quoted](<img/b c.png>).

<video id="poster" poster="/part/img/a.png"><source id="film" src="img/d.mp4"></video>

<p><img id="static" src="../_static/e.png"> <!-- <img src="gone.png"> --></p>

<div id="styled" style="color: red; background: url('img/a.png')">A</div>

<style>/* url(gone.png) */ #styled { background: url(img/a.png) }</style>

<a id="data" href="data.csv">Data</a> <a id="foo"></a> <a name="Bar"></a>

[to id](#foo) [to name](#Bar) [to heading](../notebook.ipynb#My-Section)
<a href="../index.md">to page</a> <a href="../notebook.ipynb#My-Section">to section</a>
<a href="#Pictures">to top</a> <a href="../page.html">to built</a> <a href="/else">to host</a>

```{only} teacher
<p><img src="gone.png"></p>
```
"""
FRAME = (
    "<table><tr><th>$\\hat\\beta_1$</th> <td>$5</td> <td>$10</td> <td>$5 - $10</td> <td>$$</td> "
    "<td>$AAPL and $MSFT</td> <td>$\\alpha ...</td></tr></table><style>a[href$=x] {} $x$</style>"
)
# The LaTeX is not shown, so it is no fault that it could not be.
FILE_LINK = {
    "text/html": "<a href='part/data.csv' target='_blank'>data.csv</a><br>",
    "text/latex": r"See the \emph{file}",
}
COURSE = {"myst_substitutions": {"course": "Econ"}}
BOOKS = {
    "ours": {"parse": COURSE, "sphinx": {"config": {"html_theme": "chalkbook"}}},
    "stock": {
        "parse": {"myst_enable_extensions": ["amsmath", "html_image", "substitution"], **COURSE},
        "sphinx": {"extra_extensions": ["chalkbook"]},
    },
}


def pasted(text, data):
    attachments = {"image 1.png": {"image/png": base64.b64encode(data).decode()}}
    return v4.new_markdown_cell(text, attachments=attachments)


def write_book(project):
    cases = [f"## Case {number}\n\n{text}" for number, (text, _) in enumerate(READINGS)]
    page = "\n\n".join(["# Page", *cases, "##\u00a0Pasted\nSo\n$$\na\n$$ (after-text)\n"])
    project.pages(page=page, notebook="", **{"part/pictures": "# Pictures\n" + PICTURES})
    (project.root / "notebook.md").unlink()
    outputs = [v4.new_output("display_data", {"text/html": FRAME})]
    cells = [
        *map(v4.new_markdown_cell, ["# Notebook", *cases, "## Frame"]),
        v4.new_code_cell("frame", outputs=outputs),
        v4.new_markdown_cell("## Norm\n\n" + TABLE + r"| $\|x\|$ | y |"),
        pasted("## Pasted\n\n![one](attachment:image%201.png)", b"one"),
        pasted('<p><img alt="two" src="attachment:image 1.png"></p>', b"two"),
        v4.new_markdown_cell("## My Section\n\n[to other id](part/pictures.md#foo)"),
        showing(FILE_LINK),
    ]
    for number, (cell, _) in enumerate(IN_NOTEBOOK):
        cells += [v4.new_markdown_cell(f"## Cell {number}"), cell]
    project.write("part/data.csv", "1,2")
    project.write("notebook.ipynb", nbformat.writes(v4.new_notebook(cells=cells)))
    for name in ("part/img/a.png", "part/img/b c.png", "part/img/d.mp4", "_static/e.png"):
        project.write(name, name)


@pytest.fixture(scope="module", params=BOOKS)
def book(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("markdown"))
    project.configure(execute={"execute_notebooks": "off"}, **BOOKS[request.param])
    write_book(project)
    command = "chalkbook" if request.param == "ours" else "jupyter-book"
    result = run(command, "build", project.root)
    assert result.returncode == 0, result.stdout
    pages = ("page", "notebook", "part/pictures")
    project.soup = {page: BeautifulSoup(project.html(page), "html.parser") for page in pages}
    return project


def reading(section):
    section = BeautifulSoup(str(section), "html.parser")
    assert not section.select("p div")
    for tag in section.select("h2, .eqno, style, .cell_input"):
        tag.extract()
    for tag in section.select("s"):
        tag.replace_with(f"~{tag.text}~")
    for tag in section.select(".math"):
        tex = tag.annotation.text.strip()
        tag.replace_with(f" «{tex}» " if tag.name == "div" else f"‹{tex}›")
    return " ".join(section.get_text().split())


def served(book, page, selector, attribute="src"):
    address = book.soup[page].select_one(selector)[attribute].replace("%20", " ")
    return ((book.site / page).parent / address).read_bytes().decode()


@slow
@pytest.mark.parametrize("number", range(len(READINGS)))
def test_a_page_and_a_notebook_read_as_meant(book, number):
    for page in ("page", "notebook"):
        assert reading(book.soup[page].find(id=f"case-{number}")) == READINGS[number][1]


@slow
@pytest.mark.parametrize("number", range(len(IN_NOTEBOOK)))
def test_a_notebook_reads_as_in_jupyterlab(book, number):
    assert reading(book.soup["notebook"].find(id=f"cell-{number}")) == IN_NOTEBOOK[number][1]


@slow
@pytest.mark.parametrize(
    ("page", "text", "address"),
    [
        ("part/pictures", "to id", "#foo"),
        ("part/pictures", "to name", "#Bar"),
        ("part/pictures", "to heading", "../notebook.html#my-section"),
        ("part/pictures", "to page", "../index.html"),
        ("part/pictures", "to section", "../notebook.html#my-section"),
        ("part/pictures", "to top", "#pictures"),
        ("part/pictures", "to built", "../page.html"),
        ("part/pictures", "to host", "/else"),
        ("notebook", "to other id", "part/pictures.html#foo"),
    ],
)
def test_a_link_reaches_its_page_and_anchor(book, page, text, address):
    assert book.soup[page].find("a", string=text)["href"] == address


@slow
def test_a_picture_in_css_is_in_the_site(book):
    page = book.soup["part/pictures"]
    picture = page.select_one("#nested")["src"]
    assert page.select_one("#styled")["style"] == f"color: red; background: url('{picture}')"
    assert f"background: url({picture})" in page.select_one("section style").string


@slow
def test_a_heading_may_have_a_no_break_space_and_a_display_after_text_a_label(book):
    assert book.soup["page"].select("#pasted > h2")
    assert book.soup["page"].select("#equation-after-text .eqno")


@slow
def test_a_link_reaches_a_heading_by_its_words(book):
    assert book.soup["notebook"].find("a", string="Back")["href"] == "#case-1"


@slow
def test_a_table_from_a_cell_has_its_maths_typeset_and_its_data_left_alone(book):
    frame = book.soup["notebook"].select_one("#frame div.output.text_html")
    assert reading(frame) == r"‹\hat\beta_1› $5 $10 $5 - $10 $$ $AAPL and $MSFT $\alpha ..."


@slow
def test_a_double_bar_in_a_notebooks_table_is_a_norm(book):
    assert reading(book.soup["notebook"].find(id="norm")) == r"a b ‹\|x\|› y"


@slow
@pytest.mark.parametrize(
    ("page", "selector", "attribute", "content"),
    [
        ("part/pictures", "section img", "src", "part/img/a.png"),
        ("part/pictures", "#nested", "src", "part/img/a.png"),
        ("part/pictures", "#link", "href", "part/img/a.png"),
        ("part/pictures", "section p img", "src", "part/img/b c.png"),
        ("part/pictures", "[alt=quoted]", "src", "part/img/b c.png"),
        ("part/pictures", "#poster", "poster", "part/img/a.png"),
        ("part/pictures", "#film", "src", "part/img/d.mp4"),
        ("part/pictures", "#static", "src", "_static/e.png"),
        ("part/pictures", "#data[href$='/data.csv']", "href", "1,2"),
        ("notebook", ".cell_output a", "href", "1,2"),
        ("notebook", "[alt=one]", "src", "one"),
        ("notebook", "[alt=two]", "src", "two"),
    ],
)
def test_each_picture_is_in_the_site(book, page, selector, attribute, content):
    assert served(book, page, selector, attribute) == content


@slow
def test_a_rebuild_follows_a_picture_and_equals_a_clean_build(project, tmp_path_factory):
    project.configure(**BOOKS["ours"])
    one = '# One\n\n<p><img src="a.png" alt="A"> $x$ <a href="a.csv">B</a></p>\n\n[C](two.md#C)\n'
    project.pages(one=one, two="")
    for content, anchor in (("old", "## C"), ("new", '<a id="C"></a>')):
        project.write("two.md", f"# Two\n\n{anchor}\n")
        project.write("a.csv", content)
        project.write("a.png", content)
        project.build()
    assert [file.read_text() for file in project.site.glob("_files/*")] == ["new"]
    rebuilt = shutil.copytree(project.site, tmp_path_factory.mktemp("rebuilt") / "html")
    project.build("--clean")
    assert differing(rebuilt, project.site) == []


@pytest.fixture(scope="module")
def complaints(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("faults"))
    project.configure(execute={"execute_notebooks": "off"}, **BOOKS["ours"])
    pages = {f"p{n}": f"# Page\n\n{text}\n" for n, (text, _, _) in enumerate(FAULTS)}
    project.pages(**pages, unclear="")
    (project.root / "unclear.md").unlink()
    cells = [v4.new_markdown_cell("# Unclear"), *(cell for cell, _ in UNCLEAR)]
    project.write("unclear.ipynb", nbformat.writes(v4.new_notebook(cells=cells)))
    project.write("_draft.md", "# Draft\n")
    return project.fail()


@slow
@pytest.mark.parametrize("number", range(len(FAULTS)))
def test_what_would_be_garbled_fails_with_its_line_and_cause(complaints, number):
    _, line, cause = FAULTS[number]
    assert re.search(rf"p{number}\.md:{line + 2}: .*{cause}", complaints), complaints


@slow
@pytest.mark.parametrize("cause", [cause for _, cause in UNCLEAR])
def test_what_is_unclear_in_a_notebook_fails_with_its_cause(complaints, cause):
    assert re.search(rf"unclear\.ipynb.*\d.*{cause}", complaints), complaints


def test_the_checker_sees_the_displays_that_the_build_does(tmp_path):
    (tmp_path / "page.md").write_text("So\n$$\na = b\n$$ (one)\nand \\[ c = d \\]\n")
    blocks = read_blocks(tmp_path / "page.md")
    assert [(block.kind, block.label) for block in blocks] == [("display", "one"), ("display", "")]
