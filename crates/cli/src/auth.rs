//! `signalbox auth`: keys in the keychain. A key is never an argument, which `ps` and the shell's
//! history would show.

use std::io::{BufRead, IsTerminal, Read};
use std::process::ExitCode;

use model::{Error, KeySource, Result};
use protocol::{NamedProvider, Nothing, SetKey, call};
use server::Client;

use crate::invocation::Invocation;
use crate::output::{self, inert};

/// The longest line that is read: more than any key, so that the host still sees that one is too
/// long.
const MAX_LINE_BYTES: u64 = 16 << 10;

#[derive(clap::Subcommand)]
pub(crate) enum Auth {
    /// Store a provider's API key, typed unseen or piped in
    Set { provider: String },
    /// Remove a provider's stored key
    Remove { provider: String },
}

impl Auth {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let (outcome, said) = match self {
            Self::Set { provider } => {
                let said = format!("Stored the key for {provider} in the keychain.");
                let key = read_key(&client, &provider).await?;
                (client.call::<call::provider_set_key>(SetKey { provider, key }).await?, said)
            }
            Self::Remove { provider } => {
                let named = NamedProvider { provider: provider.clone() };
                let outcome = client.call::<call::provider_remove_key>(named).await?;
                let said = match outcome.changed {
                    true => format!("Removed the key for {provider} from the keychain."),
                    false => format!("The keychain has no key for {provider}."),
                };
                (outcome, said)
            }
        };
        if invocation.json {
            output::json(&outcome);
        } else {
            output::say(inert(said));
            if let Some(KeySource::Environment { variable }) = outcome.key_source {
                output::note(inert(format_args!("{variable} is set, so its key is the one used.")));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn read_key(client: &Client, provider: &str) -> Result<String> {
    let unread = |cause| Error::io("read the key", cause).hint("Give it as one line of text.");
    if std::io::stdin().is_terminal() {
        // Nobody should fetch and paste a key only to hear that it cannot be kept.
        let listed = client.call::<call::provider_list>(Nothing {}).await?;
        listed.keychain_problem.map_or(Ok(()), Err)?;
        let prompt = format!("API key for {}: ", inert(provider));
        return rpassword::prompt_password(prompt).map_err(unread);
    }
    let mut line = String::new();
    std::io::stdin().lock().take(MAX_LINE_BYTES).read_line(&mut line).map_err(unread)?;
    if line.trim().is_empty() {
        return Err(Error::invalid("No key came on standard input.")
            .hint("Pipe it in, or run this in a terminal to be asked for it."));
    }
    Ok(line)
}
