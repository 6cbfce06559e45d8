"""Every name of a dependency that we replace, and every private name that we use.

There is one module for each dependency, and one for Sphinx's HTML builder. `trees.py`,
`elements.py` and `shortcuts.py` only save time, and tests/chalkbook/test_shortcuts.py shows that
they change no page. Each function says why it is needed, and the feature that calls it passes in
its own logic. Each has a test in tests/chalkbook/test_patches.py, which fails with the function's
name if the dependency changes.

Some patches cannot be here, because they run in another process or in JavaScript, or because `core`
needs them. They have their tests in the same file:

- core/workspace.py points Sphinx at our draft folder, by changing `outdir` and `doctreedir`.
- site/rebuild/lookups.py replaces Sphinx's tables of titles and labels while a page is written.
- execution/kernel/bytecode.py replaces Python's `SourceFileLoader.get_code`.
- execution/kernel/inside.py clears and runs `atexit`'s functions, reads tqdm's list of open bars,
  and names the module that defines Altair's charts.
- execution/kernel/server.py defines `get_ipython` for a moment, so that pandas sees a kernel, and
  tells multiprocessing in which folder each kernel began.
- execution/kernel/tracking.py wraps `os.stat` and its like, and asks who is listing a folder.
- content/painter.py runs scripts through vl-convert's `theme` argument, to seed Vega's random
  numbers and to replace `Date`.
- content/maths/lenient.js replaces a method of KaTeX's parser, and typeset.js reads KaTeX's tree.
- interactive/labs/__init__.py hides the browser's `Date` and `Function` from Vega.
"""
