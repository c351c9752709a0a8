//! `signalbox spec`. Except for `confirm`, these read the files themselves, with no host, so that
//! they run in anyone's CI.

use std::path::Path;
use std::process::ExitCode;

use git::{Git, Repository};
use model::{Drift, Relation, Result, Severity, SpecProblem};
use process::Environment;
use protocol::{ConfirmSpec, call};
use serde::Serialize;
use serde_json::json;
use specs::{Graph, Index, Spec};

use crate::invocation::{Invocation, Named};
use crate::output::{self, AMBER, BOLD, DIM, RED, inert, say};

const MAX_FILES_SHOWN: usize = 20;

#[derive(clap::Subcommand)]
pub(crate) enum Specs {
    /// Print the tree of specs
    Graph,
    /// Report broken links, frontmatter and cycles; fail on an error
    Check,
    /// List the specs whose files changed without them; fail if there are any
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
        let root = specs::root_above(&invocation.directory);
        // The process is about to end, which frees a large graph at no cost.
        let read = || Box::leak(Box::new(Index::new(root))).graph();
        let failed = match self {
            Self::Graph => {
                print_graph(invocation, &read());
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
                        withdraw: None,
                    };
                    client.call::<call::spec_confirm>(confirm).await?;
                }
                invocation.print(&json!({ "confirmed": ids }), |_| say("Confirmed."));
                false
            }
            Self::Check => {
                let graph = read();
                invocation.print(&json!({ "problems": graph.problems() }), |_| {
                    graph.problems().iter().for_each(print_problem);
                    say(graph.verdict());
                });
                graph.problems().iter().any(|problem| problem.severity == Severity::Error)
            }
            Self::Drift { base } => {
                let drifted = drift(&read(), root, base.as_deref())?;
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
    say(format_args!("{}{}", lines.collect::<String>(), graph.verdict()));
}

fn print_problem(SpecProblem { severity, path, line, message }: &SpecProblem) {
    let (path, severity, message) = (inert(path), coloured(*severity), inert(message));
    say(format_args!("{BOLD}{path}:{line}:{BOLD:#} {severity}: {message}"));
}

fn coloured(severity: Severity) -> String {
    let style = if severity == Severity::Error { RED } else { AMBER };
    format!("{style}{severity}{style:#}")
}

fn drift(graph: &Graph, root: &Path, base: Option<&str>) -> Result<Vec<Drift>> {
    let git = Git::find(&Environment::default().with(std::env::vars_os()))?;
    let checkout = Repository::discover(&git, root)?.checkout;
    let fork = base.map(|base| checkout.parted_from(base)).transpose()?;
    let Some(head) = checkout.commit("HEAD")? else { return Ok(Vec::new()) };
    let past = graph.past(|visit| checkout.walk(&head, fork.as_ref(), visit))?;
    let uncommitted = checkout.uncommitted()?;
    if let Some(fork) = fork {
        return Ok(graph.drift_along(&checkout.changed_since(&fork)?, &past, &uncommitted));
    }
    if checkout.is_shallow()? {
        output::warn(
            "This clone is shallow, so older drift is hidden. Run `git fetch --unshallow`.",
        );
    }
    Ok(graph.drift_since(&past, &uncommitted))
}

fn print_drift(drifted: &[Drift]) {
    for Drift { id, path, files, .. } in drifted {
        let (id, path) = (inert(id), inert(path));
        say(format_args!(
            "{BOLD}{path}:1:{BOLD:#} {RED}error{RED:#}: `{id}` has drifted. These changed without it:"
        ));
        files.iter().take(MAX_FILES_SHOWN).for_each(|file| say(format_args!("  {}", inert(file))));
        if files.len() > MAX_FILES_SHOWN {
            say(format_args!("  {DIM}and {} more{DIM:#}", files.len() - MAX_FILES_SHOWN));
        }
    }
    say(match drifted {
        [] => "No spec has drifted.",
        _ => "Update each, or if it is still true, commit with the trailer `Spec-Confirmed: ID`.",
    });
}
