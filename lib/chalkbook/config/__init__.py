"""The book's settings: _config.yml, _toc.yml, and which pages and outside files count."""
