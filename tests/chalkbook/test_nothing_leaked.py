"""What the author removes, comments out or logs in with is in no published byte."""

import nbformat
import pytest
from nbclient import NotebookClient

from chalkbook.site.privacy.credentials import LOGIN
from support import secrets
from support.project import NOTEBOOK, Project, cell, contents

slow = pytest.mark.slow
STOCK = {
    "launch_buttons": {
        "colab_url": "https://colab.example",
        "jupyterhub_url": "https://hub.example/?token=secrethub",
    }
}


@pytest.fixture(scope="module", params=["chalkbook", "sphinx_book_theme"])
def book(request, tmp_path_factory):
    book = Project(tmp_path_factory.mktemp("private"))
    book.configure(
        repository=secrets.REPOSITORY,
        html={"baseurl": "https://secretlogin@example.org/", "use_edit_page_button": True},
        sphinx={"config": {"html_theme": request.param, "html_copy_source": True}},
        **STOCK,
    )
    book.pages(text=secrets.markdown_page(), plain="# Plain\n" + secrets.PROSE, notebook="")
    (book.root / "notebook.md").unlink()
    book.write("notebook.ipynb", secrets.jupyter_page())
    outputs = ["all"] if request.param == "chalkbook" else ["notebooks"]
    book.printed = book.build("--to", *outputs)
    return book


@slow
def test_no_secret_is_published(book):
    assert len(secrets.leaks(contents(book.root))) > 40, "the search finds them in the sources"
    assert secrets.leaks(contents(book.site)) == []
    assert "secret" not in book.printed


@slow
@pytest.mark.parametrize("page", ["text", "notebook"])
def test_all_that_is_shown_stays(book, page, tmp_path):
    shown = [
        "shown 42",
        "kept 2",
        "rate 0.25",
        "words.",
        "Boxed",
        "Noted.",
        "a listing",
        "afterwards",
    ]
    source = next((book.site / "_sources").glob(f"{page}.*")).read_text(encoding="utf-8")
    assert "<!-- a listing -->" in source and "print('rate', rate)" in source
    assert "an attribute" in book.html(page) and "github.com/me/book/edit" in book.html(page)
    path = book.site / "notebooks" / f"{page}.ipynb"
    for text in shown:
        assert text in book.html(page) and text in path.read_text(encoding="utf-8")
    assert "needs `fail` from" in book.printed
    notebook = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": tmp_path}})
    notebook.coalesce_streams = True  # a kernel may send one printed line in two parts
    assert "rate 0.25" in str(notebook.execute().cells)


@slow
def test_a_notebook_that_needs_removed_code_is_named(project):
    removed = cell("import math\nkey = unused = again = 1", ":tags: [remove-cell]\n")
    shown = cell("again = 2\nkey = key + again\n[math.pi for unused in 'a']")
    project.pages(a=NOTEBOOK + "# A\n" + removed + shown, b=NOTEBOOK + "# B\n" + removed)
    printed = project.build("--to", "notebooks")
    assert "a.md:1: note: this page's notebook needs `key`, `math` from" in printed
    assert "notebook-setup" in printed and "b.md:1" not in printed
    assert secrets.code_of(project.site / "notebooks/b.ipynb") == []


@slow
def test_a_slip_in_a_removing_tag_publishes_nothing(project):
    project.pages(a=NOTEBOOK + "# A\n" + cell("print('secretkey')", ":tags: [remove-cells]\n"))
    assert "a.md:10: ERROR" in (printed := project.fail())
    assert "did you mean `remove-cell`?" in printed
    assert secrets.leaks(contents(project.site)) == []


@pytest.mark.parametrize(
    ("written", "published"),
    [
        ("https://me:t0ken@host/a/b", "https://host/a/b"),
        ("https://t0ken@host/a/b", "https://host/a/b"),
        ("https://me@uni.edu:p@ss@host/a", "https://host/a"),
        ("https://me:a/b+c=@host/a", "https://host/a"),
        ("https://host:8000/@me/a", "https://host:8000/@me/a"),
        ("https://host/@me", "https://host/@me"),
        ('<a href="https://host">me@host</a>', '<a href="https://host">me@host</a>'),
    ],
)
def test_logins(written, published):
    assert LOGIN.sub("", written) == published
