use model::{
    ChatId, Drift, Hunk, Node, RelPath, Relation, Severity, SnapshotId, SpecProblem, SpecRef,
    apply, record, word,
};

use crate::WorkspaceRef;

#[apply(record!)]
pub struct SpecTree {
    /// Every file once, each after its parent.
    pub specs: Vec<SpecRow>,
    /// The first 100 problems, errors first.
    pub problems: Vec<SpecProblem>,
    pub errors: u32,
    pub warnings: u32,
}

/// A spec in the tree. There may be many thousands, so it holds only what a row shows or is
/// filtered by.
#[apply(record!)]
#[ts(optional_fields)]
pub struct SpecRow {
    pub path: RelPath,
    /// The spec's id, which is empty in a broken file that has none.
    pub id: String,
    pub title: String,
    pub depth: u32,
    /// The spec's status, which is left out when it is `active`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// The severity of its worst problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// Its tags and topics, with spaces between.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<String>,
}

#[apply(record!)]
pub struct SpecPage {
    pub spec: SpecRef,
    #[serde(rename = "type")]
    pub kind: String,
    pub status: Option<String>,
    pub labels: Vec<String>,
    pub globs: Vec<String>,
    pub body: Vec<Node>,
    pub links: Vec<SpecLink>,
    /// The first 200 links to it.
    pub backlinks: Vec<SpecLink>,
    pub backlink_count: u32,
    /// The first 200 files that it governs.
    pub governed: Vec<RelPath>,
    pub governed_count: u32,
    pub claims: Vec<ShownClaim>,
    pub rules: Vec<SpecRule>,
    /// Its own, and the code that breaks its rules.
    pub problems: Vec<SpecProblem>,
}

/// A sentence of a spec, with one of its links to a symbol or a test.
#[apply(record!)]
pub struct ShownClaim {
    pub spec: SpecRef,
    /// Its line in the spec.
    pub line: u32,
    pub text: String,
    pub file: RelPath,
    pub name: String,
    /// The first and last line of what it names. None if that is not there.
    pub lines: Option<[u32; 2]>,
    pub state: ClaimState,
}

#[apply(word!)]
pub enum ClaimState {
    /// What it names has not changed without it.
    Fresh,
    Drifted,
    Confirmed,
    /// It names nothing, so it is no claim.
    Unresolved,
}

/// What a spec forbids.
#[apply(record!)]
pub struct SpecRule {
    pub pattern: String,
    pub because: String,
}

/// What no spec holds.
#[apply(record!)]
pub struct SpecCoverage {
    /// The number of source files.
    pub sources: u32,
    /// Those that no spec governs or names.
    pub ungoverned: Vec<RelPath>,
    pub without_claims: Vec<SpecRef>,
}

#[apply(record!)]
pub struct SpecLink {
    pub relation: Relation,
    pub id: String,
    /// The linked spec. None if no spec has that id.
    pub spec: Option<SpecRef>,
}

/// The specs near one, joined by parents and dependencies.
#[apply(record!)]
pub struct SpecPicture {
    /// The specs, nearest first.
    pub specs: Vec<SpecRef>,
    pub edges: Vec<SpecEdge>,
    /// How many are joined to it but too far away.
    pub left_out: u32,
}

#[apply(record!)]
pub struct SpecEdge {
    pub from: RelPath,
    pub to: RelPath,
    pub relation: Relation,
}

/// A workspace's changes in the light of its specs.
#[apply(record!)]
#[derive(Default)]
pub struct SpecReview {
    /// The snapshot that was reviewed. None if the workspace has no specs.
    pub snapshot: Option<SnapshotId>,
    /// The specs that have drifted within a task's changes; in the project folder, over its history
    /// too.
    pub drifted: Vec<Drift>,
    /// The specs that would have drifted, but that the person says are still true.
    pub confirmed: Vec<Drift>,
    /// The rules that the changes break, and the errors that they give specs.
    pub problems: Vec<SpecProblem>,
    /// The changed files by spec, in the tree's order. A file that no spec governs is in none.
    pub groups: Vec<SpecGroup>,
}

#[apply(record!)]
pub struct SpecGroup {
    pub spec: SpecRef,
    /// The changed files that it fits most closely. Its own comes first, if that changed.
    pub files: Vec<RelPath>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ConfirmSpec {
    pub workspace: WorkspaceRef,
    pub id: String,
    /// The files as the person saw them. By default, as they are now.
    pub snapshot: Option<SnapshotId>,
    /// The `mark` of the drift, or of the one claim, that the person saw. By default, all of its drift.
    pub mark: Option<String>,
    /// Takes a confirmation back.
    pub withdraw: Option<bool>,
}

#[apply(record!)]
pub struct FileSpecs {
    /// The specs that govern the file, the closest fit first.
    pub governing: Vec<SpecRef>,
    pub is_spec: bool,
    /// The claims that name code in it.
    pub claims: Vec<ShownClaim>,
}

#[apply(record!)]
pub struct AtSpec {
    pub workspace: WorkspaceRef,
    pub id: String,
}

#[apply(record!)]
pub struct AtClaim {
    pub workspace: WorkspaceRef,
    /// The `mark` of a drifted claim.
    pub mark: String,
}

/// A model's opinion of a spec and the changes to its files. It confirms nothing.
#[apply(record!)]
pub struct SpecAdvice {
    pub contradictions: Vec<Contradiction>,
    /// Whether the diff or the spec was too long, so that the model saw only its start.
    pub is_partial: bool,
}

#[apply(record!)]
pub struct Contradiction {
    /// Quoted from the spec.
    pub sentence: String,
    /// Quoted from the diff.
    pub hunk: String,
    pub why: String,
}

/// Where `/spec-first` stands in a workspace.
#[apply(record!)]
pub struct TaskSpec {
    pub chat: ChatId,
    /// None until the agent has drafted one, or if it was deleted.
    pub spec: Option<SpecRef>,
    /// Until it is, the agent can write nothing else.
    pub is_approved: bool,
    /// Stands for its present words. `spec.approve` takes it.
    pub mark: String,
    /// Its acceptance points, as they were approved.
    pub points: Vec<String>,
    /// How its words have changed since then.
    pub changes: Vec<Hunk>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ApproveSpec {
    pub workspace: WorkspaceRef,
    /// The `mark` of the text that the person read. By default, it is taken as it is now.
    pub mark: Option<String>,
}
