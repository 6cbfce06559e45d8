import re

import pytest

from support.project import NOTEBOOK, cell, run

pytestmark = pytest.mark.slow

CHART = "alt.Chart({data}, description='Two <bars>').mark_bar().encode(x='x:N')"
INLINE = CHART.format(data="alt.Data(values=[{'x': 'inline'}])")
BROKEN = f"{INLINE}.transform_filter('1 +* 2')"


def test_charts_are_svg_files_however_they_are_shown(project):
    project.write("data.csv", "x\nfrom-a-file\n")
    project.pages(
        a=NOTEBOOK + "# A\n" + cell(f"import altair as alt\n{INLINE}")
        + cell("alt.renderers.enable('html')\n" + CHART.format(data="'data.csv'"))
        + cell(f"from myst_nb import glue\nglue('bars', {INLINE}, display=False)")
        + cell(BROKEN, ":tags: [remove-output]\n") + cell(BROKEN, ":tags: [remove-cell]\n")
        + "\n```{glue:figure} bars\nGlued.\n```\n",
        b="# B\n\n```{glue} bars\n:doc: a.md\n```\n",
    )  # fmt: skip
    project.build()
    images = re.findall(r'<img alt="Two &lt;bars&gt;" class="chart" src="(.*?)"', project.html("a"))
    drawings = [(project.site / image).read_text() for image in images]
    assert [re.search(r">(inline|from-a-file)<", svg)[1] for svg in drawings] == [
        "inline",
        "from-a-file",
        "inline",
    ]
    assert 'alt="Two &lt;bars&gt;" src="data:image/svg+xml' in project.html("b")
    assert "vega" not in project.html("a") + project.html("b")


def test_a_chart_that_cannot_be_drawn_fails_the_build(project):
    project.pages(a=NOTEBOOK + "# A\n" + cell(f"import altair as alt\n{BROKEN}"))
    assert "a.md:9: WARNING: this chart cannot be drawn" in project.fail()


def test_a_chart_is_validated_though_one_like_it_was_valid(project):
    chart = "import altair as alt\nchart = alt.Chart({'values': [{'x': 1}]}).mark_bar()\n"
    project.pages(
        a=NOTEBOOK + "# A\n" + cell(chart + "chart.encode(x={'field': 'x', 'type': 'nominal'})"),
        b=NOTEBOOK + "# B\n" + cell(chart + "chart.encode(x=alt.X('x:N').scale(zerro=True))"),
    )
    result = run("chalkbook", "build", project.root, env={"CHALKBOOK_WORKERS": "1"})
    assert "b.md:" in result.stdout and "zerro" in result.stdout
    assert "a.md:9" not in result.stdout and result.returncode == 1
