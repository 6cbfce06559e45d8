"""The web site: which pages to write, what to leave out of them, and their theme."""
