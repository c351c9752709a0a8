//! Tests against other people's programs, which are too large for every run.

use std::ffi::OsString;

use anyhow::{Result, ensure};

use crate::commands::{cargo_linking, npm, root, run};
use crate::setup::{self, Purpose};

/// Runs the peer tests. Each folder of `peers` pins the programs of the ignored tests in the module
/// `NAME::peers`.
pub(crate) fn test(only: Option<&OsString>) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "these tests need a network namespace, and so Linux");
    let peers = root().join("crates/testkit/peers");
    let mut names: Vec<OsString> = peers.read_dir()?.flatten().map(|it| it.file_name()).collect();
    names.sort();
    ensure!(only.is_none_or(|only| names.contains(only)), "name one of {names:?}");
    setup::install(Purpose::Test)?;
    for name in names.iter().filter(|name| only.is_none_or(|only| only == *name)) {
        // Not `ci`, which refuses a lock file that leaves out other platforms' optional binaries.
        run(npm("install --no-save --no-audit --no-fund").current_dir(peers.join(name)))?;
        // Some of them listen on every interface, or call home. In here there is only loopback.
        let runner = "['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent']";
        let mut tests = cargo_linking("test --workspace --test it --config");
        tests.arg(format!("target.'cfg(unix)'.runner = {runner}"));
        tests.args(["--", "--ignored", "--nocapture"]).arg(format!("{}::peers::", name.display()));
        run(&mut tests)?;
    }
    Ok(())
}
