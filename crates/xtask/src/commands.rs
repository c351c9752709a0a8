//! Runs other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.ancestors().nth(2).unwrap_or(xtask)
}

/// A command from `line`, which is split at its spaces; no shell sees it.
pub(crate) fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(root());
    command
}

pub(crate) fn cargo(arguments: &str) -> Command {
    without_own_package(command(&format!("cargo {arguments}")))
}

/// A cargo command that links with mold, if that is installed. `mold -run` swaps the linker without
/// changing a flag, so a plain `cargo` shares the build.
pub(crate) fn cargo_linking(arguments: &str) -> Command {
    if cfg!(target_os = "linux") && works("mold --version") {
        return without_own_package(command(&format!("mold -run cargo {arguments}")));
    }
    cargo(arguments)
}

fn without_own_package(mut cargo: Command) -> Command {
    // These describe xtask itself. Build scripts that watch them would run again for nothing.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}

pub(crate) fn npm(arguments: &str) -> Command {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let mut npm = command(&format!("{program} {arguments}"));
    npm.current_dir(root().join("ui"));
    npm
}

/// Tauri's command line, which `installer/package.json` pins.
pub(crate) fn tauri(arguments: &str) -> Command {
    let tauri = "installer/node_modules/@tauri-apps/cli/tauri.js";
    let mut node = without_own_package(command("node"));
    node.arg(root().join(tauri)).args(arguments.split_whitespace());
    node
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("could not start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

pub(crate) fn works(line: &str) -> bool {
    command(line).output().is_ok_and(|output| output.status.success())
}

/// What a program prints, even if it fails; nothing if it cannot start.
pub(crate) fn output(line: &str) -> String {
    let printed = command(line).output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&printed).trim().to_owned()
}

/// What a program prints, if it succeeds.
pub(crate) fn printed(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{command:?} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

pub(crate) fn metadata() -> Result<Value> {
    let printed = printed(&mut cargo("metadata --no-deps --format-version 1"))?;
    serde_json::from_str(&printed).context("cargo could not describe the workspace")
}

pub(crate) fn binaries() -> Result<PathBuf> {
    let metadata = metadata()?;
    let target = metadata["target_directory"].as_str().context("cargo names no target folder")?;
    Ok(Path::new(target).join("debug"))
}
