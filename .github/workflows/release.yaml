# A tag such as v0.1.0 drafts a release. Each binary is a copy of the Node that builds it, so each has its own runner.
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
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux_amd64, runner: ubuntu-24.04 }
          - { target: linux_arm64, runner: ubuntu-24.04-arm }
          - { target: darwin_amd64, runner: macos-15-intel }
          - { target: darwin_arm64, runner: macos-15 }
          - { target: windows_amd64, runner: windows-2025 }
          - { target: windows_arm64, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      # The doc pages are built in, and must have the same line ends everywhere.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          check-latest: true
      - run: npm ci --ignore-scripts
      - run: npm run archive
      - name: Run the binary from its archive
        env:
          TARGET: ${{ matrix.target }}
        run: |
          mkdir unpacked
          # The archive is named for package.json's version and Node's platform, so a wrong tag or runner fails here.
          tar -xzf "dist/release/upgrade-preflight_${GITHUB_REF_NAME#v}_${TARGET}.tar.gz" -C unpacked
          unpacked/kubectl-upgrade_preflight --from plugin/example --skip payload --fail-on never | tee report.txt
          grep -q '^BLOCKED' report.txt
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist/release/*.tar.gz
          if-no-files-found: error

  release:
    needs: archive
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - uses: actions/download-artifact@v6
        with:
          path: dist/release
          merge-multiple: true
      - name: Write the checksums and the krew manifest
        run: |
          home="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm run krew -- --homepage "$home" --base-url "$home/releases/download/$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" dist/release/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
