//! Asks the person's login shell for its variables.

use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use nix::unistd::{Uid, User};
use process_wrap::tokio::{CommandWrap, ProcessSession};

use crate::Environment;

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_OUTPUT: u64 = 4 << 20;
/// The marker that sets the variables apart from whatever a profile prints.
const FENCE: &str = "--signalbox-environment--";
const SHELLS_OWN: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

pub(crate) fn extend(own: Environment) -> Environment {
    let of_account = || Some(User::from_uid(Uid::current()).ok()??.shell);
    let shell = own.get("SHELL").map(PathBuf::from).or_else(of_account);
    let shell = shell.unwrap_or_else(|| "/bin/sh".into());
    // Most people set PATH in a file that only an interactive shell reads; some of those files
    // hang or replace the shell when there is no terminal.
    let ask = |flags| variables(&own, shell.as_os_str(), flags);
    let Some(login) = ask(&["-l", "-i", "-c"]).or_else(|| ask(&["-l", "-c"])) else {
        tracing::warn!("{} gave no login environment; using the inherited one", shell.display());
        return own;
    };
    login.without(&SHELLS_OWN).with_exported(own)
}

fn variables(own: &Environment, shell: &OsStr, flags: &[&str]) -> Option<Environment> {
    // A file, because a daemon that the profile starts would hold a pipe open.
    let mut printed = tempfile::tempfile().ok()?;
    let mut command = own.command(shell);
    command.args(flags).arg(format!("echo {FENCE}; /usr/bin/env -0; echo {FENCE}"));
    command.stdin(Stdio::null()).stdout(printed.try_clone().ok()?).stderr(Stdio::null());
    std::thread::scope(|scope| scope.spawn(|| run_briefly(command)).join()).ok()?.ok()?;

    let mut bytes = Vec::new();
    printed.rewind().ok()?;
    printed.take(MAX_OUTPUT).read_to_end(&mut bytes).ok()?;
    let (_, rest) = bytes.split_once_str(&format!("{FENCE}\n"))?;
    let (listing, _) = rest.rsplit_once_str(&format!("\0{FENCE}"))?;
    let pairs = listing.split_str("\0").filter_map(|entry| entry.split_once_str("="));
    let pairs = pairs.map(|(name, value)| (OsStr::from_bytes(name), OsStr::from_bytes(value)));
    Some(Environment::default().with(pairs))
}

/// Runs `command` within a time limit. It needs a thread that is outside any runtime.
fn run_briefly(command: std::process::Command) -> std::io::Result<()> {
    let deadline = Instant::now() + TIMEOUT;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        // In its own session, an interactive shell cannot take over the terminal that started us.
        let mut command = CommandWrap::from(tokio::process::Command::from(command));
        let mut shell = command.wrap(ProcessSession).spawn()?;
        if tokio::time::timeout_at(deadline.into(), shell.inner_mut().wait()).await.is_err() {
            shell.start_kill()?;
            shell.inner_mut().wait().await?;
        }
        Ok(())
    })
}
