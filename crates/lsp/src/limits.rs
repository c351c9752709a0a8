//! Bounds on what a server sends. The protocol's library would allocate whatever a header claims.

use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

const MAX_HEADER_BYTES: u64 = 1 << 10;
/// The most that it may send within `WINDOW`, each message counting as at least `MIN_COST`.
const MAX_BYTES: u64 = 64 << 20;
const MIN_COST: u64 = 1 << 10;
const WINDOW: Duration = Duration::from_secs(10);

/// Passes messages on until the server ends or goes past a limit, and says which.
pub(crate) async fn pass_on(
    from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
) -> &'static str {
    const ENDED: &str = "It ended.";
    let (mut from, mut since, mut spent) = (BufReader::new(from), Instant::now(), 0_u64);
    loop {
        let (mut header, mut bounded) = (String::new(), (&mut from).take(MAX_HEADER_BYTES));
        while !header.ends_with("\r\n\r\n")
            && bounded.read_line(&mut header).await.is_ok_and(|it| it > 0)
        {}
        let length = header.lines().find_map(|line| {
            line.to_ascii_lowercase().strip_prefix("content-length:")?.trim().parse::<u64>().ok()
        });
        let Some(length) = length else {
            return if header.is_empty() {
                ENDED
            } else {
                "It printed something that is not the protocol."
            };
        };
        if since.elapsed() > WINDOW {
            (since, spent) = (Instant::now(), 0);
        }
        spent = spent.saturating_add(length.max(MIN_COST));
        if spent > MAX_BYTES {
            return "It sent too much.";
        }
        let passed = async {
            to.write_all(format!("Content-Length: {length}\r\n\r\n").as_bytes()).await?;
            tokio::io::copy(&mut (&mut from).take(length), &mut to).await
        };
        if passed.await.is_err() {
            return ENDED;
        }
    }
}
