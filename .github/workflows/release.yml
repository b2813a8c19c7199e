# Builds every package for a version tag, and attaches them to a draft release. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Choose the compiler
        run: rustup toolchain install "$RUST" --profile minimal && rustup default "$RUST"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --profile packaged --out dist
          rust-toolchain: ${{ env.RUST }}
          # On Linux this builds in a container with an old glibc, so that the program runs on old systems too.
          manylinux: "2_28"
      - name: Make the archive
        run: python packaging/pack.py archive dist/*.whl dist
      - name: Run the demo from the wheel
        run: python -m pip install dist/*.whl && forge demo
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(forge --version)" = "forge ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.runner }}
          path: dist

  gather:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Make the npm package
        run: python3 packaging/pack.py npm dist/*.tar.gz dist/*.zip dist
      - name: Run the demo from it
        run: npx --yes --package ./dist/*.tgz forge demo
      - name: List the checksums
        working-directory: dist
        run: sha256sum forge* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/*
