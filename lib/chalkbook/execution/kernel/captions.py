"""Describe a matplotlib figure by the words that are on it."""

from typing import Any


def describe(figure: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """No MIME type, and metadata that holds the alt text, as IPython's formatter takes them."""
    sentences = [text.get_text() for text in figure.texts]
    for axes in figure.axes:
        if axes.get_label() == "<colorbar>":
            continue
        titles = [axes.get_title(side) for side in ("left", "center", "right")]
        x, y = axes.get_xlabel(), axes.get_ylabel()
        sentences += [*titles, f"{y} against {x}" if x and y else x or y]
    sentences = [" ".join(_spelt(sentence).split()).rstrip(".") for sentence in sentences]
    alt = ". ".join(dict.fromkeys(filter(None, sentences)))
    return {}, {"alt": f"Plot: {alt}"} if alt else {}


def _spelt(label: str) -> str:
    r"""Take the marks out of TeX, so that `$\hat\beta_1$` is read as `hat beta 1`."""
    parts = label.replace(r"\$", "\0").split("$")
    if len(parts) % 2:
        marks = str.maketrans("\\{}_", "    ")
        label = "".join(part.translate(marks) if at % 2 else part for at, part in enumerate(parts))
    return label.replace("\0", "$")
