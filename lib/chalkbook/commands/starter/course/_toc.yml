format: jb-book
root: index
options:
  numbered: true
chapters:
  - file: averages
