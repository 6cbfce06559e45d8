title: My course
author: Your name
copyright: ""

execute:
  execute_notebooks: cache
  timeout: 120

sphinx:
  extra_extensions: [chalkbook]
  config:
    html_theme: chalkbook
