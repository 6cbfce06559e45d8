"""Kernels, and the cache of their results. `pages` connects them to Sphinx."""
