"""Take names, passwords and tokens out of the addresses that a theme prints on every page."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

SETTINGS = ("html_baseurl", "html_context", "html_theme_options")
# As in https://me:TOKEN@host or https://TOKEN@host. In https://host:8000/@me, 8000 is a port.
LOGIN = re.compile(r"""(?<=://)(?:[^\s/:@"'<>]*:(?!\d+/)[^\s"'<>@]*@)?(?:[^\s/?#"'<>]*@)?""")
QUERY = re.compile(r"\?.*")


def _without_logins(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_logins(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_logins(item) for item in value]
    return LOGIN.sub("", value) if type(value) is str else value


def remove(app: Sphinx, config: Config) -> None:
    for name in SETTINGS:
        config[name] = _without_logins(config[name])
    options = config.html_theme_options
    # GitLab and JupyterHub take a token after the path. A theme adds its own path to these.
    for group in (options, options.get("launch_buttons") or {}):
        for name, value in group.items():
            if re.fullmatch("(repository|.*hub|colab|deepnote)_url", name) and type(value) is str:
                group[name] = QUERY.sub("", value)
