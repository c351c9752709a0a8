use std::sync::Arc;

use model::{CommitId, PastCommit, PastFile, Trailers};
use signalbox_specs::{Finding, Graph, Past, Version};

use crate::{graph, path, spec};

fn shop() -> Arc<Graph> {
    graph(&[
        ("src/SPEC.md", spec("app", "")),
        ("src/pay/SPEC.md", spec("pay", "")),
        ("src/notes.md", spec("notes", "")),
    ])
}

/// Each spec with its drifted files. Every version of every file differs from the others.
fn drifted(graph: &Graph, past: &Past, uncommitted: &[&str]) -> Vec<String> {
    let version =
        |words: &'static str| move |_: &_| Ok(Some((spec("any", "") + words).into_bytes()));
    let uncommitted: Vec<_> = uncommitted.iter().map(|it| path(it)).collect();
    let found = Version { graph, read: &version("now") }.drift_since(
        past,
        &blob,
        &version("head"),
        &uncommitted,
    );
    Finding::by_spec(&found.unwrap())
        .iter()
        .map(|drift| format!("{} {:?}", drift.id, drift.files))
        .collect()
}

fn blob(id: &str) -> model::Result<Option<Vec<u8>>> {
    Ok(Some((spec("any", "") + id).into_bytes()))
}

/// Each commit is its id and parents, its files, and what it confirms. Also counts those read.
fn walk(graph: &Graph, commits: &[(&str, &str, &str)]) -> (Past, usize) {
    let mut read = 0;
    let past = graph.past(&blob, |visit| {
        let _ = commits.iter().try_for_each(|(ids, files, confirms)| {
            read += 1;
            let mut ids = ids.split(' ').map(|id| CommitId(id.into()));
            let file = |name| PastFile {
                path: path(name),
                old: Some("old".into()),
                new: Some("new".into()),
            };
            visit(PastCommit {
                id: ids.next().unwrap(),
                parents: ids.collect(),
                confirms: Trailers::read(&format!("Spec-Confirmed: {confirms}")),
                files: files.split_whitespace().map(file).collect(),
            })
        });
        Ok(())
    });
    (past.unwrap(), read)
}

#[test]
fn a_file_is_governed_by_the_nearest_folder_and_by_every_glob() {
    let globs = "paths: ['**/*.css', ./lib/, 'app/[id]/page.tsx', 'bin/*', '!lib/vendor/**']\n";
    let graph = graph(&[
        ("SPEC.md", spec("all", "")),
        ("src/SPEC.md", spec("src", "")),
        ("src/narrow/SPEC.md", spec("narrow", "paths: src/narrow/a.ts\n")),
        ("src/look.md", spec("look", globs)),
    ]);
    for (file, expected) in [
        ("README.md", "all"),
        ("src2/a.ts", "all"),
        ("src/deep/gone.ts", "src"),
        ("src/a.css", "src look"),
        ("src/narrow/a.ts", "narrow"),
        ("src/narrow/b.ts", ""),
        ("lib/x/y.js", "look all"),
        ("lib/vendor/y.js", "all"),
        ("app/[id]/page.tsx", "look all"),
        ("bin/run", "look all"),
        ("bin/more/run", "all"),
        ("src/look.md", ""),
        ("src/gone/SPEC.md", ""),
        ("Cargo.lock", ""),
        ("src/package-lock.json", ""),
        (".signalbox/context/notes.txt", ""),
    ] {
        let ids: Vec<_> = graph.governing(&path(file)).map(|spec| spec.id.as_str()).collect();
        assert_eq!(ids.join(" "), expected, "{file}");
    }
}

#[test]
fn history_is_read_once_and_only_as_far_as_the_oldest_spec() {
    let graph = shop();
    let (past, read) = walk(
        &graph,
        &[
            ("e d", "src/a.ts src/pay/c.ts", ""),
            ("d c", "src/pay/b.ts", "other, pay"),
            ("c b", "src/b.ts src/pay/a.ts", ""),
            ("b a", "src/c.ts src/SPEC.md", ""),
            ("a", "src/d.ts", ""),
        ],
    );

    assert_eq!(read, 4);
    let both = [r#"app ["src/a.ts", "src/b.ts"]"#, r#"pay ["src/pay/c.ts"]"#];
    assert_eq!(drifted(&graph, &past, &[]), both);
    assert_eq!(drifted(&graph, &past, &["src/SPEC.md"]), both[1..]);
}

#[test]
fn an_edit_on_one_branch_does_not_vouch_for_another() {
    let graph = shop();
    let (past, _) = walk(
        &graph,
        &[
            ("merge left right", "", ""),
            ("left fork", "src/SPEC.md src/left.ts", ""),
            ("right fork", "src/right.ts", ""),
            ("fork start", "src/before.ts", ""),
            ("start", "src/SPEC.md src/pay/SPEC.md", ""),
        ],
    );

    assert_eq!(drifted(&graph, &past, &[]), [r#"app ["src/right.ts"]"#]);
}
