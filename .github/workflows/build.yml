name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch: # builds and smoke-tests the installers without releasing them

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/set-up
        with:
          python: ${{ matrix.python }}
      - run: make ${{ github.ref_type == 'tag' && 'test-full' || 'test' }}
      - run: make source-test

  # No release waits for these until they have passed once. Each step runs even if the one before has failed.
  test-elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      PYTHON_OF_TESTS: ${{ startsWith(matrix.os, 'macos') && '.venv/bin/python' || 'python' }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/set-up
      - if: runner.os == 'macOS'
        run: |
          brew install fish tmux
          make test-setup
      - name: Self-test
        run: $PYTHON_OF_TESTS -m golutra_py doctor --self-test
      - name: Git, undo, merges and tasks
        if: ${{ !cancelled() }}
        run: $PYTHON_OF_TESTS -m pytest -n 2 --dist loadgroup -m "not (agent_cli or full)" tests/changes tests/merging tests/board
      - name: Terminals and agents
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: python -m pytest tests/terminal tests/agents
      - name: All other tests
        if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: make test

  installer:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    # These have never run. One that fails uploads nothing, and the release goes out without it.
    continue-on-error: ${{ !startsWith(matrix.os, 'ubuntu') }}
    timeout-minutes: 60
    env:
      SIGNS: ${{ startsWith(matrix.os, 'macos') && secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/set-up
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(python -c 'import golutra_py; print(golutra_py.__version__)')"

      - name: Build on Debian 12, whose libraries keep the glibc floor low
        if: runner.os == 'Linux'
        run: |
          docker run --rm --env CI --volume "$PWD:/src" --workdir /src \
            --volume "$(command -v micromamba):/usr/local/bin/micromamba:ro" debian:12 \
            sh -ec 'apt-get update -qq; apt-get install -qq -y ca-certificates; packaging/build.sh'
          sudo chown -R "$USER" .
      - if: runner.os == 'macOS' && env.SIGNS != 'true'
        run: make package
      - name: Build, sign and notarise
        if: env.SIGNS == 'true'
        env:
          MACOS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          MACOS_CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          MACOS_SIGNING_IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          packaging/macos/import-certificate.sh
          make package
      - if: runner.os != 'Windows'
        run: |
          make test-setup
          tests/packaging/installers.sh

      - if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          python packaging/windows/build.py
          python packaging/windows/check_installer.py dist

      - uses: actions/upload-artifact@v6
        with:
          name: installer-${{ matrix.os }}
          path: dist/golutra-py*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, installer]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: installer-*
          merge-multiple: true
      - run: sha256sum golutra-py* >SHA256SUMS
      - name: Attach the installers to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber golutra-py* SHA256SUMS
