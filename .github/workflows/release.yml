# Builds the packages of a tag, and attaches them to a draft of its release. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  packages:
    strategy:
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default stable
      - run: pipx install maturin
      - run: packaging/build dist
      - name: Try the wheel
        run: |
          pipx install dist/*.whl
          gdump summarize testdata/faults/lock-order.14m.txt.gz | grep deadlock
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist

  page:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup default stable && rustup target add wasm32-unknown-unknown
      - run: web/build gdump.html
      - uses: actions/upload-artifact@v4
        with:
          name: page
          path: gdump.html

  draft:
    needs: [packages, page]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- * | tee ../SHA256SUMS && mv ../SHA256SUMS .
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." -- *
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
