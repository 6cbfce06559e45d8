"""What cells show. One book holds every case, and is built twice, in two folders and time zones."""

import base64
import json
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat import v4

from support.browser import sideways_scroll
from support.project import NOTEBOOK, Project, cell, differing

pytestmark = pytest.mark.slow

VIEW = "application/vnd.jupyter.widget-view+json"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="  # noqa: E501
BARS = """import sys, time
from tqdm import tqdm, auto
for i in tqdm(range(3), desc="outer", ncols=70):
    for j in tqdm(range(2), leave=False):
        time.sleep(0.04)
    display(i)"""
TEXT = (
    cell(BARS)
    + cell("for i in auto.tqdm(range(4), 'auto'):\n    list(auto.trange(2, leave=False))")
    + cell("bar = tqdm(total=10, postfix={'loss': 1})\nbar.update(5)")
    + cell(r"print('\x1b[91mred\x1b[0m \x1b[1;32mgreen\x1b[0m \x1b[44mon blue\x1b[0m')")
    + cell("import os\nprint(os.getcwd() + '/x.csv', object(), 'stored at 0x' + 'DEAD' * 2)")
    + cell("from IPython.display import HTML, JSON\ndisplay(HTML(''), JSON({'a': 1}))")
    + cell("display({'application/vnd.holoviews_exec.v0+json': ''}, raw=True)")
    + cell("display({'application/x-odd': 'x', 'text/plain': 'its text'}, raw=True)")
    + cell("display({'application/x-odd': 'x'}, raw=True)", ":tags: [remove-output]\n")
    + cell("print(*range(80), sep='\\n')", ":tags: [scroll-output]\n")
    + cell("x = 1\n" * 60, ":tags: [scroll-input]\n")
    + cell("print('wide')", ":tags: [full-width]\n")
    + cell("print('aside')", ":tags: [margin]\n")
    + cell("print('folded')", ":tags: [hide-output]\n")
)
PICTURES = (
    cell(
        "import matplotlib.pyplot as plt\nfrom myst_nb import glue\nplt.plot([1, 2])\n"
        "plt.gca().set(title='Wages', xlabel='educ', ylabel=r'$\\beta_1$')\n"
        "glue('wages', plt.gcf(), display=False)"
    )
    + cell("plt.title('Unused');", "---\nmystnb:\n  image:\n    alt: My own\n---\n")
    + cell("plt.plot([3]);", "---\nmystnb:\n  figure:\n    caption: A caption\n---\n")
    + cell(f"from IPython.display import Image\nImage({base64.b64decode(PIXEL)}, alt='Dot')")
)
PLOTS = (
    cell(
        "import plotly.graph_objects as go, plotly.io as pio\n"
        "fig = go.Figure(go.Bar(y=[1, 2], name='$x_1$'), {'title': 'Bars </script>'})\nfig.show()"
    )
    + cell("fig")
    + cell("pio.renderers.default = 'notebook'\nfig.show()")
    + cell("pio.renderers.default = 'notebook_connected'\nfig.show()")
    + cell("go.Figure(go.Choropleth(locations=['FRA'], z=[1]))")
)
LATE_SECRET = "display(box := w.Text())\nbox.value = 'SEC' + 'RET'"
WIDGETS = (
    cell(
        "import ipywidgets as w\na, b = w.IntSlider(7, description='$x^2$'), w.IntText(7)\n"
        "w.jslink((a, 'value'), (b, 'value'))\nfrom tqdm import trange\n"
        "with (out := w.Output()):\n    list(trange(2))\n"
        "w.VBox([a, b, w.Button(icon='check'), out])"
    )
    + cell(LATE_SECRET, ":tags: [remove-output]\n")
    + cell(LATE_SECRET, ":tags: [remove-cell]\n")
    + cell("unshown = w.Text('SEC' + 'RET')")
)
DATES = """import altair as alt, pandas as pd
days = ["2020-01-01", "2020-02-01", "2020-03-01"]
def chart(dates):
    frame = pd.DataFrame({"d": dates, "y": [1, 2, 3]})
    return alt.Chart(frame).mark_bar().encode(x="yearmonth(d):O", y="y")
naive = pd.to_datetime(days)
for dates in (days, naive, naive.tz_localize("UTC"), ["Jan 1 2020", "Feb 1 2020", "Mar 1 2020"]):
    display(chart(dates))
k = alt.param("k", value=0, bind=alt.binding_range(min=0, max=1))
chart(days).transform_filter("month(datum.d) >= k && year(datum.d) == 2020").add_params(k)"""
CHANCE = """base = alt.Chart(pd.DataFrame({"y": range(30)})).encode(y="y:Q")
jitter = base.transform_sample(9).transform_calculate(x="random()").mark_point().encode(x="x:Q")
display(base.mark_errorbar(extent="ci"), jitter)"""


def saved(*outputs):
    cells = [v4.new_code_cell("pass", outputs=[output]) for output in outputs]
    return nbformat.writes(v4.new_notebook(cells=[v4.new_markdown_cell("# Saved"), *cells]))


def shown(data):
    return v4.new_output("display_data", data)


OLD_PLOTLY = """<div><div id="a1" class="plotly-graph-div"></div><script>require(["plotly"],
function(Plotly) { Plotly.newPlot( "a1", [{"type": "bar", "y": [1]}], {}, {}) })</script></div>"""
SAVED = saved(
    v4.new_output(
        "stream",
        name="stderr",
        text="\r  0%|   | 0/2 [00:00<?, ?it/s]\r100%|███| 2/2 [00:01<00:00,  1.9it/s]\n",
    ),
    shown({VIEW: {"model_id": "gone"}, "text/plain": "  0%|   | 0/2 [00:00<?, ?it/s]"}),
    shown({"image/png": PIXEL, "text/plain": "<Figure size 640x480 with 1 Axes>"}),
    shown({"text/html": "<script>window.PlotlyConfig = {}; requirejs.config({})</script>"}),
    shown({"text/html": OLD_PLOTLY}),
    shown({"application/vnd.plotly.v1+json": {"data": [{"type": "bar", "y": [1]}]}}),
)


FRAMES = [
    r"import pandas as pd; frame = pd.DataFrame({r'$\hat\beta_1$': [1.5]}); frame",
    "frame.style.highlight_max()",
]


def make(root, zone):
    project = Project(root)
    project.configure(sphinx={"config": {"html_theme": "chalkbook"}})
    pages = {"text": TEXT, "pictures": PICTURES, "plots": PLOTS, "widgets": WIDGETS}
    pages["frames"] = "".join(map(cell, FRAMES))
    pages["charts"] = cell(DATES) + cell(CHANCE)
    project.pages(
        **{name: f"{NOTEBOOK}# {name}\n{cells}" for name, cells in pages.items()},
        glued="# Glued\n\n```{glue} wages\n:doc: pictures.md\n```\n",
        saved="",
    )
    (root / "saved.md").unlink()
    project.write("saved.ipynb", SAVED)
    project.build("--to", "slides", "--to", "notebooks", env={"TZ": zone})
    return project


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return make(tmp_path_factory.mktemp("displays") / "book", "America/Chicago")


def select(book, page, selector):
    return BeautifulSoup(book.html(page), "html.parser").select(selector)


def printed(book, page):
    return [pre.text.strip() for pre in select(book, page, ".cell_output pre")]


def test_another_build_in_another_zone_has_the_same_bytes(book, tmp_path):
    assert differing(book.site, make(tmp_path / "other", "Asia/Tokyo").site) == []


def test_text_reads_as_a_terminal_leaves_it(book):
    assert printed(book, "text")[:10] == [
        "outer: 100%|██████████| 3/3",
        *"012",
        "auto: 100%|██████████| 4/4",
        "50%|█████     | 5/10 [loss=1]",
        "red green on blue",
        "x.csv <object object at 0x...> stored at 0xDEADDEAD",
        '{\n  "a": 1\n}',
        "its text",
    ]
    assert printed(book, "saved") == ["100%|██████████| 2/2"]


def test_pictures_have_alt_text(book):
    def alts(page):
        return [image["alt"] for image in select(book, page, "main img")]

    assert alts("pictures") == ["Plot: Wages. beta 1 against educ", "My own", "A caption", "Dot"]
    assert alts("glued") == alts("pictures")[:1]
    assert alts("saved") == ["A picture made by this page's code"]
    assert alts("charts")[0] == "A chart of y against d"


def test_months_are_those_of_the_data(book):
    for image in select(book, "charts", "img.chart")[:5]:
        months = re.findall(r">(\w+ 20\d\d)<", (book.site / image["src"]).read_text("utf-8"))
        assert months == ["Jan 2020", "Feb 2020", "Mar 2020"]


def test_a_lab_agrees_with_its_figure_in_another_zone(book, visit):
    page = visit(book.site, "index.html")
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setTimezoneOverride", {"timezoneId": "America/Chicago"})
    page.goto(page.server.url + "charts.html")
    page.get_by_role("button", name="Explore this figure").click()
    drawing = page.wait_for_selector(".lab-frame svg").text_content()
    assert re.findall(r"[A-Z]\w\w 20\d\d", drawing) == ["Jan 2020", "Feb 2020", "Mar 2020"]
    assert page.evaluate("new Date(2020, 0, 1).getTimezoneOffset()") == 360


def test_only_the_pages_that_need_a_library_load_it(book):
    def users(folder):
        return sorted(p.stem for p in book.site.glob("*.html") if folder in book.html(p.stem))

    assert users("_plotly/") == ["plots", "saved"]
    assert users("_widgets/") == users("widget-state") == ["widgets"]
    assert len(book.html("plots")) < 100_000


def test_tex_in_a_plotly_label_is_spelt_out(book):
    figures = [json.loads(one.string) for one in select(book, "plots", ".cell-plotly script")]
    assert [figure["data"][0]["name"] for figure in figures[:4]] == ["x₁"] * 4


@pytest.mark.parametrize(("name", "count"), [("plots", 5), ("saved", 2)])
def test_plotly_draws_from_the_site(book, visit, name, count):
    page = visit(book.site, f"{name}.html", width=375)
    figures = page.locator(".cell-plotly").all()
    assert len(figures) == count
    for figure in figures:
        figure.scroll_into_view_if_needed()
        figure.locator(".point path, .choroplethlocation[d]").first.wait_for()
    assert sideways_scroll(page) == 0


def test_widgets_work_from_the_site(book, visit):
    page = visit(book.site, "widgets.html")
    page.locator(".widget-text input").fill("9")
    page.keyboard.press("Enter")
    page.locator(".widget-readout", has_text="9").wait_for()
    assert not page.locator(".on-the-web").is_visible()
    assert page.locator(".widget-slider .widget-label").inner_text() == "x²"
    assert page.locator(".widget-output pre").inner_text().strip() == "100%|██████████| 2/2"


def test_a_widget_that_is_not_shown_is_not_published(book):
    files = [file for file in book.site.rglob("*") if file.suffix in (".html", ".ipynb")]
    assert [file.name for file in files if "SECRET" in file.read_text("utf-8")] == []


def test_slides_and_notebooks_keep_what_is_interactive(book):
    assert book.html("slides/plots").count("figure is on the web page") == 5
    assert "widget is on the web page" in book.html("slides/widgets")
    cells = json.loads((book.site / "notebooks/plots.ipynb").read_bytes())["cells"]
    bundles = [output["data"] for cell in cells for output in cell.get("outputs", [])]
    assert ["on the web page" in "".join(one["text/plain"]) for one in bundles] == [True] * 5
    assert "application/vnd.plotly.v1+json" in bundles[0]


def test_tags_and_colours_work_in_the_theme(book, visit):
    page = visit(book.site, "text.html", width=1600)
    for box in (".tag_scroll-output .cell_output", ".tag_scroll-input .cell_input"):
        page.locator(f"{box}[tabindex='0']").press("End")
        page.wait_for_function("box => document.querySelector(box).scrollTop > 100", arg=box)
    column, wide, aside = (
        page.locator(one).bounding_box() for one in ("main", ".tag_full-width", ".tag_margin")
    )
    assert wide["width"] > column["width"] + 200
    assert aside["x"] > column["x"] + column["width"]
    assert not page.locator(".tag_hide-output .cell_output").is_visible()
    colours = page.locator(".cell_output .-Color").evaluate_all(
        "spans => spans.map(span => getComputedStyle(span).color)"
    )
    assert len(set(colours)) == 3
    assert sideways_scroll(page) == 0


def test_a_frame_has_its_maths_typeset_and_a_styled_one_is_legible_in_the_dark(book, visit):
    assert [tex.text for tex in select(book, "frames", "th annotation")] == [r"\hat\beta_1"] * 2
    marked = visit(book.site, "frames.html", dark=True).locator("table[id^=T_] td")
    assert marked.evaluate("td => getComputedStyle(td).backgroundColor") == "rgb(255, 255, 0)"
    assert marked.evaluate("td => getComputedStyle(td).color") == "rgb(31, 33, 36)"


def test_what_cannot_be_shown_is_reported_with_its_line(project):
    front = NOTEBOOK.replace("python3", "ir\n  language: R\n  display_name: R")
    project.configure(execute={"execute_notebooks": "off"})
    project.pages(r=front + "# R\n" + cell("x <- 1", ":tags: [live]\n"), saved="")
    (project.root / "saved.md").unlink()
    text = saved(
        shown({"application/geo+json": {"a": 1}, "text/plain": "<IPython.display.GeoJSON object>"}),
        shown({VIEW: {"model_id": "gone"}, "text/plain": "IntSlider(value=0)"}),
    )
    project.write("saved.ipynb", text)
    said = project.fail()
    assert re.search(r"r.md:1\d: WARNING: Live cells are Python, and this page is in R", said)
    faults = re.findall(r"saved.ipynb:(\d+): WARNING: (.*)", said)
    expected = ["of type application/geo+json", "saved without its state"]
    sources = [at for at, line in enumerate(text.splitlines(), 1) if '"pass"' in line]
    for (line, message), words, source in zip(faults, expected, sources, strict=True):
        assert words in message
        assert abs(int(line) - source) <= 1
