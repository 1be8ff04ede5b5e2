name: Windows and macOS

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          path: Ángel's bpviz # as a user's folder may be named
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py test -ra
        working-directory: Ángel's bpviz

  installer:
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: mamba-org/setup-micromamba@v2
      - run: choco install nsis --yes --no-progress
      - name: Build
        run: python -m platforms.installer
      - name: Install, work every feature, and uninstall
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $installed = "$env:LOCALAPPDATA\Programs\bpviz"
          $setup = Start-Process (Get-Item dist\*.exe).FullName /S -Wait -PassThru
          if ($setup.ExitCode) { throw "The installer ended with $($setup.ExitCode)." }
          & "$installed\runtime\python.exe" platforms\installer\trial.py "$env:RUNNER_TEMP\trial"
          Set-Content "$installed\mine.txt" mine
          Start-Process "$installed\uninstall.exe" /S -Wait
          $left = (Get-ChildItem $installed -Recurse -Name) -join ", "
          if ($left -ne "mine.txt") { throw "The uninstaller left: $left" }
      - uses: actions/upload-artifact@v4
        with:
          name: installer
          path: dist/*.exe
          compression-level: 0
          if-no-files-found: error
