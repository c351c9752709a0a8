use std::process::ExitCode;

use model::{Error, Result};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::invocation::Invocation;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Call {
    /// Such as host.info
    method: String,
    /// A JSON object
    #[arg(default_value = "{}", value_parser = json)]
    params: Box<RawValue>,
}

fn json(text: &str) -> serde_json::Result<Box<RawValue>> {
    serde_json::from_str(text)
}

impl Call {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let result = invocation.client().await?.call_raw(&self.method, self.params).await?;
        if invocation.json {
            output::json(&result);
        } else {
            let value: Value = serde_json::from_str(result.get()).map_err(Error::internal)?;
            output::say(format_args!("{value:#}"));
        }
        Ok(ExitCode::SUCCESS)
    }
}
