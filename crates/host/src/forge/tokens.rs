//! Finding the token for a forge: in a variable, the keychain, `gh` or `glab`.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ::forge::Urgency;
use keychain::{Key, Keychain};
use model::{Error, ErrorCode, ForgeKind, Result};
use parking_lot::Mutex;
use process::Environment;
use protocol::TokenSource;

use super::sites::Repo;
use crate::core::blocking;

const PROGRAM_TIMEOUT: Duration = Duration::from_secs(15);
/// How long what `gh` and `glab` said is taken to hold.
const REMEMBERED: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub(super) struct Token {
    pub(super) kind: ForgeKind,
    pub(super) key: Key,
    pub(super) source: TokenSource,
}

pub(super) struct Tokens {
    pub(super) keychain: Arc<Keychain>,
    /// What the programs had for each host, and when.
    lent: Mutex<HashMap<String, (Instant, Option<Token>)>>,
}

/// A forge's entry in the keychain. No provider's name has a slash.
pub(super) fn account(host: &str) -> String {
    format!("forge/{host}")
}

impl Tokens {
    pub(super) fn new(keychain: Keychain) -> Self {
        Self { keychain: Arc::new(keychain), lent: Mutex::default() }
    }

    pub(super) async fn find(
        &self,
        repo: &Repo,
        environment: &Environment,
        urgency: Urgency,
    ) -> Result<Option<Token>> {
        let Repo { host, kind, table, .. } = repo;
        if let Some(kind) = *kind {
            let variable = table.as_ref().and_then(|table| table.token_env.clone());
            let value = variable.as_ref().and_then(|name| environment.get(name)?.to_str());
            if let Some((variable, value)) =
                variable.clone().zip(value.filter(|it| !it.trim().is_empty()))
            {
                let key = Key::parse(value).map_err(|why| {
                    Error::new(ErrorCode::ForgeSignIn, format!("{variable}: {}", why.message))
                        .hint("Copy the token again from the forge.")
                })?;
                return Ok(Some(Token {
                    kind,
                    key,
                    source: TokenSource::Environment { variable },
                }));
            }
            let (keychain, account) = (self.keychain.clone(), account(host));
            // Where there is no keychain there is no token in it.
            if let Ok(Some(key)) = blocking(move || keychain.get(&account)).await {
                return Ok(Some(Token { kind, key, source: TokenSource::Keychain }));
            }
        }
        // Whoever asks may just have signed in.
        let known = self.lent.lock().get(host).filter(|(at, _)| at.elapsed() < REMEMBERED).cloned();
        if let Some((_, token)) =
            known.filter(|(_, it)| it.is_some() || urgency == Urgency::Background)
        {
            return Ok(token);
        }
        let name = repo.url.root.authority();
        let mut token = None;
        for asked in [ForgeKind::Github, ForgeKind::Gitlab] {
            if token.is_none() && kind.is_none_or(|kind| kind == asked) {
                token = borrow(asked, name, environment.clone()).await;
            }
        }
        self.lent.lock().insert(host.clone(), (Instant::now(), token.clone()));
        Ok(token)
    }

    /// Has the programs asked again, since a forge has refused what they gave.
    pub(super) fn forget(&self) {
        self.lent.lock().clear();
    }
}

/// The token that `gh` or `glab` has for exactly this host.
async fn borrow(kind: ForgeKind, host: &str, environment: Environment) -> Option<Token> {
    let is_named = |variable: &str| {
        let named = environment.get(variable).and_then(|it| it.to_str());
        named.map(|it| {
            it.rsplit("//").next().unwrap_or(it).trim_end_matches('/').eq_ignore_ascii_case(host)
        })
    };
    // Both hand out these variables for any host that they are asked about.
    let (name, variables, is_theirs): (_, &[&str], _) = match kind {
        ForgeKind::Github => (
            "gh",
            &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
            is_named("GH_HOST") == Some(true),
        ),
        _ => {
            let variables = &["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"];
            ("glab", variables, is_named("GITLAB_HOST").unwrap_or(host == "gitlab.com"))
        }
    };
    let environment = if is_theirs { environment } else { environment.without(variables) };
    let hostname = format!("--hostname={host}");
    let said = match kind {
        ForgeKind::Github => output(&environment, name, &["auth", "token", &hostname]).await?,
        _ => {
            // This renews a token that has expired, and fails for a host that it is not signed in to.
            output(&environment, name, &["auth", "status", &hostname]).await?;
            output(&environment, name, &["config", "get", "token", &format!("--host={host}")])
                .await?
        }
    };
    let source = TokenSource::Program { name: name.to_owned() };
    Some(Token { kind, key: Key::parse(&said).ok()?, source })
}

/// What one of the person's programs prints, if it is there and succeeds. It runs in no project.
pub(super) async fn output(
    environment: &Environment,
    program: &str,
    args: &[&str],
) -> Option<String> {
    let folders = environment.get("PATH").map(std::env::split_paths).into_iter().flatten();
    let path = std::env::join_paths(folders.filter(|folder| folder.is_absolute())).ok();
    let program = which::which_in(program, path, "/").ok()?;
    let mut command = tokio::process::Command::from(environment.command(program));
    command.args(args).stdin(Stdio::null()).kill_on_drop(true);
    command.current_dir(environment.home().unwrap_or_else(std::env::temp_dir));
    command.envs([
        ("GH_PROMPT_DISABLED", "1"),
        ("GLAB_CHECK_UPDATE", "false"),
        ("GLAB_SEND_TELEMETRY", "false"),
    ]);
    process::windowless(&mut command);
    let output = tokio::time::timeout(PROGRAM_TIMEOUT, command.output()).await.ok()?.ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
