# Builds each platform's package, tries it, and publishes all of them for a tag.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # All of sunaba-python-packages but its machine code is the same on every platform, and is built on Debian.
  python-packages:
    runs-on: ubuntu-22.04
    container: python:3.13-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: dtolnay/rust-toolchain@1.95
      - run: npm run build:python-packages
      - uses: actions/upload-artifact@v4
        with: { name: portable, path: python-packages/runtime }

  build:
    needs: python-packages
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-22.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-22.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-22.04, alpine: true }
          - { platform: linux-arm64-musl, runner: ubuntu-22.04-arm, alpine: true }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64-msvc, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      BUILD: >-
        npm run build && SUNABA_PACKAGES_FROM=portable npm run build:python-packages &&
        node --test tests/cases.test.mjs tests/api.test.mjs tests/mounts.test.mjs
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: actions/download-artifact@v4
        with: { name: portable, path: portable }
      - if: ${{ !matrix.alpine }}
        run: rustup default 1.95 && bash -c "$BUILD"
      - if: ${{ matrix.alpine }}
        run: >
          docker run --rm -e BUILD -v "$PWD:/src" -w /src rust:1.95-alpine
          sh -c 'apk add build-base nodejs npm python3 py3-pip && sh -c "$BUILD"'
      - run: node scripts/release.mjs platform ${{ matrix.platform }} && npm pack ./npm/${{ matrix.platform }}
      - run: node scripts/release.mjs python-packages ${{ matrix.platform }} && npm pack ./python-packages/npm/${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.platform }}", path: "*.tgz" }

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: actions/download-artifact@v4
        with: { path: packages, merge-multiple: true }
      - run: npm ci --ignore-scripts && npx tsc
      - run: npm ci --ignore-scripts && npm run build
        working-directory: koishi-plugin
      - run: node scripts/release.mjs main
      - env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          echo "$(npm config get registry | sed 's/^https://'):_authToken=\${NPM_TOKEN}" >> ~/.npmrc
          for package in ./packages/*.tgz . ./python-packages ./koishi-plugin; do npm publish "$package"; done
