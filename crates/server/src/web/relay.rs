//! Carries a WebSocket's frames to the host's own socket and back, whichever process that host is.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use interprocess::local_socket::tokio::Stream;
use leaky_bucket::RateLimiter;
use model::{Error, ErrorCode};
use tokio::io::{ReadHalf, WriteHalf};
use tokio::time::{Instant, interval_at, sleep, timeout};
use tokio_tungstenite::tungstenite;
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use crate::devices::Pass;
use crate::frames::{self, FromHost};

const FRAMES_AT_ONCE: usize = 1000;
/// The frames allowed in a tenth of a second, so 300 a second.
const FRAMES_PER_TENTH: usize = 30;
/// How often to ping. That keeps proxies from closing a quiet connection, and lets the system
/// notice a dead one.
const PING_EVERY: Duration = Duration::from_secs(20);
const RECHECK_EVERY: Duration = Duration::from_secs(1);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// Why we close, if the client should hear it: the code, and the error before it.
type Reason = Option<(u16, Error)>;

pub(super) fn wrong_token() -> Error {
    Error::new(ErrorCode::Auth, "The token is wrong, or was revoked.")
        .hint("Get a new link from that computer. The token of `serve` changes with each start.")
}

pub(super) async fn relay(client: WebSocket, host: Stream, pass: Option<Pass>) {
    let (mut to_client, mut from_client) = client.split();
    let (from_host, to_host) = tokio::io::split(host);
    let admitted = || pass.as_ref().is_none_or(Pass::stands);
    let revoked = async {
        while admitted() {
            sleep(RECHECK_EVERY).await;
        }
    };
    let reason = tokio::select! {
        reason = inward(&mut from_client, to_host, &admitted) => reason,
        () = outward(from_host, &mut to_client) => None,
        () = revoked, if pass.is_some() => Some((close_code::POLICY, wrong_token())),
    };
    timeout(CLOSE_TIMEOUT, close(&mut to_client, reason)).await.ok();
}

async fn inward(
    from_client: &mut SplitStream<WebSocket>,
    to_host: WriteHalf<Stream>,
    admitted: &impl Fn() -> bool,
) -> Reason {
    let mut to_host = FramedWrite::new(to_host, LinesCodec::new());
    let pace = RateLimiter::builder()
        .initial(FRAMES_AT_ONCE)
        .max(FRAMES_AT_ONCE)
        .refill(FRAMES_PER_TENTH)
        .interval(Duration::from_millis(100))
        .build();
    loop {
        pace.acquire_one().await;
        match from_client.next().await? {
            _ if !admitted() => return Some((close_code::POLICY, wrong_token())),
            // If this fails the host has closed, and its last words end the other direction.
            Ok(Message::Text(call)) => drop(to_host.send(call.replace(['\n', '\r'], " ")).await),
            Ok(Message::Binary(_)) => {
                let wrong = Error::invalid("That frame is binary.").hint("Send JSON as text.");
                return Some((close_code::UNSUPPORTED, wrong));
            }
            Ok(Message::Ping(_) | Message::Pong(_)) => {}
            Ok(Message::Close(_)) => return None,
            Err(cause) => {
                let cause = cause.into_inner().downcast::<tungstenite::Error>().ok()?;
                let too_large = matches!(*cause, tungstenite::Error::Capacity(_));
                return too_large.then(|| (close_code::SIZE, frames::too_large()));
            }
        }
    }
}

async fn outward(from_host: ReadHalf<Stream>, to_client: &mut SplitSink<WebSocket, Message>) {
    let mut lines = FramedRead::new(from_host, LinesCodec::new());
    let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
    loop {
        let message = tokio::select! {
            line = lines.next() => match line {
                Some(Ok(line)) => Message::text(line),
                _ => return,
            },
            _ = pings.tick() => Message::Ping(Default::default()),
        };
        if to_client.send(message).await.is_err() {
            return;
        }
    }
}

async fn close(to_client: &mut SplitSink<WebSocket, Message>, reason: Reason) {
    if let Some((code, error)) = reason
        && let Ok(last_output) = frames::line(&FromHost::answer(None, Err(error)))
    {
        to_client.send(Message::text(last_output)).await.ok();
        to_client.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await.ok();
    }
    to_client.close().await.ok();
}
