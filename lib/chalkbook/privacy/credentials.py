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
    if isinstance(options.get("repository_url"), str):  # GitLab takes a token after the path
        options["repository_url"] = QUERY.sub("", options["repository_url"])
