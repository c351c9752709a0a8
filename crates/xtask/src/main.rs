//! Sets a machine up, then builds, runs and checks Signalbox. It depends on no product crate, so
//! it compiles in seconds on a machine that has none of the system libraries yet.

mod bundle;
mod catalogue;
mod commands;
mod cross;
mod icons;
mod notices;
mod peers;
mod setup;
mod stress;
mod tidy;

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::commands::{cargo, cargo_linking, npm, run};
use crate::setup::Purpose;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  run [PATH]   Build and start the desktop app, with the repository at PATH open
  build        Build the UI and the binaries
  test         Run the Rust tests, the UI's tests and the tests in the real window
  peers [NAME] Test against other people's programs, in a namespace with only loopback
  soak         Race landings against everything else, then work 20 workspaces under faults
  fuzz [NAME]  Fuzz each of our parsers for five minutes
  lint         Run rustfmt, Clippy, Biome, tsc and tidy
  bench [NAME] Measure a release build, at the stated sizes and tenfold; NAME picks measures
  bundle [--debug] [FORMAT...]
               Make installers: deb rpm appimage, app dmg, or nsis
  cross [windows|macos]
               Type-check the whole workspace for the other platforms
  icons        Draw every icon from icons/icon.svg
  codegen      Regenerate the TypeScript types and the JSON Schema
  catalogue [VERSION]
               Regenerate the bundled model catalogue from that release of pi-ai, or the latest
  tidy         Check the edges between crates

Each command first installs what it needs.";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let command = arguments.first().and_then(|name| name.to_str());
    let done = match (command, arguments.get(1..).unwrap_or_default()) {
        (Some("run"), path @ ([] | [_])) => start(path),
        (Some("build"), []) => build(Purpose::Build),
        (Some("test"), []) => test(),
        (Some("bench"), name @ ([] | [_])) => bench(name.first()),
        (Some("peers"), name @ ([] | [_])) => peers::test(name.first()),
        (Some("bundle"), options) => bundle::make(options),
        (Some("cross"), name @ ([] | [_])) => cross::check(name.first()),
        (Some("stand-in"), arguments) => cross::stand_in(arguments),
        (Some("icons"), []) => icons::regenerate(),
        (Some("soak"), []) => stress::soak(),
        (Some("fuzz"), name @ ([] | [_])) => stress::fuzz(name.first()),
        (Some("lint"), []) => lint(),
        (Some("codegen"), []) => run(&mut cargo("run -p signalbox-protocol --example codegen")),
        (Some("catalogue"), version @ ([] | [_])) => catalogue::regenerate(version.first()),
        (Some("tidy"), []) => tidy::check(),
        (Some("help" | "--help" | "-h"), _) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            eprintln!("error: {why:#}");
            ExitCode::FAILURE
        }
    }
}

fn build(purpose: Purpose) -> Result<()> {
    setup::install(purpose)?;
    run(&mut npm("run build"))?;
    // The tests' own dependencies switch on features, so any narrower selection of targets would
    // make `run` and `test` each compile their own copy of much of the tree.
    run(&mut cargo_linking("build --workspace --exclude xtask --bins --examples"))
}

fn start(path: &[OsString]) -> Result<()> {
    build(Purpose::Build)?;
    run(Command::new(commands::binaries()?.join("signalbox-desktop")).args(path))
}

fn test() -> Result<()> {
    build(Purpose::Test)?;
    run(&mut cargo_linking("test --workspace --no-run"))?;
    run(&mut cargo("test --workspace --no-fail-fast"))?;
    let signalbox = commands::binaries()?.join("signalbox");
    run(Command::new(signalbox).args(["spec", "check"]).current_dir(commands::root()))?;
    run(&mut npm("test"))?;
    if cfg!(target_os = "linux") {
        run(npm("run e2e").env("SIGNALBOX_BIN_DIR", commands::binaries()?))
    } else {
        eprintln!("Skipped the tests in the real window: they need Linux.");
        Ok(())
    }
}

fn bench(name: Option<&OsString>) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmark drives the real window, so it needs Linux");
    setup::install(Purpose::Bench)?;
    run(&mut npm("ci --prefix e2e/bench/peer --no-audit --no-fund"))?;
    if name.is_none_or(|name| name == "download") {
        bundle::make(&["deb".into()])?;
    } else {
        run(&mut npm("run build"))?;
        run(&mut cargo_linking(&format!("build --release {}", bundle::SHIPPED)))?;
    }
    let release = commands::binaries()?.with_file_name("release");
    for scale in ["1", "10"] {
        let mut measure = npm("run e2e -- --mode bench");
        measure.args(name.into_iter().flat_map(|name| ["-t".as_ref(), name.as_os_str()]));
        run(measure.env("SIGNALBOX_BIN_DIR", &release).env("SIGNALBOX_BENCH_SCALE", scale))?;
    }
    Ok(())
}

fn lint() -> Result<()> {
    setup::install(Purpose::Lint)?;
    run(&mut cargo("fmt --all --check"))?;
    tidy::check()?;
    run(&mut npm("run lint"))?;
    run(&mut npm("run typecheck"))?;
    run(&mut cargo("clippy --workspace --all-targets --all-features -- -D warnings"))
}
