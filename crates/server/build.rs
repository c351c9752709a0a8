//! Says where the UI's files are. A debug build reads `ui/dist` as it runs. Any other embeds it if
//! it is fresh, and else builds the UI here, so that `cargo install` needs no step before it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

const BUILT: &str = "ui/dist";
const NOT_SOURCES: [&str; 5] = ["SPEC.md", "dist", "e2e", "node_modules", "screenshots"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if let Err(why) = declare_ui() {
        for line in format!("Signalbox's UI could not be built. {why}").lines() {
            println!("cargo::error={line}");
        }
    }
}

fn declare_ui() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).unwrap_or_default());
    let (manifest, out) = (variable("CARGO_MANIFEST_DIR"), variable("OUT_DIR"));
    let folder = match env::var_os("CARGO_CFG_DEBUG_ASSERTIONS") {
        Some(_) => Path::new("../..").join(BUILT),
        None => fresh_ui(manifest.ancestors().nth(2).unwrap_or(&manifest), &out)?,
    };
    let declaration = format!(
        "#[derive(rust_embed::Embed)] #[folder = {:?}] #[allow_missing = true] struct Ui;",
        folder.to_string_lossy()
    );
    fs::write(out.join("ui.rs"), declaration)
}

fn fresh_ui(root: &Path, out: &Path) -> io::Result<PathBuf> {
    let sources = sources(root)?;
    let mut edited = SystemTime::UNIX_EPOCH;
    for source in sources.iter().map(|source| root.join(source)) {
        println!("cargo::rerun-if-changed={}", source.display());
        edited = edited.max(last_edit(&source)?);
    }
    let built = root.join(BUILT);
    if last_edit(&built.join("index.html")).is_ok_and(|built| built >= edited) {
        println!("cargo::rerun-if-changed={}", built.display());
        return Ok(built);
    }

    check_node()?;
    // Cargo shares a git checkout between builds, so nothing is written there.
    let copy = out.join("sources");
    fs::remove_dir_all(&copy).ok();
    for source in &sources {
        copy_all(&root.join(source), &copy.join(source))?;
    }
    npm(&copy.join("ui"), "ci --include=dev --ignore-scripts --no-audit --no-fund")?;
    npm(&copy.join("ui"), "run build")?;
    fs::remove_dir_all(copy.join("ui/node_modules")).ok();
    Ok(copy.join(BUILT))
}

/// The UI's source files, as paths from the repository's root.
fn sources(root: &Path) -> io::Result<Vec<PathBuf>> {
    let mut sources = vec![PathBuf::from("icons/icon.svg")];
    for entry in root.join("ui").read_dir()? {
        let name = entry?.file_name();
        if !NOT_SOURCES.iter().any(|other| name == *other) {
            sources.push(Path::new("ui").join(name));
        }
    }
    Ok(sources)
}

fn check_node() -> io::Result<()> {
    let said = Command::new("node").arg("--version").output().map(|output| output.stdout);
    let version = String::from_utf8_lossy(&said.unwrap_or_default()).trim().to_owned();
    let numbers: Vec<u32> = version.split(['v', '.']).filter_map(|n| n.parse().ok()).collect();
    if numbers >= vec![20, 19] {
        return Ok(());
    }
    let found = if version.is_empty() { "none" } else { &version };
    Err(io::Error::other(format!(
        "It needs Node 20.19 or newer (found: {found}).\n\
         Install that from https://nodejs.org, and run this command again. Only the build needs it."
    )))
}

fn npm(folder: &Path, arguments: &str) -> io::Result<()> {
    let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    let output = command.args(arguments.split(' ')).current_dir(folder).output();
    let output = output.map_err(|why| match why.kind() {
        ErrorKind::NotFound => io::Error::other("It needs npm, which is not on the PATH."),
        _ => why,
    })?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(format!("`npm {arguments}` failed:\n{said}")))
}

fn last_edit(path: &Path) -> io::Result<SystemTime> {
    let mut latest = path.metadata()?.modified()?;
    for entry in path.read_dir().into_iter().flatten() {
        latest = latest.max(last_edit(&entry?.path())?);
    }
    Ok(latest)
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        return fs::copy(from, to).map(drop);
    }
    for entry in from.read_dir()? {
        let name = entry?.file_name();
        copy_all(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}
