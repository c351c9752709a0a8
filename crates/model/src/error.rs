use std::fmt;

use crate::{apply, record, word};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and what to do next, both as sentences for a person.
#[apply(record!)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub hint: Option<String>,
}

/// The kind of an error, which tells a client which remedy to offer.
#[apply(word!)]
pub enum ErrorCode {
    Invalid,
    NotFound,
    /// Past a stated limit.
    TooLarge,
    /// Something else holds what this needs; trying later can work.
    Busy,
    Io,
    /// The database cannot be used.
    Storage,
    /// The host cannot be reached, or speaks another protocol version.
    Host,
    /// A configuration file is broken.
    Config,
    NotARepository,
    NoCommits,
    /// git is missing or too old.
    GitUnusable,
    Git,
    NoModel,
    Keychain,
    /// The provider wants a key, or refused the one it got.
    Auth,
    /// The provider's account is out of credit or quota.
    Credit,
    /// The conversation no longer fits the model's context.
    Overflow,
    RateLimited,
    Unreachable,
    Provider,
    /// Another vendor's agent is missing, or failed.
    Agent,
    AgentSignIn,
    /// A spending cap was reached.
    CapReached,
    /// The agent was stopped, since it was getting nowhere.
    NoProgress,
    /// The forge is not known, wants a token, or refused the one it got.
    ForgeSignIn,
    /// The forge refused, or answered with something else than was asked for.
    Forge,
    /// The workspace holds someone else's code, which the person has not allowed to run.
    NotAllowedToRun,
    /// A fault in Signalbox itself.
    #[serde(other)]
    Internal,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    /// The error for a failed I/O operation. `action` completes "Could not …", as in "read
    /// src/main.rs".
    pub fn io(action: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(ErrorCode::Io, format!("Could not {action}: {cause}."))
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, format!("Signalbox hit a fault of its own: {cause}."))
            .hint("Try again. The details are in the logs folder of the data directory.")
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(f, "{} {hint}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
