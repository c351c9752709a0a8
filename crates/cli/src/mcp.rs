//! `signalbox mcp`. Like the `spec` commands it reads the files itself, and needs no host.

use std::process::ExitCode;
use std::sync::Arc;

use model::Result;
use specs::Index;

use crate::invocation::Invocation;

const ADVICE: &str = "The specs are Markdown files that hold this project's intent. Before you \
                      change an area, find its spec with spec_grep and read it with spec_get; if \
                      your change makes it untrue, edit it too.";

#[derive(clap::Args)]
pub(crate) struct Mcp {
    /// Leave out the tools that create, change and delete specs
    #[arg(long)]
    read_only: bool,
}

impl Mcp {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let root = specs::root_above(&invocation.directory);
        let mut tools = tools::spec_tools(&tools::Bench::bare(root), &Arc::new(Index::new(root)));
        tools.retain(|tool| tool.only_reads() || !self.read_only);
        mcp::serve(tools, ADVICE.to_owned()).await?;
        Ok(ExitCode::SUCCESS)
    }
}
