//! A policy as a Seatbelt profile, in which the last rule that matches decides.

use std::ffi::OsString;
use std::path::Path;

use super::policy::{Access, Rule, pinned};

/// The program that applies a profile. It is never looked up on the `PATH`.
pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";

const NETWORK: &str = r#"(allow network-outbound (remote ip "*:*"))
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.networkd")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.trustd.agent"))
"#;

/// The arguments that apply these rules. Paths travel as parameters, so no name can be read as a
/// rule.
pub(super) fn arguments(rules: &[Rule], network: bool) -> Vec<OsString> {
    let (mut profile, mut arguments) = (include_str!("seatbelt.sb").to_owned(), Vec::new());
    let mut parameter = |path: &Path| {
        let name = format!("PATH_{}", arguments.len());
        let mut definition = OsString::from(format!("-D{name}="));
        definition.push(path);
        arguments.push(definition);
        format!("(param \"{name}\")")
    };
    for Rule { path, access } in rules {
        let within = format!("(subpath {})", parameter(path));
        profile += &match access {
            Access::Hidden => format!("(deny file-read* file-write* {within})\n"),
            Access::Read => format!("(allow file-read* {within})\n"),
            Access::Protected => format!("(deny file-write* {within})\n"),
            Access::Write => format!(
                "(allow file-read* file-write* {within})\n\
                 (allow network-bind network-inbound (local unix-socket {within}))\n\
                 (allow network-outbound (remote unix-socket {within}))\n"
            ),
        };
    }
    let writable = rules.iter().filter(|rule| rule.access == Access::Write).map(|rule| &*rule.path);
    for folder in writable.chain(pinned(rules)) {
        profile += &format!("(deny file-write-unlink (literal {}))\n", parameter(folder));
    }
    // The way to a workspace leads through the hidden data directory.
    profile += "(allow file-read-metadata (vnode-type DIRECTORY))\n";
    if network {
        profile += NETWORK;
    }
    arguments.extend(["-p".into(), profile.into()]);
    arguments
}
