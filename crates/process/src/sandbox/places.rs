//! The places on a person's machine that matter to a sandbox.

use std::path::{Path, PathBuf};

use super::policy::{Access, Rule, access, real};
use crate::Environment;

/// The files and folders of secrets, under the home folder.
const SECRETS: &[&str] = &[
    ".Xauthority",
    ".aws",
    ".azure",
    ".bash_history",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/BraveSoftware",
    ".config/chromium",
    ".config/doctl",
    ".config/gcloud",
    ".config/gh",
    ".config/git/credentials",
    ".config/glab-cli",
    ".config/google-chrome",
    ".config/op",
    ".config/rclone",
    ".docker",
    ".gem/credentials",
    ".gemini/oauth_creds.json",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".local/share/kwalletd",
    ".local/share/opencode/auth.json",
    ".mozilla",
    ".netrc",
    ".oci",
    ".password-store",
    ".pi/agent/auth.json",
    ".pi/agent/mcp.json",
    ".pi/agent/models.json",
    ".pypirc",
    ".signalbox",
    ".ssh",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    ".zsh_history",
    "Library/Application Support/Firefox",
    "Library/Application Support/Google/Chrome",
    "Library/Cookies",
    "Library/Keychains",
];

/// What is run or obeyed later, under the home folder: profiles, settings that name programs, and
/// tool homes.
const RUN_LATER: &[&str] = &[
    ".bash_login",
    ".bash_logout",
    ".bash_profile",
    ".bashrc",
    ".bun",
    ".cargo",
    ".config/autostart",
    ".config/fish",
    ".config/git",
    ".config/systemd",
    ".gitconfig",
    ".gradle",
    ".local/bin",
    ".npm",
    ".npmrc",
    ".nvm",
    ".profile",
    ".pyenv",
    ".rustup",
    ".zlogin",
    ".zprofile",
    ".zshenv",
    ".zshrc",
    "Library/LaunchAgents",
];

/// Variables that name a file or folder of secrets, or a socket through which anything can be run.
const NAME_SECRETS: &[&str] = &[
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AZURE_CONFIG_DIR",
    "CLOUDSDK_CONFIG",
    "DOCKER_CONFIG",
    "GH_CONFIG_DIR",
    "GNUPGHOME",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "KUBECONFIG",
    "SSH_AUTH_SOCK",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
];

const NAME_TOOL_HOMES: &[&str] = &["CARGO_HOME", "GIT_CONFIG_GLOBAL", "RUSTUP_HOME"];

const WITHHELD: &[&str] = &[
    "ARM_CLIENT_SECRET",
    "AWS_ACCESS_KEY_ID",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AZURE_CLIENT_SECRET",
    "CARGO_REGISTRY_TOKEN",
    "CLOUDFLARE_API_TOKEN",
    "DBUS_SESSION_BUS_ADDRESS",
    "DIGITALOCEAN_ACCESS_TOKEN",
    "DISPLAY",
    "DOCKER_HOST",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_TOKEN",
    "GPG_AGENT_INFO",
    "SIGNALBOX_HOME",
    "SSH_AGENT_PID",
    "TMUX",
    "VAULT_TOKEN",
    "WAYLAND_DISPLAY",
];

/// The paths that programs need from /run, where Linux also keeps its daemons' sockets.
const IN_RUN: &[&str] = &["/etc/resolv.conf", "/run/media"];

pub struct Places {
    pub home: Option<PathBuf>,
    pub secrets: Vec<PathBuf>,
    /// What programs outside the sandbox run, or obey.
    pub run_later: Vec<PathBuf>,
    /// Paths that are needed though they lie among the secrets.
    pub(super) needed: Vec<PathBuf>,
}

impl Places {
    pub fn of(environment: &Environment) -> Self {
        let home = environment.home();
        let at_home = |names: &[&str]| -> Vec<PathBuf> {
            home.iter().flat_map(|home| names.iter().map(|name| home.join(name))).collect()
        };
        let named = |names: &[&str]| -> Vec<PathBuf> {
            let lists = names.iter().filter_map(|name| environment.get(name));
            let holds_home = |path: &Path| home.as_ref().is_some_and(|home| home.starts_with(path));
            let paths = lists.flat_map(std::env::split_paths);
            paths.filter(|path| path.is_absolute() && !holds_home(path)).collect()
        };
        let mut secrets = [at_home(SECRETS), named(NAME_SECRETS)].concat();
        // `KUBECONFIG=/dev/null` is a way to say that there is none.
        secrets.retain(|path| !path.starts_with("/dev") && path != Path::new("/tmp"));
        if cfg!(target_os = "linux") {
            secrets.extend(["/run", "/var/run"].map(PathBuf::from));
        }
        Self {
            secrets,
            run_later: [at_home(RUN_LATER), named(NAME_TOOL_HOMES)].concat(),
            needed: IN_RUN.iter().filter_map(|path| real(Path::new(path))).collect(),
            home,
        }
    }
}

pub(super) fn without_ways_out(environment: Environment, rules: &[Rule]) -> Environment {
    // fnm, for one, puts a link in the hidden runtime folder on the PATH.
    let reachable = |folder: PathBuf| match access(rules, &folder) {
        Access::Hidden => real(&folder).unwrap_or(folder),
        _ => folder,
    };
    let path = environment.get("PATH").map(std::env::split_paths);
    let path = path.and_then(|folders| std::env::join_paths(folders.map(reachable)).ok());
    environment.without(WITHHELD).without(NAME_SECRETS).with(path.map(|path| ("PATH", path)))
}
