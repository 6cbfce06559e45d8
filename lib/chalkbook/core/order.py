"""The order of a build, from top to bottom.

Within one event or stage, Sphinx runs the lowest number first. Equal numbers run in the order in
which they were registered, which for ours is that of `FEATURES`. A handler whose place does not
matter is given no number, and runs at 500.

The names that begin with a dependency's name are its steps, not ours. They are here to show what
ours must precede or follow, and test_patches.py checks that each still has its number.
"""

# 1. The settings are read: the event "config-inited".
TIDY_SETTINGS = 100
REMOVE_CREDENTIALS = 110  # No theme has read the repository's address yet.
START_THEME = 700  # Other extensions have added their scripts, so ours can drop some.
SPHINX_CHECKS_SETTINGS = 800
CHECK_SETTINGS = 850
SKIP_PAGE_SEARCH = 890  # The next step would otherwise search every folder.
EXTERNAL_TOC_READS_TOC = 900
OFFER_DIRECTIVES = 900  # Other extensions have taken the names that they want.
CONFIGURE_DERIVATIONS = 900
CHECK_TOC = 905
LIST_PAGES = 910
OPEN_BUILD_FOLDER = 990  # The settings are final, so they can be compared with the last build's.

# 2. Sphinx asks which pages to read again: "env-get-outdated".
FIND_OUTDATED_PAGES = 600  # Execution has found, at 500, which pages' results have changed.

# 3. The text of a page is loaded: "source-read". Then MyST parses it, and its cells run.
NOTE_SOURCE = 900  # Other extensions have made their changes to the text.

# 4. The parsed page is transformed: each `SphinxTransform`.
REMOVE_HTML_COMMENTS = 5  # Nothing has copied or read the page's HTML yet.
NOTE_PICTURE_LINES = 9
SPHINX_FORGETS_PICTURE_LINES = 10
FIND_PICTURES = 180  # The next step cuts raw HTML into pieces at its formulas.
FIND_MATHS_IN_HTML = 190
NUMBER_EQUATIONS = 200
DOCUTILS_MOVES_TARGET_IDS = 260
SPELL_OUT_TITLES = 800  # The next stage copies titles, for references and the contents.

# 5. The page has been read: "doctree-read".
DESCRIBE_CHARTS = 100
DESCRIBE_OTHER_PICTURES = 110
PREPARE_DOWNLOADS = 110  # No cell has been moved yet.
SPHINX_COLLECTS_IMAGES_AND_TITLES = 500
CHECK_EXERCISES = 600  # It shuffles their choices, once Sphinx has noted the page as written.
LINK_EXERCISE_FILES = 700  # Their stylesheet adds to that of live cells, which is linked at 500.
NOTE_FINISHED_PAGE = 900  # Its outline, its files and its runs of code are now final.

# 6. Every page has been read: "env-updated".
REREAD_PAGES = 0  # Whatever looks at the whole book must see the pages as they end up.
CHECK_STEPS = 5  # Meanwhile, the next step's kernels are still at work.
FINISH_PAGES = 10  # The checks of exercises and live cells, started as each page was read, end.

# 7. A page is made ready for writing: each `SphinxPostTransform`.
RESTORE_TITLES = 1
ADD_EXERCISE_MOUNTS = 1  # Later steps then resolve the references of a calculation's template.
ANNOTATE_STEPS = 3  # This and the next add references, which are resolved below.
FILL_IN_REPORTS = 3
MYST_NB_CHOOSES_OUTPUTS = 4
MYST_NB_PASTES_GLUE = 5
FILL_IN_THEOREM_NAMES = 5
FIND_GLUED_MATHS = 6
SPLIT_LATEX_OUTPUTS = 6  # The LaTeX of a table that is shown as HTML is gone by now.
LINK_TO_HEADINGS = 8  # The next step would call these links dead.
MYST_RESOLVES_REFERENCES = 9
SPHINX_RESOLVES_REFERENCES = 10
ADD_EXERCISE_VERSIONS = 690  # The next steps see the numbers of each.
ARRANGE_FOR_THEME = 700
TYPESET_MATHS = 800  # Every feature has made its formulas.
FIND_PERCENTAGES = 800  # The next step would hide the evidence.
REMOVE_TEX_COMMENTS = 900

# 8. The page is put into the theme's template: "html-page-context".
STEADY_CHECKSUMS = 100
PUBLISH_SOURCE = 110  # A theme must know whether the page offers its source.
KEEP_PAGE_FOR_EXPORT = 900  # Every feature has added its scripts and styles.

# 9. Every page has been written: "build-finished". Features ship their files at 500.
STOP_CHECKS = 0  # A build that stopped as it read its pages may have left some running.
REPORT_MISSING_FILES = 900
MAKE_OUTPUTS = 900  # These are the slides, the PDF and the notebooks.
NOTE_LATE_IMPORTS = 980  # Every step that might import a module has run.
DELIVER_SITE = 990  # This also counts the warnings, so no step may warn after it.
