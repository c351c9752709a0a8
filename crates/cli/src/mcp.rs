//! `signalbox mcp`. For an editor it reads the specs itself, and needs no host. For another
//! vendor's agent in a chat, it joins its streams to the host that runs that chat.

use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::process::ExitCode;
use std::sync::Arc;

use model::{Error, ErrorCode, Result};

use crate::invocation::Invocation;

#[derive(clap::Args)]
pub(crate) struct Mcp {
    /// Leave out the tools that create, change and delete specs
    #[arg(long)]
    read_only: bool,
    /// Offer the tools of the running turn that listens here. The host passes it to other vendors'
    /// agents, with the turn's token in SIGNALBOX_TURN
    #[arg(long, value_name = "PORT", hide = true)]
    turn: Option<u16>,
}

impl Mcp {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        if let Some(port) = self.turn {
            return relay(port).map(|()| ExitCode::SUCCESS).map_err(|_| {
                Error::new(ErrorCode::Host, "That turn has ended.").hint("Leave out --turn.")
            });
        }
        let context = tools::ToolContext::bare(specs::root_above(&invocation.directory));
        let local = crate::spec::Local::above(&invocation.directory)?;
        let index = local.index.clone();
        // Outside git nothing can drift.
        let drift = move || {
            local.drift(None).or_else(|why| {
                if why.code == ErrorCode::NotARepository { Ok(Vec::new()) } else { Err(why) }
            })
        };
        let mut tools = tools::spec_tools(&context, &index, Arc::new(drift));
        tools.retain(|tool| tool.only_reads() || !self.read_only);
        mcp::serve(tools, (tokio::io::stdin(), tokio::io::stdout())).await?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Joins the standard streams to a turn, until that ends. It blocks.
fn relay(port: u16) -> io::Result<()> {
    let mut host = TcpStream::connect(("127.0.0.1", port))?;
    host.write_all(std::env::var("SIGNALBOX_TURN").unwrap_or_default().as_bytes())?;
    let mut to_host = host.try_clone()?;
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut to_host);
        to_host.shutdown(Shutdown::Write)
    });
    io::copy(&mut host, &mut io::stdout()).map(drop)
}
