//! Why a server cannot be used, in words for a person or a model.

use std::error::Error;

use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

const TOO_LARGE: &str = "Its answer was over 16 MiB, and was dropped. Ask it for less.";

#[derive(Clone)]
pub(crate) enum Fault {
    /// The server wants a sign-in. Holds its `WWW-Authenticate` header, if it sent one.
    SignIn(Option<String>),
    /// Its output ended, which an exit code may explain.
    Gone,
    Other(String),
}

impl From<String> for Fault {
    fn from(sentence: String) -> Self {
        Self::Other(sentence)
    }
}

impl From<ClientInitializeError> for Fault {
    fn from(why: ClientInitializeError) -> Self {
        if why.is_authorization_required() || why.auth_challenge().is_some() {
            return Self::SignIn(why.auth_challenge().map(str::to_owned));
        }
        match why {
            ClientInitializeError::ConnectionClosed(_) => Self::Gone,
            ClientInitializeError::TransportError { error, .. } => in_transport(&*error.error),
            ClientInitializeError::JsonRpcError(error) => {
                format!("It refused to start: {}", error.message).into()
            }
            _ => "It did not answer as an MCP server does.".to_owned().into(),
        }
    }
}

impl From<ServiceError> for Fault {
    fn from(why: ServiceError) -> Self {
        if why.is_authorization_required() || why.auth_challenge().is_some() {
            return Self::SignIn(why.auth_challenge().map(str::to_owned));
        }
        match why {
            ServiceError::TransportClosed => Self::Gone,
            ServiceError::TransportSend(error) => in_transport(&*error.error),
            ServiceError::ResponseTooLarge { .. } => TOO_LARGE.to_owned().into(),
            ServiceError::McpError(error) => {
                format!("It answered with an error: {}", error.message).into()
            }
            other => format!("Its answer made no sense: {other}.").into(),
        }
    }
}

fn in_transport(why: &(dyn Error + 'static)) -> Fault {
    if why.is::<std::io::Error>() {
        return Fault::Gone;
    }
    Fault::Other(match why.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        // Its own words would hold the address, which may hold a secret.
        Some(StreamableHttpError::Client(why)) => match why.status() {
            Some(status) => format!("It answered HTTP {status}."),
            None => format!("Could not reach it: {}.", net::root_cause(why)),
        },
        Some(StreamableHttpError::UnexpectedServerResponse(said)) => {
            if said.starts_with("HTTP 401") {
                return Fault::SignIn(None);
            }
            format!("It answered {}", crate::log::clipped(said.trim_end_matches([':', ' ']), 1000))
        }
        Some(StreamableHttpError::UnexpectedContentType(_)) => {
            "It did not answer as an MCP server does. Check its address.".to_owned()
        }
        Some(StreamableHttpError::ResponseBodyTooLarge { .. }) => TOO_LARGE.to_owned(),
        _ => format!("The connection failed: {why}."),
    })
}
