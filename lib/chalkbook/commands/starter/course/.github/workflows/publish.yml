name: Build and publish

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: publish-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Check where chalkbook comes from
        run: |
          if grep -E '^chalkbook @ (git\+)?file:' requirements.txt; then
            echo "::error file=requirements.txt::GitHub cannot reach this copy of chalkbook: see the comment in requirements.txt."
            exit 1
          fi
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      # Installing chalkbook from git fetches its browser assets with npm.
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: pip install -r requirements.txt
      - run: chalkbook build --to all
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
          include-hidden-files: true

  publish:
    if: github.ref_name == github.event.repository.default_branch
    needs: build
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
