#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod drift;
mod edits;
mod graph;
mod problems;

use std::sync::Arc;

use model::RelPath;
use signalbox_specs::{Graph, Index};
use testkit::TestRepository;

/// Its own lines end at line 4.
fn spec(id: &str, more: &str) -> String {
    format!("---\nid: {id}\ntype: module-design\ntitle: About {id}\n{more}---\n\nBody.\n")
}

fn folder<C: AsRef<[u8]>>(files: &[(&str, C)]) -> TestRepository {
    let folder = TestRepository::plain_folder();
    files.iter().for_each(|(path, content)| folder.write(path, content));
    folder
}

fn graph<C: AsRef<[u8]>>(files: &[(&str, C)]) -> Arc<Graph> {
    Index::new(folder(files).path()).graph()
}

fn path(text: &str) -> RelPath {
    RelPath::parse(text).unwrap()
}

fn problems(graph: &Graph) -> Vec<String> {
    let all = graph.problems().iter();
    all.map(|it| format!("{}:{}: {:?}: {}", it.path, it.line, it.severity, it.message)).collect()
}

fn tree(graph: &Graph) -> Vec<String> {
    let rows = graph.tree().into_iter();
    rows.map(|it| format!("{}{}", "-".repeat(it.depth as usize), it.spec.path)).collect()
}
