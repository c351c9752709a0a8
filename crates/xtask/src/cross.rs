//! Type-checks the whole workspace for Windows and macOS, from Linux. Nothing is linked or run.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::commands::{binaries, cargo, command, run, works};
use crate::setup::{self, Purpose};

const TARGETS: [(&str, &str); 2] =
    [("windows", "x86_64-pc-windows-msvc"), ("macos", "aarch64-apple-darwin")];
const CONDA_RUST: &str = "1.96.0";

pub(crate) fn check(only: Option<&OsString>) -> Result<()> {
    let chosen = TARGETS.iter().filter(|(name, _)| only.is_none_or(|only| only == name));
    let targets: Vec<&str> = chosen.map(|(_, target)| *target).collect();
    ensure!(!targets.is_empty(), "name windows or macos, or neither for both");
    setup::install(Purpose::Cross)?;
    let folder = binaries()?.with_file_name("cross");

    let mut check = cargo("check --workspace --all-targets --keep-going");
    if works("micromamba --version") {
        check.env("RUSTC", conda_rust(&folder.join("rust"))?);
    } else {
        run(command("rustup target add").args(&targets))?;
    }
    let stand_in = format!("{} stand-in", env::current_exe()?.display());
    for target in targets {
        check.args(["--target", target]);
        for tool in ["CC", "CXX", "AR"] {
            check.env(format!("{tool}_{}", target.replace('-', "_")), &stand_in);
        }
    }
    run(check.env("CARGO_TARGET_DIR", folder).env("AWS_LC_SYS_PREBUILT_NASM", "1"))
}

/// A compiler with both targets' standard libraries, for a machine that rustup cannot serve.
fn conda_rust(prefix: &Path) -> Result<OsString> {
    let rustc = prefix.join("bin/rustc");
    if !rustc.exists() {
        let libraries = TARGETS.map(|(_, target)| format!("rust-std-{target}={CONDA_RUST}"));
        let create = format!("micromamba create -y -q -c conda-forge rust={CONDA_RUST}");
        run(command(&create).args(libraries).arg("-p").arg(prefix))?;
    }
    Ok(rustc.into())
}

/// Plays the target's C compiler and archiver: build scripts ask only that their files exist.
pub(crate) fn stand_in(arguments: &[OsString]) -> Result<()> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).collect();
    for (place, word) in words.iter().enumerate() {
        let follows_flag = place > 0 && words[place - 1] == "-o";
        let is_archive = word.ends_with(".a") || word.ends_with(".lib");
        let attached = ["-Fo", "-out:"].iter().find_map(|flag| word.strip_prefix(flag));
        if let Some(output) = attached.or((follows_flag || is_archive).then_some(word)) {
            fs::File::options().create(true).append(true).open(output)?;
        }
    }
    Ok(())
}
