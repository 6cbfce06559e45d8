"""How a kernel shows an Altair chart: as a specification, which the build then draws."""

from pathlib import Path
from typing import Any

from chalkbook.core.storage import digest

VEGA_LITE = "application/vnd.vegalite.v6+json"
LIST = "valid charts"  # the file in which a kernel leaves `newly_valid`
# Hashes of the charts that earlier kernels have found valid, and of those that this one has.
known_valid: set[str] = set()
newly_valid: set[str] = set()


def bundle(chart: Any) -> dict[str, Any]:
    """A chart's specification with all its data inside, whichever renderer the page chose."""
    import altair as alt

    try:
        if alt.data_transformers.active == "default":
            spec = _validated(chart)
        else:
            with alt.data_transformers.enable("default", max_rows=None):
                spec = _validated(chart)
    except alt.MaxRowsError:
        raise alt.MaxRowsError(
            "This chart has more rows than Altair allows. Aggregate or sample the data first, "
            "or call alt.data_transformers.disable_max_rows()."
        ) from None
    _inline_files(spec)
    return {VEGA_LITE: spec, "text/plain": f"alt.{type(chart).__name__}(...)"}


def _validated(chart: Any) -> dict[str, Any]:
    """Validation is often the slowest part of a page, and most edits leave its charts alone."""
    spec = chart.to_dict(validate=False)
    design = {key: part for key, part in spec.items() if key != "datasets"}
    key = digest(repr([type(chart), design]).encode())
    if key not in known_valid:
        try:
            chart.validate(design)
        except Exception:
            return chart.to_dict()  # Altair has the last word, and words the error best
        newly_valid.add(key)
    return spec


def _inline_files(part: Any) -> None:
    if isinstance(part, dict):
        data = part.get("data")
        if isinstance(data, dict) and "://" not in data.get("url", "://"):
            file = Path(data.pop("url"))
            data["values"] = file.read_text(encoding="utf-8-sig")
            data.setdefault("format", {}).setdefault("type", file.suffix[1:].lower())
        part = [value for key, value in part.items() if key not in ("data", "datasets")]
    if isinstance(part, list):
        for child in part:
            _inline_files(child)
