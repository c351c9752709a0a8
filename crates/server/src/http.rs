//! What `serve` offers over HTTP, and the window's files.

use std::borrow::Cow;
use std::net::SocketAddr;

use axum::Router;
use axum::routing::get;
use model::{Error, Result};
use tokio::net::TcpListener;

/// Embedded in release builds; debug builds read it from disk.
#[derive(rust_embed::Embed)]
#[folder = "../../ui/dist"]
#[allow_missing = true]
struct Ui;

pub fn ui_file(path: &str) -> Option<Cow<'static, [u8]>> {
    Ui::get(path.trim_start_matches('/')).map(|file| file.data)
}

pub struct Web {
    listener: TcpListener,
    pub address: SocketAddr,
    /// New with each start.
    pub token: String,
}

impl Web {
    /// Port 0 picks a free one.
    pub async fn bind(host: &str, port: u16) -> Result<Self> {
        let refused = |cause| {
            Error::io(format_args!("listen on {host}, port {port}"), cause)
                .hint("Choose another with --host or --port; --port 0 picks a free one.")
        };
        let listener = TcpListener::bind((host, port)).await.map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        Ok(Self { listener, address, token: uuid::Uuid::new_v4().simple().to_string() })
    }

    pub async fn serve(self) -> Result<()> {
        let routes = Router::new().route("/health", get(async || "ok"));
        axum::serve(self.listener, routes).await.map_err(|cause| Error::io("serve HTTP", cause))
    }
}
