name: Toolchain
description: Installs Rust and Node. `cargo xtask` installs the rest.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 20
    - shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy
        rustup default 1.95
    - uses: Swatinem/rust-cache@v2
    - name: Let bubblewrap make its namespaces
      if: runner.os == 'Linux'
      shell: bash
      run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
