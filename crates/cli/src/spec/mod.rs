//! `signalbox spec`. Except for `confirm` and `approve`, these read the files themselves, with no host, so that
//! they run in anyone's CI.

mod checkout;

use std::process::ExitCode;

use model::{Drift, Relation, Result, Severity, SpecProblem};
use protocol::{ApproveSpec, ConfirmSpec, call};
use serde::Serialize;
use serde_json::json;
use specs::{Graph, Spec};

pub(crate) use self::checkout::Local;
use crate::invocation::{Invocation, Named};
use crate::output::{self, AMBER, BOLD, DIM, RED, inert, say};

const MAX_REASONS: usize = 20;

#[derive(clap::Subcommand)]
pub(crate) enum Specs {
    /// Print the tree of specs
    Graph,
    /// Report broken links, frontmatter, cycles and rules; fail on an error
    Check,
    /// List the source files that no spec holds, and the specs without claims
    Coverage,
    /// Approve the task spec of /spec-first, or an autopilot's plan, and let the agent go on
    Approve {
        #[command(flatten)]
        named: Named,
    },
    /// List the claims and specs whose code changed without them; fail if there are any
    Drift {
        /// Look only at what changed since HEAD parted from this [default: all history]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// Say that drifted specs are still true for a workspace's files as they stand
    Confirm {
        #[command(flatten)]
        named: Named,
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

impl Specs {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        // The process is about to end, which frees a large graph at no cost.
        let local = || Local::above(&invocation.directory).map(|it| &*Box::leak(Box::new(it)));
        let failed = match self {
            Self::Graph => {
                print_graph(invocation, &local()?.index.graph());
                false
            }
            Self::Confirm { named, ids } => {
                let client = invocation.client().await?;
                let workspace = named.workspace(&client).await?;
                for id in ids.iter().cloned() {
                    let confirm = ConfirmSpec {
                        workspace: workspace.clone(),
                        id,
                        snapshot: None,
                        mark: None,
                        withdraw: None,
                    };
                    client.call::<call::spec_confirm>(confirm).await?;
                }
                invocation.print(&json!({ "confirmed": ids }), |_| {
                    say("Confirmed. `spec drift` sees that once it is in a commit that Signalbox makes.");
                });
                false
            }
            Self::Approve { named } => {
                let client = invocation.client().await?;
                let approval =
                    ApproveSpec { workspace: named.workspace(&client).await?, mark: None };
                let approved = client.call::<call::spec_approve>(approval).await?;
                invocation.print(&approved, |spec| match spec {
                    Some(spec) => {
                        say(format_args!("Approved `{}` ({}).", inert(&spec.id), inert(&spec.path)))
                    }
                    None => say("Approved the plan."),
                });
                false
            }
            Self::Coverage => {
                print_coverage(invocation, local()?);
                false
            }
            Self::Check => {
                let local = local()?;
                // Outside git there is nothing tracked to add.
                local.open().ok();
                let graph = local.index.graph();
                let problems = local.index.audit(&graph);
                invocation.print(&json!({ "problems": problems }), |_| {
                    problems.iter().for_each(print_problem);
                    say(graph.verdict(&problems));
                });
                problems.iter().any(|problem| problem.severity == Severity::Error)
            }
            Self::Drift { base } => {
                let drifted = local()?.drift(base.as_deref())?;
                invocation.print(&json!({ "drifted": drifted }), |_| print_drift(&drifted));
                !drifted.is_empty()
            }
        };
        Ok(ExitCode::from(u8::from(failed)))
    }
}

#[derive(Serialize)]
struct Nodes<'a> {
    nodes: Vec<Node<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node<'a> {
    id: &'a str,
    r#type: &'a str,
    title: Option<&'a str>,
    status: Option<&'a str>,
    path: &'a model::RelPath,
    parent: Option<&'a str>,
    depends_on: Vec<&'a str>,
    references: Vec<&'a str>,
    implements: Vec<&'a str>,
    covers: &'a [String],
    tags: &'a [String],
}

fn node(spec: &Spec) -> Node<'_> {
    Node {
        id: &spec.id,
        r#type: &spec.kind,
        title: spec.title.as_deref(),
        status: spec.status.as_deref(),
        path: &spec.path,
        parent: spec.linked(Relation::Parent).next(),
        depends_on: spec.linked(Relation::DependsOn).collect(),
        references: spec.linked(Relation::References).collect(),
        implements: spec.linked(Relation::Implements).collect(),
        covers: &spec.covers,
        tags: &spec.tags,
    }
}

fn print_graph(invocation: &Invocation, graph: &Graph) {
    if invocation.json {
        let nodes = graph.specs().filter(|spec| spec.is_whole()).map(node).collect();
        return output::json(&Nodes { nodes });
    }
    let lines = graph.tree().into_iter().map(|placed| {
        let worst = graph.problems_of(placed.spec).iter().map(|problem| problem.severity).max();
        let mark = worst.map(|severity| format!("  {}", coloured(severity)));
        format!("{}{}\n", inert(placed.line()), mark.unwrap_or_default())
    });
    say(format_args!("{}{}", lines.collect::<String>(), graph.verdict(graph.problems())));
}

fn print_problem(SpecProblem { severity, path, line, message }: &SpecProblem) {
    let (path, severity, message) = (inert(path), coloured(*severity), inert(message));
    say(format_args!("{BOLD}{path}:{line}:{BOLD:#} {severity}: {message}"));
}

fn coloured(severity: Severity) -> String {
    let style = if severity == Severity::Error { RED } else { AMBER };
    format!("{style}{severity}{style:#}")
}

fn print_coverage(invocation: &Invocation, Local { index, .. }: &Local) {
    let graph = index.graph();
    let specs::Coverage { ungoverned, sources, without_claims } = index.coverage(&graph);
    let ids: Vec<_> = without_claims.iter().filter_map(|path| Some(&graph.at(path)?.id)).collect();
    invocation.print(&json!({ "ungoverned": ungoverned, "withoutClaims": ids }), |_| {
        say(format_args!(
            "{BOLD}Source files that no spec governs or names: {} of {sources}{BOLD:#}",
            ungoverned.len()
        ));
        ungoverned.iter().for_each(|path| say(format_args!("  {}", inert(path))));
        say(format_args!("{BOLD}Specs without claims: {}{BOLD:#}", ids.len()));
        ids.iter().for_each(|id| say(format_args!("  {}", inert(id))));
    });
}

fn print_drift(drifted: &[Drift]) {
    for drift in drifted {
        let (id, path, reasons) = (inert(&drift.id), inert(&drift.path), drift.reasons());
        let line = drift.claims.first().map_or(1, |claim| claim.line);
        say(format_args!("{BOLD}{path}:{line}:{BOLD:#} {RED}error{RED:#}: `{id}` has drifted."));
        reasons
            .iter()
            .take(MAX_REASONS)
            .for_each(|reason| say(format_args!("  {}", inert(reason))));
        if reasons.len() > MAX_REASONS {
            say(format_args!("  {DIM}and {} more{DIM:#}", reasons.len() - MAX_REASONS));
        }
    }
    say(match drifted {
        [] => "No spec has drifted.",
        _ => "Update each, or if it is still true, commit with the trailer `Spec-Confirmed: ID`.",
    });
}
