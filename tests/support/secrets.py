"""Pages that hold a marked secret in every place that an author takes to be private."""

import base64
import io
import json
import re
import zipfile

import nbformat
from nbformat import v4
from pypdf import PdfReader

from support.project import NOTEBOOK, cell

# The code prints a secret without spelling it, so the code may be shown while the output is not.
PRINTS = "print('sec' + 'ret{}'{})"
PROSE = """
<!-- secretblock -->

Kept <!-- secretinline --> words.

## A heading <!-- secretheading -->

Dashes <!-- secretdashes -- more --> and a gap <!-- secretfirst

```{code-cell} python
print("secretcommented")
```

secretlast --> afterwards, and `<!--` as code.

% secretpercent

[//]: # (secretlink)

| a |
| - |
| b | <!-- secretrow -->

```{only} instructor
secretonly
```

```{eval-rst}
.. secretrst
   secretmore
```

> - In a list <!-- secretlist
>   secretwrapped --> too.

<div title="<!-- an attribute -->">Boxed <!-- secretnested > x --></div>

<div>
<!--

secretparagraph

-->
</div>

```{note}
% secretdirective
Noted. <!-- secretnoted -->
```

$$
a = b % secrettex
$$

```html
<!-- a listing -->
```
"""
CELLS = [
    ("KEY = 'secretcell'\nprint(KEY)", "remove-cell"),
    ("KEY = 'secretspelling'", "Remove_Cell"),
    ("print('shown', 6 * 7)  # secretinput", "remove-input"),
    (PRINTS.format("output", ""), "remove-output"),
    (PRINTS.format("stdout", ""), "remove-stdout"),
    ("import sys\nprint('kept', 2)\n" + PRINTS.format("err", ", file=sys.stderr"), "remove_stderr"),
    ("from myst_nb import glue\nglue('g', 'sec' + 'retglue', display=False)", "plain"),
    ("rate = 0.25\n" + PRINTS.format("setup", ""), "remove-cell, notebook-setup"),
    ("import warnings\nwarnings.warn('careful')  # secretwarning", "remove-input"),
    ("def fail():\n    return 1 / 0  # secretframe", "remove-cell"),
    ("fail()", "raises-exception"),
    ("from IPython.display import HTML\nHTML('<b>Hi</b><!-- sec' + 'rethtml --' + '>')", "plain"),
    ("print('rate', rate)", "plain"),
]  # fmt: skip
REPOSITORY = {"url": "https://me:secret/token@github.com/me/book"}


def markdown_page():
    cells = "".join(cell(code, f":tags: [{tags}]\n") for code, tags in CELLS)
    removed = '\n+++ {"tags": ["remove-cell"]}\n\nsecretprose\n\n+++\n\nThe end.\n'
    unshown = "\n{nb-download}`text.ipynb`\n\n```{raw-cell}\nsecretraw\n```\n"
    front = NOTEBOOK.replace("kernelspec", "# secretfront\nkernelspec")
    return (
        front
        + "# Text\n"
        + PROSE
        + cell("1", "---\n# secretoption\ntags: []\n---\n")
        + cells
        + unshown
        + removed
    )


def jupyter_page():
    cells = [v4.new_markdown_cell("# Notebook\n" + PROSE.replace("\n", " \r\n"))]
    cells += [v4.new_code_cell(code, metadata={"tags": tags.split(", ")}) for code, tags in CELLS]
    cells[-1].outputs = [v4.new_output("stream", text="secretsaved")]
    cells[-1].metadata.executionInfo = {"user": "secretuser"}
    cells.append(v4.new_markdown_cell("secretprose", metadata={"tags": ["remove_cell"]}))
    kernel = {"name": "python3", "display_name": "Python 3"}
    return nbformat.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def _texts(name, data):
    yield data
    if name.endswith(".pdf") and data.startswith(b"%PDF"):
        yield " ".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages).encode()
    if name.endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        yield from map(archive.read, archive.namelist())
    yield from map(base64.b64decode, re.findall(rb";base64,((?:[\w+/]{4})+)", data))


def leaks(files):
    """Each secret in these files, with the name of the file."""
    return sorted(
        {
            (name, found.decode())
            for name, data in files.items()
            for text in _texts(name, data)
            for found in re.findall(rb"secret(?:/token|[a-z]{3,})\b", text)
        }
    )


def code_of(path):
    cells = json.loads(path.read_bytes())["cells"]
    return ["".join(one["source"]) for one in cells if one["cell_type"] == "code"]
