//! The UI over HTTP, and the protocol over a WebSocket.

mod guard;
mod page;
mod relay;
mod routes;

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use axum::serve::ListenerExt;
use host::Home;
use model::{Error, Result};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub const DEFAULT_PORT: u16 = 24680;

/// Who may come in, besides the data directory's devices.
pub struct Admission {
    pub home: Home,
    pub token: Option<String>,
    /// Host names to answer to, besides those that no stranger can point here.
    pub names: Vec<String>,
}

/// The HTTP server, bound but not yet serving.
pub struct Web {
    listeners: Vec<TcpListener>,
    address: SocketAddr,
}

impl Web {
    /// Binds the listeners. Port 0 picks a free one.
    pub async fn bind(host: &str, port: u16) -> Result<Self> {
        Self::listen(host.trim_matches(['[', ']']), port).await.map_err(|cause| {
            Error::io(format_args!("listen on {host}, port {port}"), cause)
                .hint("Choose another with --host or --port; --port 0 picks a free one.")
        })
    }

    async fn listen(host: &str, port: u16) -> io::Result<Self> {
        if !host.eq_ignore_ascii_case("localhost") {
            let listener = TcpListener::bind((host, port)).await?;
            return Ok(Self { address: listener.local_addr()?, listeners: vec![listener] });
        }
        loop {
            let four = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
            let address = four.local_addr()?;
            match TcpListener::bind((Ipv6Addr::LOCALHOST, address.port())).await {
                Ok(six) => return Ok(Self { address, listeners: vec![four, six] }),
                // Whoever has it would be sent the token by a browser that opens `localhost`.
                Err(cause) if cause.kind() == ErrorKind::AddrInUse && port != 0 => {
                    return Err(cause);
                }
                Err(cause) if cause.kind() == ErrorKind::AddrInUse => {}
                // This machine has no IPv6.
                Err(_) => return Ok(Self { address, listeners: vec![four] }),
            }
        }
    }

    /// Where to reach it. Bound to every address, it names one that others can use.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(match address.ip() {
                IpAddr::V4(_) => {
                    crate::access::best_network().unwrap_or(Ipv4Addr::LOCALHOST.into())
                }
                IpAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        format!("http://{address}")
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    pub fn warning(&self) -> Option<String> {
        warning(self.address)
    }

    /// Serves clients. Dropping the future ends every connection.
    pub async fn serve(self, admission: Admission) -> Result<()> {
        let closing = CancellationToken::new();
        let routes = routes::router(admission, closing.clone());
        let _close = closing.drop_guard();
        let serving = self.listeners.into_iter().map(|listener| {
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, routes.clone()).into_future()
        });
        let ended = futures::future::try_join_all(serving).await;
        ended.map(drop).map_err(|cause| Error::io("serve HTTP", cause))
    }
}

fn warning(address: SocketAddr) -> Option<String> {
    let port = address.port();
    (!address.ip().to_canonical().is_loopback()).then(|| {
        format!(
            "Other machines can reach {address}, and Signalbox does not encrypt: whoever sees the \
             token on the way can run commands as you. Use SSH (leave out --host, and run `ssh -L \
             {port}:localhost:{port}` to this machine) or Tailscale (listen only on its address)."
        )
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_address_that_others_can_reach_gets_the_warning() {
        let warning = |address: &str| super::warning(address.parse().unwrap());
        for own in ["127.0.0.1:1", "127.8.0.1:1", "[::1]:1", "[::ffff:127.0.0.1]:1"] {
            assert_eq!(warning(own), None);
        }
        for wide in ["0.0.0.0:1", "[::]:1", "192.0.2.1:1"] {
            assert!(warning(wide).is_some_and(|it| it.contains("SSH") && it.contains("Tailscale")));
        }
    }
}
