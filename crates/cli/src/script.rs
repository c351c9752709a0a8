//! `signalbox script`, and the wait for a new workspace's setup.

use std::process::ExitCode;

use model::{Error, Result, Workspace, WorkspaceId};
use protocol::{
    AtScript, Event, InWorkspace, JobState, Script, ScriptRun, Subscribe, Topic, TopicState,
    WorkspaceRef, call,
};
use server::{Client, Notices};

use crate::invocation::{Invocation, Named};
use crate::output::{self, AMBER, DIM, GREEN, inert, note};

/// How much of what was shown is looked for in output whose start has scrolled away.
const ANCHOR_BYTES: usize = 400;

#[derive(clap::Args)]
pub(crate) struct Start {
    /// setup, check or run
    #[arg(value_parser = script)]
    script: Script,
    #[command(flatten)]
    named: Named,
    /// Run nothing; make the changes that the latest check made to tracked files
    #[arg(long)]
    apply: bool,
}

fn script(word: &str) -> serde_json::Result<Script> {
    serde_json::from_value(word.into())
}

impl Start {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let (client, mut notices) = invocation.session(false).await?;
        let at = AtScript { workspace: self.named.workspace(&client).await?, script: self.script };
        if self.apply {
            let applied =
                client.call::<call::check_apply>(InWorkspace { workspace: at.workspace }).await?;
            return crate::history::report(invocation, &applied, "apply", "Applied");
        }
        let quit = server::quit_signal()?;
        client.call::<call::script_start>(at.clone()).await?;
        let workspace = id_of(&client, &at.workspace).await?;
        let stopping = async {
            quit.await;
            client.call::<call::script_stop>(at.clone()).await.ok();
            std::future::pending().await
        };
        let run = tokio::select! {
            run = follow(&client, &mut notices, &workspace, self.script) => run?,
            never = stopping => never,
        };
        let passed = run.state == JobState::Exited { code: 0 };
        invocation.print(&run, |run| {
            let style = if passed { GREEN } else { AMBER };
            output::say(format_args!("{style}{}{style:#}", ending(run)));
            let advice = crate::land::advice(&run.findings, &at.workspace.0);
            advice.lines().for_each(|line| output::say(inert(line)));
        });
        Ok(ExitCode::from(u8::from(!passed)))
    }
}

/// Shows a new workspace's setup on standard error until it ends, or says why it does not run.
pub(crate) async fn wait_for_setup(invocation: &Invocation, workspace: &Workspace) -> Result<()> {
    let (client, mut notices) = invocation.session(false).await?;
    let place = InWorkspace { workspace: WorkspaceRef(workspace.id.to_string()) };
    let listed = client.call::<call::script_list>(place).await?;
    listed.problem.iter().for_each(output::warn);
    let Some(setup) = listed.scripts.iter().find(|it| it.script == Script::Setup) else {
        return Ok(());
    };
    let again = format!("signalbox script setup -w {}", workspace.name);
    if setup.state.is_some() {
        let run = follow(&client, &mut notices, &workspace.id, Script::Setup).await?;
        if run.state != (JobState::Exited { code: 0 }) {
            output::warn(format_args!("{} `{again}` tries again.", ending(&run)));
        }
    } else if setup.untrusted.is_some() {
        output::warn(format_args!(
            "The project's setup is not trusted, so it did not run: {}\nRead it, then run \
             `signalbox trust` and `{again}`.",
            setup.command
        ));
    } else {
        output::warn(format_args!("The project's setup could not start. `{again}` says why."));
    }
    Ok(())
}

async fn id_of(client: &Client, workspace: &WorkspaceRef) -> Result<WorkspaceId> {
    let place = InWorkspace { workspace: workspace.clone() };
    Ok(client.call::<call::script_list>(place).await?.workspace)
}

/// Does `work`, and says so on standard error whenever it has to wait for the check.
pub(crate) async fn reporting_checks<T>(
    client: &Client,
    mut notices: Notices,
    workspace: &WorkspaceRef,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let topic = Topic::Scripts { workspace: id_of(client, workspace).await? };
    client.call::<call::subscribe>(Subscribe { topic }).await?;
    let tell = async {
        let mut told = None;
        while let Ok(notice) = notices.next().await {
            if let Event::Script { run, .. } = notice.event
                && (run.script, &run.state) == (Script::Check, &JobState::Running)
                && told.replace(run.started_at) != Some(run.started_at)
            {
                note(format_args!("{DIM}Running the check: {}{DIM:#}", inert(&run.command)));
            }
        }
        std::future::pending().await
    };
    let interrupt = async {
        tokio::signal::ctrl_c().await.ok();
        note("Stopping the check. If it has passed already, the landing goes on.");
        let check = AtScript { workspace: workspace.clone(), script: Script::Check };
        client.call::<call::script_stop>(check).await?;
        tokio::signal::ctrl_c().await.ok();
        Err(Error::invalid("Stopped waiting.").hint("The landing may still go on in the host."))
    };
    tokio::select! { done = work => done, never = tell => never, left = interrupt => left }
}

fn ending(run: &ScriptRun) -> String {
    let name = run.script.name();
    match run.state {
        JobState::Exited { code: 0 } if run.script == Script::Check => "The check passed.".into(),
        JobState::Exited { code: 0 } => format!("The {name} finished."),
        JobState::Exited { code } => format!("The {name} failed with code {code}."),
        JobState::Running | JobState::Stopped => format!("The {name} was stopped."),
    }
}

fn gone() -> Error {
    Error::not_found("That script's run is no longer there.").hint("Start it again.")
}

/// Prints the output of a script's latest run as it comes.
async fn follow(
    client: &Client,
    notices: &mut Notices,
    workspace: &WorkspaceId,
    script: Script,
) -> Result<ScriptRun> {
    let subscribe = || async {
        let topic = Topic::Scripts { workspace: workspace.clone() };
        match client.call::<call::subscribe>(Subscribe { topic }).await?.state {
            TopicState::Scripts { runs } => runs.into_iter().find(|it| it.script == script),
            _ => None,
        }
        .ok_or_else(gone)
    };
    let mut run = subscribe().await?;
    note(format_args!("{DIM}$ {}{DIM:#}", inert(&run.command)));
    let mut shown = String::new();
    loop {
        let ended = run.state != JobState::Running;
        // A line that is not finished may still be redrawn.
        let settled =
            if ended { run.output.len() } else { run.output.rfind('\n').map_or(0, |it| it + 1) };
        if settled > 0 {
            unseen(&shown, &run.output[..settled]).lines().for_each(|line| note(inert(line)));
            run.output[..settled].clone_into(&mut shown);
        }
        if ended {
            return Ok(run);
        }
        match notices.next().await?.event {
            Event::Script { run: next, .. }
                if next.script == script && next.started_at == run.started_at =>
            {
                run = next;
            }
            Event::Reset => run = subscribe().await?,
            _ => {}
        }
    }
}

/// The part of `now` that was not `shown`. Both are the end of the same output, `now` at a later
/// moment.
fn unseen<'a>(shown: &str, now: &'a str) -> &'a str {
    if shown.starts_with(now) {
        return "";
    }
    now.strip_prefix(shown).unwrap_or_else(|| {
        let anchor = &shown[shown.ceil_char_boundary(shown.len().saturating_sub(ANCHOR_BYTES))..];
        now.rsplit_once(anchor).map_or(now, |(_, rest)| rest)
    })
}
