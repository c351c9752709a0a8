//! Tests against other people's programs, which are too large for every run.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::commands::{binaries, cargo_linking, command, npm, root, run, works};
use crate::setup::{self, Purpose};

/// Runs the peer tests. Each folder of `peers` pins the programs of the ignored tests in the module
/// `NAME::peers`.
pub(crate) fn test(only: Option<&OsString>) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "these tests need a network namespace, and so Linux");
    let peers = root().join("crates/testkit/peers");
    let mut names: Vec<OsString> = peers.read_dir()?.flatten().map(|it| it.file_name()).collect();
    names.sort();
    ensure!(only.is_none_or(|only| names.contains(only)), "name one of {names:?}");
    let is_chosen = |name: &OsStr| only.is_none_or(|only| only == name);
    setup::install(Purpose::Test)?;
    if is_chosen("packages".as_ref()) {
        setup::package_managers()?;
    }
    for name in names.iter().filter(|name| is_chosen(name)) {
        // Not `ci`, which refuses a lock file that leaves out other platforms' optional binaries.
        run(npm("install --no-save --no-audit --no-fund").current_dir(peers.join(name)))?;
        if peers.join(name).join("requirements.txt").exists() {
            let pip = "python3 -m pip install -q -U -t node_modules/.python -r requirements.txt";
            run(command(pip).current_dir(peers.join(name)))?;
        }
        if name == "forge" {
            install_gitea(&peers.join(name))?;
        }
        // Some of them listen on every interface, or call home. In here there is only loopback.
        let runner = "['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent']";
        let mut tests = cargo_linking("test --workspace --test it --config");
        tests.arg(format!("target.'cfg(unix)'.runner = {runner}"));
        tests.args(["--", "--ignored", "--nocapture"]).arg(format!("{}::peers::", name.display()));
        run(&mut tests)?;
        if name == "forge" {
            crate::build(Purpose::Test)?;
            run(npm("run e2e -- --mode forge").env("SIGNALBOX_BIN_DIR", binaries()?))?;
        }
    }
    Ok(())
}

/// Puts conda-forge's Gitea where `gitea.mjs` looks first, unless there is one on the PATH.
fn install_gitea(folder: &Path) -> Result<()> {
    let prefix = folder.join("node_modules/.gitea");
    if prefix.join("bin/gitea").exists() || works("gitea --version") {
        return Ok(());
    }
    ensure!(
        works("micromamba --version"),
        "put gitea on the PATH, or micromamba to install it with"
    );
    run(command("micromamba create -y -q -c conda-forge gitea=1.25 -p").arg(prefix))
}
