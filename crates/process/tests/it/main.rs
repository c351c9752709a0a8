#![cfg(unix)]

mod sandbox;

use std::os::unix::fs::PermissionsExt;

use signalbox_process::Environment;

/// `own` after a login through a shell whose profile is `profile`.
fn after_login(profile: &str, own: &[(&str, &str)]) -> std::io::Result<Environment> {
    let home = tempfile::tempdir()?;
    let (script, shell) = (home.path().join("script"), home.path().join("shell"));
    std::fs::write(&script, format!("#!/bin/sh\n{profile}\nshift $(($# - 1))\neval \"$1\"\n"))?;
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755))?;
    // A file that this process has had open for writing can be "busy" in a sibling's fork.
    std::process::Command::new("cp").args([&script, &shell]).status()?;
    Ok(Environment::default().with([("SHELL", shell)]).with(own.iter().copied()).after_login())
}

#[test]
fn a_desktop_launch_gets_the_profiles_variables() {
    let profile = "echo Welcome; export PATH=/opt/tools:$PATH NOTE='two\nlines'; trap 'echo Bye' 0";
    let login = after_login(profile, &[("PATH", "/usr/bin:/bin")]).unwrap();
    assert_eq!(login.get("PATH").unwrap(), "/opt/tools:/usr/bin:/bin");
    assert_eq!(login.get("NOTE").unwrap(), "two\nlines");
    assert_eq!(login.get("PWD"), None);
}

#[test]
fn what_was_exported_in_a_terminal_wins() {
    let own = [("PATH", "/venv/bin:/usr/bin:/late"), ("KEY", "typed")];
    let login = after_login("export PATH=/opt/tools:/usr/bin KEY=profile", &own).unwrap();
    assert_eq!(login.get("PATH").unwrap(), "/venv/bin:/opt/tools:/usr/bin:/late");
    assert_eq!(login.get("KEY").unwrap(), "typed");
}

#[test]
fn a_profile_that_fails_loses_nothing() {
    let only_interactive = after_login("[ $2 = -i ] && exit 1; export A=1", &[]).unwrap();
    assert_eq!(only_interactive.get("A").unwrap(), "1");
    assert_eq!(after_login("exit 1", &[("B", "2")]).unwrap().get("B").unwrap(), "2");
}

#[test]
fn children_get_nothing_of_an_appimage() {
    let own = [
        ("APPDIR", "/tmp/.mount_app"),
        ("PYTHONHOME", "/tmp/.mount_app/usr/"),
        ("PERLLIB", "/tmp/.mount_app/usr/share/perl5:"),
        ("LD_LIBRARY_PATH", "/tmp/.mount_app/usr/lib:/opt/lib:/tmp/.mount_apple:"),
    ];
    let login = after_login("", &own).unwrap();
    assert_eq!(["APPDIR", "PYTHONHOME", "PERLLIB"].map(|name| login.get(name)), [None; 3]);
    assert_eq!(login.get("LD_LIBRARY_PATH").unwrap(), "/opt/lib:/tmp/.mount_apple");
}
