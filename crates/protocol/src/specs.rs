use model::{
    Drift, Node, RelPath, Relation, Severity, SnapshotId, SpecProblem, SpecRef, apply, record,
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
    pub problems: Vec<SpecProblem>,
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
    /// Takes a confirmation back.
    pub withdraw: Option<bool>,
}

#[apply(record!)]
pub struct FileSpecs {
    /// The specs that govern the file, the closest fit first.
    pub governing: Vec<SpecRef>,
    pub is_spec: bool,
}
