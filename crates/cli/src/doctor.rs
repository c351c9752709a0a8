//! `signalbox doctor`.

use std::process::ExitCode;

use anstyle::Style;
use model::Result;
use protocol::{Finding, Nothing, call};

use crate::invocation::Invocation;
use crate::models::print_providers;
use crate::output::{self, AMBER, BOLD, DIM, GREEN, RED, inert};

pub(crate) async fn perform(invocation: &Invocation) -> Result<ExitCode> {
    let found = invocation.client().await?.call::<call::host_doctor>(Nothing {}).await?;
    if invocation.json {
        output::json(&found);
    } else {
        print("git", &found.git, RED);
        print("sandbox", &found.sandbox, AMBER);
        print("keychain", &found.keychain, AMBER);
        print("model", &found.model, RED);
        for problem in found.problems.into_iter().filter(|it| it.message != found.model.detail) {
            print("config", &Err(problem).into(), RED);
        }
        let none = if found.providers.is_empty() { ": none has a key or an address" } else { "" };
        output::say(format_args!("\n{BOLD}providers{BOLD:#}{none}"));
        print_providers(&found.providers);
    }
    Ok(ExitCode::from(u8::from(!found.ok)))
}

fn print(name: &str, finding: &Finding, failing: Style) {
    let (style, mark) = if finding.ok { (GREEN, "ok") } else { (failing, "no") };
    let detail = inert(&finding.detail);
    output::say(format_args!("{BOLD}{name:9}{BOLD:#} {style}{mark}{style:#}  {detail}"));
    if let Some(hint) = &finding.hint {
        output::say(format_args!("{:14}{DIM}{}{DIM:#}", "", inert(hint)));
    }
}
