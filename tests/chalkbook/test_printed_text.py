"""What is done to the text of an output, and what is left as its author wrote it."""

import pytest
from nbformat import v4

from chalkbook.content.displays.terminal import settle
from chalkbook.execution.steady import steady


def stream(text):
    return v4.new_output("stream", name="stdout", text=text)


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("abc\rX\n", "Xbc\n"),
        ("working |\b/\b-\bdone\n", "working done\n"),
        ("a\r\nb  \r\n", "a\r\nb  \r\n"),
        ("one\ntwo\n\x1b[2A\x1b[2Kthree\n", "three\ntwo\n"),
        ("long line\r\x1b[Kshort", "short\n"),
        ("gone\r    \r", ""),
        ("\x1b[?25l\x1b]8;;target\x1b\\link\x1b]8;;\x1b\\\n", "link\n"),
        ("\x1b[38;2;250;31;1mred\rR\x1b[m", "\x1b[31mRed\x1b[0m\n"),
        ("\r5it [00:00, 9.5it/s]\r7it [1:00:01,  1.20s/it]\n", "7it\n"),
        ("\r 50%|#  | 1.0M/2.0M [00:01<00:01, 1.1MB/s]", " 50%|█████     | 1.0M/2.0M\n"),
        ("\rthe train leaves [10:30]\n", "the train leaves [10:30]\n"),
    ],
)
def test_a_stream_is_replayed(written, left):
    assert "".join(output.text for output in settle([stream(written)])) == left


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("{root}/x.csv, {root}, {root}/ and {root}.", "x.csv, ., ./ and .."),
        ("{root}-data/x.csv {root}s {root}.zip {root} (old)/x", None),
        ("<td>/tmp/ipykernel_12/34.py:1</td>", "<td>ipykernel/34.py:1</td>"),
        ("my_ipykernel_1", None),
        ("<f at 0x7f00aa11bb22>", "<f at 0x...>"),
        ("Generator(PCG64) at 0x7F00AA11BB22", "Generator(PCG64) at 0x..."),
        ("<p>loaded at 0x00400000</p> at 0x00400000 -> main", None),
        ("<Chip at 0xC0FFEE>", None),
    ],
)
def test_only_what_tells_of_the_build_is_changed(tmp_path, written, left):
    (tmp_path / "book (old)").mkdir()
    written = written.format(root=tmp_path / "book")
    assert steadied(written, tmp_path / "book") == (left or written)


def test_a_number_that_looks_like_a_random_id_is_kept(tmp_path):
    table = steadied('<style>#T_12345 {}</style><table id="T_12345"><td>12345</td>', tmp_path)
    assert "T_12345" not in table
    assert "<td>12345</td>" in table


def steadied(text, root):
    notebook = {"cells": [{"outputs": [stream(text)]}], "metadata": {}}
    result = steady(notebook, root, "/scratch", salt="print('<Chip at 0xC0FFEE>')")
    return result["cells"][0]["outputs"][0]["text"]
