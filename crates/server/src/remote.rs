//! Dials another machine's host, and remembers which ones were opened.

use std::path::PathBuf;
use std::time::Duration;

use futures::{Sink, SinkExt, Stream, StreamExt, future};
use host::Home;
use keychain::Keychain;
use model::{Error, ErrorCode, Result};
use reqwest::header::{CONNECTION, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE};
use reqwest::{StatusCode, redirect};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};

use crate::{origin_of, stored};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_KNOWN: usize = 10;

#[derive(Clone)]
pub struct RemoteHost {
    origin: String,
    token: String,
}

impl RemoteHost {
    /// Parses an address and a token. With no token, the address must be a link that holds one.
    pub fn new(address: &str, token: &str) -> Result<Self> {
        let origin = origin_of(address)?;
        let given =
            if token.trim().is_empty() && address.contains("#token=") { address } else { token };
        let token = given.rsplit("#token=").next().unwrap_or(given).trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Error::invalid("A token is letters and digits.")
                .hint("Copy it again, or paste the whole link as the address."));
        }
        Ok(Self { origin, token: token.to_owned() })
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Connects, and returns the frames to the host and from it. `Auth` means that the token was
    /// refused.
    pub async fn dial(
        &self,
    ) -> Result<(impl Sink<String> + Unpin + use<>, impl Stream<Item = String> + Unpin + use<>)>
    {
        let socket = tokio::time::timeout(TIMEOUT, self.upgrade()).await;
        let socket = socket.map_err(|_| self.unreachable("no answer came in 10 seconds"))??;
        let any_size = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let socket = WebSocketStream::from_raw_socket(socket, Role::Client, Some(any_size)).await;
        let (to_host, from_host) = socket.split();
        let to_host =
            to_host.with(|text: String| future::ok::<_, tungstenite::Error>(Message::text(text)));
        let from_host = from_host.take_while(|message| future::ready(message.is_ok()));
        let from_host = from_host.filter_map(|message| match message {
            Ok(Message::Text(text)) => future::ready(Some(text.as_str().to_owned())),
            _ => future::ready(None),
        });
        Ok((to_host, from_host))
    }

    /// Opens the WebSocket through the HTTP client, for the system's TLS trust.
    async fn upgrade(&self) -> Result<reqwest::Upgraded> {
        let failed = |cause: reqwest::Error| self.unreachable(net::root_cause(&cause));
        let mut client = reqwest::Client::builder().http1_only().redirect(redirect::Policy::none());
        if self.origin.starts_with("http:") {
            // A proxy would read the token, and could not reach a tunnel's end anyway.
            client = client.no_proxy().tls_certs_only([]);
        }
        let request = client.build().map_err(failed)?.get(format!("{}/ws", self.origin));
        let request = request.header(CONNECTION, "Upgrade").header(UPGRADE, "websocket");
        let request =
            request.header(SEC_WEBSOCKET_VERSION, "13").header(SEC_WEBSOCKET_KEY, generate_key());
        let response = request.bearer_auth(&self.token).send().await.map_err(failed)?;
        match response.status() {
            StatusCode::SWITCHING_PROTOCOLS => response.upgrade().await.map_err(failed),
            status => Err(response.json().await.unwrap_or_else(|_| {
                self.unreachable(format!("it answered {status}, as Signalbox would not"))
            })),
        }
    }

    fn unreachable(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(ErrorCode::Host, format!("Could not reach {}: {cause}.", self.origin))
            .hint("Check that `signalbox serve` runs there, and that your tunnel or VPN is up.")
    }
}

/// The remote hosts that were opened. Addresses are kept in a file, and tokens only in the
/// keychain. Every call blocks.
pub struct KnownHosts {
    file: PathBuf,
    keychain: Keychain,
}

impl KnownHosts {
    pub fn of(home: &Home) -> Self {
        Self { file: home.path().join("remotes.json"), keychain: Keychain::of(home.path()) }
    }

    /// The hosts' addresses, most recently opened first.
    pub fn origins(&self) -> Vec<String> {
        stored::read(&self.file).unwrap_or_default()
    }

    pub fn find(&self, origin: &str) -> Option<RemoteHost> {
        RemoteHost::new(origin, &self.keychain.text(&account(origin)).ok()??).ok()
    }

    /// Stores a host. With no keychain, the token has to be given again next time.
    pub fn remember(&self, RemoteHost { origin, token }: &RemoteHost) -> Result<()> {
        self.keychain.set_text(&account(origin), token).ok();
        let mut origins = self.origins();
        origins.retain(|known| known != origin);
        origins.insert(0, origin.clone());
        for dropped in origins.split_off(MAX_KNOWN.min(origins.len())) {
            self.keychain.remove(&account(&dropped)).ok();
        }
        stored::write(&self.file, &origins)
    }

    pub fn forget(&self, origin: &str) -> Result<()> {
        self.keychain.remove(&account(origin)).ok();
        let mut origins = self.origins();
        origins.retain(|known| known != origin);
        stored::write(&self.file, &origins)
    }
}

fn account(origin: &str) -> String {
    format!("remote/{origin}")
}
