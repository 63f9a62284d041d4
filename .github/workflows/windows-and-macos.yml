name: Windows and macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.14", "3.15"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Name the runner's Chrome, for the browser tests
        shell: bash
        env:
          CHROME: >-
            ${{ runner.os == 'Windows'
            && 'C:/Program Files/Google/Chrome/Application/chrome.exe'
            || '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' }}
        run: echo "NETLAB_BROWSER=$CHROME" >> "$GITHUB_ENV"
      - run: python start.py doctor
      - run: python start.py test -q
