//! Makes this platform's installers in `target/installers`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::commands::{binaries, cargo_linking, command, npm, printed, root, run, tauri};
use crate::notices;
use crate::setup::{self, Purpose};

/// The packages to build. They are the benchmark's, which decides the dependencies' features: the
/// two share a build.
pub(crate) const SHIPPED: &str = "-p signalbox -p signalbox-desktop -p signalbox-testkit \
    --bins --example empty --features signalbox-desktop/baseline";
/// The arguments for a debug installer. Only without debug assertions does the server crate carry
/// the UI.
const DEBUG: &str = "--workspace --exclude xtask --bins --examples \
    --config profile.dev.package.signalbox-server.debug-assertions=false \
    --config profile.dev.package.rust-embed.debug-assertions=false";

const USUAL: &[&str] = if cfg!(windows) {
    &["nsis"]
} else if cfg!(target_os = "macos") {
    &["app", "dmg"]
} else {
    &["deb", "rpm"]
};

/// Each format's folder below the bundler's, and how its file's name ends.
const FORMATS: [(&str, &str, &str); 6] = [
    ("deb", "deb", ".deb"),
    ("rpm", "rpm", ".rpm"),
    ("appimage", "appimage", ".AppImage"),
    ("app", "macos", ".app.tar.gz"),
    ("dmg", "dmg", ".dmg"),
    ("nsis", "nsis", "-setup.exe"),
];

pub(crate) fn make(arguments: &[OsString]) -> Result<()> {
    let mut formats: Vec<&str> = arguments.iter().filter_map(|word| word.to_str()).collect();
    let debug = formats.contains(&"--debug");
    formats.retain(|word| *word != "--debug");
    if let Some(other) = formats.iter().find(|it| !FORMATS.iter().any(|(name, ..)| name == *it)) {
        bail!("{other} is no format. Name some of: {}", FORMATS.map(|(name, ..)| name).join(" "));
    }
    let formats = if formats.is_empty() { USUAL } else { &formats };

    setup::install(Purpose::Bundle)?;
    run(&mut npm("run build"))?;
    let selection = if debug { DEBUG.to_owned() } else { format!("--release {SHIPPED}") };
    run(&mut cargo_linking(&format!("build {selection}")))?;
    let built = binaries()?.with_file_name(if debug { "debug" } else { "release" });
    let (bundles, installers) = (built.join("bundle"), built.with_file_name("installers"));
    empty(&bundles)?;
    empty(&installers)?;
    gather(&built)?;

    let mut bundler = tauri(&format!("bundle --ci --bundles {}", formats.join(",")));
    bundler.arg("--config").arg(root().join("installer/bundle.json"));
    run(bundler
        .arg("--config")
        .arg(overrides(debug).to_string())
        .args(debug.then_some("--debug")))?;

    for (format, folder, ending) in FORMATS.iter().filter(|(name, ..)| formats.contains(name)) {
        // An .app is packed only for the updater.
        let Some(made) = file_ending(&bundles.join(folder), ending)? else { continue };
        // With no version in its name, the latest release's file has one address.
        let name = format!("signalbox-{}-{}{ending}", env::consts::OS, env::consts::ARCH);
        let installer = installers.join(name);
        if *format == "deb" {
            repack(&made, &installer, debug)?;
        } else {
            fs::copy(made, &installer)?;
        }
        if *format != "dmg" && setting("TAURI_SIGNING_PRIVATE_KEY").is_some() {
            run(tauri("signer sign").arg(&installer))?;
        }
        let megabytes = fs::metadata(&installer)?.len() as f64 / 1e6;
        eprintln!("Made {} ({megabytes:.1} MB)", installer.display());
    }
    run(command("node installer/describe.mjs").arg(installers))
}

/// Puts what `installer/bundle.json` names, besides the app, in `installer/staged`.
fn gather(built: &Path) -> Result<()> {
    let staged = root().join("installer/staged");
    empty(&staged)?;
    let target = printed(&mut command("rustc --print host-tuple"))?.trim().to_owned();
    let suffix = env::consts::EXE_SUFFIX;
    let cli = built.join(format!("signalbox{suffix}"));
    fs::copy(&cli, staged.join(format!("signalbox-{target}{suffix}")))?;
    for shell in ["bash", "zsh", "fish"] {
        let script = printed(Command::new(&cli).args(["completions", shell]))?;
        fs::write(staged.join(format!("completions.{shell}")), script)?;
    }
    Ok(fs::write(staged.join("THIRD-PARTY-NOTICES.txt"), notices::text(&target)?)?)
}

/// What differs between builds. The bundler reads Apple's keys from the environment itself.
fn overrides(debug: bool) -> Value {
    let mut config = json!({ "bundle": {} });
    if let Some(thumbprint) = setting("WINDOWS_CERTIFICATE_THUMBPRINT") {
        config["bundle"]["windows"]["certificateThumbprint"] = thumbprint.into();
    }
    if let Some(key) = setting("SIGNALBOX_UPDATE_KEY").filter(|_| cfg!(target_os = "macos")) {
        config["plugins"]["updater"]["pubkey"] = key.into();
        config["bundle"]["createUpdaterArtifacts"] = true.into();
    }
    if debug {
        config["bundle"]["linux"]["rpm"]["compression"] = json!({ "type": "zstd", "level": 1 });
    }
    config
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Compresses a .deb anew. The two binaries are much alike, and xz sees that only if its dictionary
/// holds a whole one, which neither the bundler nor dpkg-deb offers.
fn repack(made: &Path, installer: &Path, debug: bool) -> Result<()> {
    let files = made.with_extension("files");
    run(command("dpkg-deb --raw-extract").arg(made).arg(&files))?;
    // Otherwise apt would install it on an older system, where it cannot start.
    let libc = printed(&mut command("getconf GNU_LIBC_VERSION"))?.replace("glibc", "");
    let control = files.join("DEBIAN/control");
    let depends = format!("\nDepends: libc6 (>= {}), ", libc.trim());
    fs::write(&control, fs::read_to_string(&control)?.replace("\nDepends: ", &depends))?;
    run(command("dpkg-deb --root-owner-group -Znone --build").arg(&files).arg(made))?;

    empty(&files)?;
    let filter = if debug { "preset=0" } else { "preset=9,dict=128MiB" };
    run(command("ar x").arg(made).current_dir(&files))?;
    run(command(&format!("xz -T1 --x86 --lzma2={filter} data.tar")).current_dir(&files))?;
    let members = ["debian-binary", "control.tar", "data.tar.xz"];
    run(command("ar rcD").arg(installer).args(members).current_dir(&files))?;
    Ok(fs::remove_dir_all(files)?)
}

fn file_ending(folder: &Path, ending: &str) -> Result<Option<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("{folder:?} was not made"))?;
    let mut paths = entries.flatten().map(|entry| entry.path());
    Ok(paths.find(|path| path.to_string_lossy().ends_with(ending)))
}

fn empty(folder: &Path) -> Result<()> {
    ensure!(!folder.exists() || fs::remove_dir_all(folder).is_ok(), "could not empty {folder:?}");
    Ok(fs::create_dir_all(folder)?)
}
