"""What we add to myst-nb's renderer, which is called only for outputs that a page shows."""

import json
from typing import Any

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer

from chalkbook.content.displays import assets, bundles, labels, latex, pictures, widgets
from chalkbook.execution.steady import WIDGET_STATE


def _with_source(formulas: list[nodes.Element], data: MimeData) -> list[nodes.Element]:
    for formula in formulas:
        formula[latex.WRITTEN] = data.string
    return formulas


class Additions(NbElementRenderer):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.shown_widgets: list[str] = []

    @property
    def env(self) -> Any:
        return self.renderer.sphinx_env

    def render_mime_type(self, data: MimeData) -> list[nodes.Element]:
        self._report(data)
        return super().render_mime_type(data)

    def render_mime_type_inline(self, data: MimeData) -> list[nodes.Element]:
        self._report(data)
        return super().render_mime_type_inline(data)

    def _report(self, data: MimeData) -> None:
        if fault := data.output_metadata.pop(bundles.FAULT, None):
            self.logger.warning(fault, subtype="unknown_mime_type", line=data.line)

    def render_unhandled(self, data: MimeData) -> list[nodes.Element]:
        """Another type of the same output is shown, or `bundles` has noted a fault."""
        is_raw_cell = data.cell_index is not None and data.output_index is None
        return super().render_unhandled(data) if is_raw_cell else []

    def render_unhandled_inline(self, data: MimeData) -> list[nodes.Element]:
        return []

    def render_image(self, data: MimeData) -> list[nodes.Element]:
        [image] = super().render_image(data)
        if alt := pictures.stated_alt(data.output_metadata):
            image.setdefault("alt", alt)
        return [image]

    def render_text_html(self, data: MimeData) -> list[nodes.Element]:
        assets.require(self.env, data.string)
        [raw] = super().render_text_html(data)
        raw[:] = [nodes.Text(pictures.with_alts(data.string, data.output_metadata))]
        return [raw]

    def render_text_latex(self, data: MimeData) -> list[nodes.Element]:
        return _with_source(super().render_text_latex(data), data)

    def render_text_latex_inline(self, data: MimeData) -> list[nodes.Element]:
        return _with_source(super().render_text_latex_inline(data), data)

    def render_widget_view(self, data: MimeData) -> list[nodes.Element]:
        view: Any = data.content
        self.shown_widgets.append(view["model_id"])
        [script] = super().render_widget_view(data)
        html = f'{widgets.MARK}<p class="on-the-web">{widgets.NOTE}</p>{script.astext()}</div>'
        assets.require(self.env, html)
        return [nodes.raw("", html, format="html")]

    def render_nb_finalise(self, metadata: dict[str, Any]) -> None:
        """Keep the state of the shown widgets alone, for the page and for its notebook."""
        models = widgets.needed(widgets.models(metadata), self.shown_widgets)
        kept = self.renderer.nb_client.notebook.metadata
        kept.pop("widgets", None)
        if not models:
            return
        state = metadata["widgets"][WIDGET_STATE] | {"state": models}
        kept["widgets"] = {WIDGET_STATE: state}
        spelt = {name: labels.in_widget(self.env.app, model) for name, model in models.items()}
        body = json.dumps(state | {"state": spelt}, sort_keys=True).replace("<", r"\u003c")
        self.add_js_file("widget_state", None, {"type": WIDGET_STATE, "body": body})
        if bundles.has_own_widget_scripts(self.env.app):
            for address, attributes in self.config.ipywidgets_js.items():
                self.add_js_file(address, address, attributes)
