"""Code that runs inside a page's kernel, or in the warm process that kernels are forked from.

It imports nothing of Sphinx, so that a kernel holds little beyond what a stock one does.
"""
