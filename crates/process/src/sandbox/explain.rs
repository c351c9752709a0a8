//! The sandbox in words, for the model. The kernel says only "read-only" or "not permitted".

use std::path::{Path, PathBuf};

use super::policy::{Access, Policy, Rule, access, real};
use super::{Confinement, Mechanism};
use crate::Launch;

const REFUSALS: &[&str] = &[
    "device or resource busy",
    "eacces",
    "eperm",
    "erofs",
    "operation not permitted",
    "permission denied",
    "read-only file system",
];
const NO_NETWORK: &[&str] = &[
    "connection refused",
    "could not resolve",
    "couldn't connect",
    "couldn't resolve",
    "eai_again",
    "econnrefused",
    "enetunreach",
    "enotfound",
    "failed to connect",
    "name resolution",
    "network is unreachable",
];
const SERVICES: &[&str] = &["bus", "display", "docker", "ssh-agent", "authentication agent"];
const MAX_WORDS: usize = 200;

impl Launch {
    /// What the sandbox refused, as far as a command's words show it. It blocks.
    pub fn denial(&self, output: &str, failed: bool) -> Option<String> {
        let Confinement { policy, mechanism, .. } = self.confinement.as_ref()?;
        policy.explain(mechanism, self, output, failed)
    }
}

impl Policy {
    /// A description of the sandbox, for the system prompt.
    pub fn briefing(&self) -> String {
        let mut text = match (self.mechanism(), self.read_only) {
            (Err(_), false) => return "Commands run with the person's rights.".to_owned(),
            (Err(_), true) => "This chat is read-only: change nothing.".to_owned(),
            (Ok(_), true) => {
                "This chat is read-only: look, and answer. Only $TMPDIR can be written.".to_owned()
            }
            (Ok(_), false) => format!(
                "Commands run in a sandbox. {} Git's data is read-only, so you cannot stage or \
                 commit. Credentials and other programs' processes and sockets are out of reach.",
                self.what_is_writable()
            ),
        };
        if !self.network {
            text += " The network is off.";
        }
        text
    }

    fn what_is_writable(&self) -> String {
        let added = self.writable.iter().map(|folder| format!(", {}", folder.display()));
        format!(
            "You can write the workspace{}, files under $TMPDIR, and package caches.",
            added.collect::<String>()
        )
    }

    /// Why `real` cannot be written; None if it can.
    pub fn refusal(&self, real: &Path) -> Option<String> {
        self.refusal_among(&self.rules(), real)
    }

    fn refusal_among(&self, rules: &[Rule], real: &Path) -> Option<String> {
        let shown = real.display();
        Some(match access(rules, real) {
            Access::Write => return None,
            Access::Hidden => format!(
                "{shown} is hidden from you, as are credentials, other programs' sockets and \
                 Signalbox's own data."
            ),
            _ if self.read_only => format!("{shown} cannot be written: this chat is read-only."),
            _ if real.iter().any(|name| name == ".git") => format!(
                "{shown} is part of git's own data, which you may not write. Leave your changes \
                 uncommitted, and change files directly."
            ),
            Access::Protected => {
                format!(
                    "{shown} is read-only, because programs outside the sandbox run or obey it."
                )
            }
            Access::Read => {
                format!("{shown} is outside the workspace. {}", self.what_is_writable())
            }
        })
    }

    fn explain(
        &self,
        mechanism: &Mechanism,
        launch: &Launch,
        output: &str,
        failed: bool,
    ) -> Option<String> {
        let lines_with = |signs: &[&str]| -> Vec<&str> {
            let has_sign = |line: &str| signs.iter().any(|sign| line.contains(sign));
            output.lines().filter(|line| has_sign(&line.to_lowercase())).collect()
        };
        let (refused, missing) = (lines_with(REFUSALS), lines_with(&["no such file"]));
        if !failed && refused.is_empty() && missing.is_empty() {
            return None;
        }
        let rules = self.rules();
        let paths = |lines: &[&str]| paths_in(lines, launch);
        let is_hidden = |path: &PathBuf| access(&rules, path) == Access::Hidden;
        let is_unshared = |path: &PathBuf| self.outside_name(path).is_some_and(|own| !own.exists());
        let hidden = || {
            let mut named = paths(&missing);
            named.extend(if failed { paths(&[launch.command.as_str()]) } else { Vec::new() });
            self.refusal_among(&rules, &named.into_iter().find(is_hidden)?)
        };
        let unshared = || {
            let path = paths(&missing).into_iter().find(|it| is_unshared(it) && it.exists())?;
            Some(format!("Your /tmp is a private one, without {}.", path.display()))
        };
        let offline = || {
            let tried = !refused.is_empty() || !lines_with(NO_NETWORK).is_empty();
            (failed && tried && !self.network)
                .then(|| "The network is off for this project.".into())
        };
        let sockets = || {
            let said = [lines_with(&["connect"]), refused.clone()].concat().concat().to_lowercase();
            if mechanism.refuses_sockets() && ["sock", "listen"].iter().any(|it| said.contains(it))
            {
                return Some("On this kernel, commands cannot use Unix sockets.".to_owned());
            }
            let tried = SERVICES.iter().chain(&[".sock"]).any(|service| said.contains(service));
            tried.then(|| "Other programs' sockets, such as Docker's, are out of reach.".to_owned())
        };
        paths(&refused)
            .iter()
            .find_map(|path| self.refusal_among(&rules, path))
            .or_else(hidden)
            .or_else(unshared)
            .or_else(offline)
            .or_else(|| sockets().filter(|_| failed))
            .or_else(|| {
                let may_be_ours = failed && !refused.is_empty();
                may_be_ours.then(|| format!("It may have refused this. {}", self.briefing()))
            })
    }
}

/// The real paths that these lines seem to name. The program that speaks, as in
/// `/bin/sh: file: Permission denied`, is not one of them.
fn paths_in(lines: &[&str], launch: &Launch) -> Vec<PathBuf> {
    let home = launch.environment.home();
    let words = lines.iter().flat_map(|line| {
        let said = line
            .split_once(": ")
            .filter(|(speaker, rest)| !speaker.contains(' ') && rest.contains(": "));
        said.map_or(*line, |(_, said)| said)
            .rsplit(|c: char| c.is_whitespace() || "'\"`‘’,;:()<>=".contains(c))
    });
    let paths =
        words.filter(|word| word.contains(['/', '.'])).take(MAX_WORDS).map(|word| {
            match word.strip_prefix("~/").or(word.strip_prefix("$HOME/")).zip(home.as_ref()) {
                Some((rest, home)) => home.join(rest),
                None => launch.folder.join(word),
            }
        });
    let resolved = paths.filter_map(|path| {
        let existing = |part| Some(real(part)?.join(path.strip_prefix(part).ok()?));
        path.ancestors().find_map(existing).map(|path| path.components().collect::<PathBuf>())
    });
    resolved.filter(|path| !path.starts_with("/dev")).collect()
}
