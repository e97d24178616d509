name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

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
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Lint and test
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0
          .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: python start.py test

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pipx run 'cibuildwheel>=3,<4'
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ runner.os }}
          path: wheelhouse/

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - name: Build
        run: python packaging/build.py
      - name: Prove the package and the archive
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y debootstrap debian-archive-keyring xvfb xdotool
          Xvfb :1 -noreset -screen 0 1366x768x24 &
          sudo DISPLAY=:1 packaging/prove_linux.sh dist/*.deb dist/*.tar.xz
      - name: Prove the installer
        if: runner.os == 'Windows'
        run: python packaging/prove_windows.py dist/*-setup.exe
      - name: Prove the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach -readonly -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          "$RUNNER_TEMP/image/ACT-R Workbench.app/Contents/MacOS/actr-workbench" self-test
          "$RUNNER_TEMP/image/ACT-R Workbench.app/Contents/Resources/bin/workbench" --version
      - uses: actions/upload-artifact@v4
        with:
          name: installers-${{ runner.os }}
          path: dist/
          compression-level: 0
