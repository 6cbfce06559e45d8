name: Test, build and publish

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: make test

  # No cache is restored: what is published is always built from nothing.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: make book
      - name: Keep the site for preview
        uses: actions/upload-artifact@v7
        with:
          name: site
          path: _build/html
          include-hidden-files: true
      - if: github.ref == 'refs/heads/main'
        uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
          include-hidden-files: true

  # Most instructors use one of these. A failure here does not hold back the book.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      CHALKBOOK: .venv/${{ matrix.os == 'windows-latest' && 'Scripts' || 'bin' }}/chalkbook
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - if: runner.os == 'Windows'
        run: command -v make || choco install make --yes
      - name: Build the book
        run: |
          make book
          test -s _build/html/book.pdf
      - name: Build the starter course
        run: |
          course="$RUNNER_TEMP/my course"
          "$CHALKBOOK" new "$course"
          "$CHALKBOOK" build "$course" --to all
          test -s "$course/_build/html/book.pdf"

  publish:
    if: github.ref == 'refs/heads/main'
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
