//! The host without a window.

use std::process::ExitCode;

use model::Result;
use serde_json::json;
use server::{Home, Hosting, Stay, Web};

use crate::invocation::Invocation;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// 0 picks a free one
    #[arg(long, default_value_t = 24680)]
    port: u16,
}

impl Serve {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let quit = server::quit_signal()?;
        let web = Web::bind(&self.host, self.port).await?;
        let mut attachment = server::attach(Home::locate()?).await?;
        let url = format!("http://{}", web.address);
        if invocation.json {
            output::json(&json!({ "url": url, "token": web.token }));
        } else {
            output::say(format_args!("Signalbox is serving at {url} with the token {}", web.token));
        }
        if !attachment.is_host() {
            output::note("Another host is at work here; this one takes over when that one quits.");
        }
        let ended = tokio::select! {
            ended = web.serve() => ended,
            Err(cause) = attachment.take_over() => Err(cause),
            () = quit => Ok(()),
        };
        attachment.close().await;
        ended.map(|()| ExitCode::SUCCESS)
    }
}

/// See `server::dial_or_start`, which reads what this prints.
pub(crate) async fn headless() -> ExitCode {
    let hosted = async {
        let quit = server::quit_signal()?;
        if let Some(hosting) = Hosting::start(&Home::locate()?, Stay::WhileNeeded).await? {
            tokio::select! {
                () = hosting.wants_to_quit() => {}
                () = quit => {}
            }
            hosting.quit().await;
        }
        Result::Ok(ExitCode::SUCCESS)
    };
    hosted.await.unwrap_or_else(|error: model::Error| {
        output::json(&error);
        ExitCode::FAILURE
    })
}
