name: Test and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  CARGO_INCREMENTAL: "0"
  CARGO_PROFILE_DEV_DEBUG: "0"

defaults:
  run:
    shell: bash

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            name: Linux, every test
            run: .ci/run
          - os: macos-14
            name: macOS, all but the real window
            run: cargo xtask test
          # Windows has no sandbox, so an agent's command needs an approval that the CLI's tests
          # do not give. Those tests are compiled there, and not run.
          - os: windows-2022
            name: Windows, all but the CLI and the real window
            run: |
              cargo xtask build
              cargo test --workspace --no-run
              cargo test --workspace --exclude signalbox --no-fail-fast
              target/debug/signalbox spec check
              npm --prefix ui test
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - run: ${{ matrix.run }}

  bundle:
    name: Bundle on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runner, since a binary needs at least the C library that it was built with.
          - os: ubuntu-22.04
            formats: deb rpm appimage
          - os: macos-14
            formats: app dmg
          - os: windows-2022
            formats: nsis
    env:
      RELEASING: ${{ github.ref_type == 'tag' }}
      SIGNALBOX_UPDATE_URL: ${{ github.ref_type == 'tag' && vars.SIGNALBOX_UPDATE_URL || '' }}
      SIGNALBOX_UPDATE_KEY: ${{ github.ref_type == 'tag' && vars.SIGNALBOX_UPDATE_KEY || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain

      - name: Import the Windows certificate
        if: runner.os == 'Windows' && env.RELEASING == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          if (-not $env:CERTIFICATE) { exit 0 }
          $file = Join-Path $env:RUNNER_TEMP 'signing.pfx'
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $imported = Import-PfxCertificate $file Cert:\CurrentUser\My -Password $password
          Remove-Item $file
          Add-Content $env:GITHUB_ENV "WINDOWS_CERTIFICATE_THUMBPRINT=$($imported.Thumbprint)"

      - name: Bundle, and sign a release with the keys that are given
        env:
          FORMATS: ${{ matrix.formats }}
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          TAURI_SIGNING_PRIVATE_KEY: ${{ secrets.TAURI_SIGNING_PRIVATE_KEY }}
          TAURI_SIGNING_PRIVATE_KEY_PASSWORD: ${{ secrets.TAURI_SIGNING_PRIVATE_KEY_PASSWORD }}
        run: |
          # A secret that is not set arrives empty, and the bundler would take that for a key.
          for name in "${!APPLE_@}" TAURI_SIGNING_PRIVATE_KEY; do
            if [ "$RELEASING" != true ] || [ -z "${!name}" ]; then unset "$name"; fi
          done
          read -ra formats <<<"$FORMATS"
          cargo xtask bundle "${formats[@]}"

      - uses: actions/upload-artifact@v4
        with:
          name: installers-${{ runner.os }}
          path: target/installers/signalbox-*
          if-no-files-found: error

  release:
    name: Draft a release
    if: github.ref_type == 'tag'
    needs: [test, bundle]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          SIGNALBOX_UPDATE_URL: ${{ vars.SIGNALBOX_UPDATE_URL }}
        run: |
          node installer/describe.mjs release
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes release/*
