use std::sync::Arc;

use model::Relation;
use signalbox_specs::{Graph, Index, Placed};
use testkit::TestRepository;

use crate::{folder, graph, path, problems, spec, tree};

fn ids(graph: &Graph) -> Vec<&str> {
    graph.specs().map(|spec| spec.id.as_str()).collect()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "---\nid: 007\ntype: module-design\ntitle: Caf\u{e9}\nparent: 1.10\ndepends-on: [1.10]\ntags: [a]\n---\n[[1.10]]\n";
    let utf16 = "\u{FEFF}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    let variants = [
        clean.into(),
        format!("\u{FEFF}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into(),
        format!("\n{}", clean.replace('\n', "  \n")).into(),
        clean.replace("on: [1.10]", "on:\n  - '1.10' # why").into(),
        clean.replace("on: [1.10]", "on: 1.10").replace("[a]", "a").into(),
        clean.replace("parent: ", "parent: &p ").replace("on: [1.10]", "on: [*p]").into(),
        [clean.as_bytes(), b"caf\xE9\n"].concat(),
        utf16.collect(),
    ];
    for saved in variants {
        let graph = graph(&[("a.md", saved.clone()), ("b.md", spec("1.10", "").into())]);
        let read = graph.named("007").unwrap_or_else(|| panic!("{saved:?}"));
        let links: Vec<_> = read.links.iter().map(|it| (it.relation, it.id.as_str())).collect();
        let relations = [Relation::Parent, Relation::DependsOn, Relation::Mentions];
        assert_eq!(links, relations.map(|relation| (relation, "1.10")));
        assert_eq!((read.name(), &read.tags), ("Caf\u{e9}".into(), &vec!["a".into()]));
        assert_eq!(problems(&graph), [""; 0]);
    }
}

#[test]
fn discovery_follows_git_but_reads_the_context_folders() {
    let project = TestRepository::with_files([(".gitignore", "out\n.signalbox\n.thinkrail\n")]);
    project.write(".git/info/exclude", "mine.md\n");
    project.write("nested/.git", "gitdir: elsewhere\n");
    let places = [
        (".github/SPEC.md", true),
        (".signalbox/context/task.md", true),
        (".thinkrail/context/deep/task.md", true),
        (".signalbox/other.md", false),
        ("out/a.md", false),
        ("mine.md", false),
        ("a/node_modules/b/SPEC.md", false),
        ("nested/SPEC.md", false),
        ("notes.txt", false),
    ];
    let index = Index::new(project.path());
    for (place, is_found) in places {
        assert_eq!(index.would_miss(&path(place)).is_none(), is_found, "{place}");
        project.write(place, spec(place, ""));
        assert_eq!(index.graph().named(place).is_some(), is_found, "{place}");
    }
}

#[test]
fn the_index_follows_changes_and_keeps_what_did_not_change() {
    let project = folder(&[("a.md", spec("a", ""))]);
    let index = Index::new(project.path());
    assert_eq!(ids(&index.graph()), ["a"]);

    project.write("a.md", spec("b", ""));
    project.write("c.md", spec("c", ""));
    assert_eq!(ids(&index.graph()), ["b", "c"]);
    project.remove("a.md");
    let file = std::fs::File::options().write(true).open(project.path().join("c.md")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    let settled = index.graph();
    assert_eq!(ids(&settled), ["c"]);
    assert!(Arc::ptr_eq(&settled, &index.graph()));
}

#[test]
fn queries_slice_the_graph() {
    let graph = graph(&[
        ("a.md", spec("cart", "parent: shop\ndepends-on: [pay]\n")),
        ("b.md", spec("coupons", "parent: cart\n") + "See [[pay]] and [[pay#fees|fees]].\n"),
        ("c.md", spec("pay", "parent: shop\n")),
        ("d.md", spec("shop", "")),
    ]);
    let named = |id| graph.named(id).unwrap();
    let brief = |placed: Vec<Placed>| {
        placed.iter().map(|it| format!("{}{}", it.spec.id, it.depth)).collect::<Vec<_>>().join(" ")
    };

    assert_eq!(tree(&graph), ["d.md", "-a.md", "--b.md", "-c.md"]);
    assert_eq!(brief(graph.subtree(named("cart"))), "cart0 coupons1");
    assert_eq!(brief(graph.ancestors(named("coupons"))), "coupons0 cart1 shop2");
    assert_eq!(brief(graph.neighbours(named("pay"), &[Relation::DependsOn])), "pay0 cart1");
    let back: Vec<_> = graph.backlinks(named("pay")).iter().map(|it| (it.0, &*it.1.id)).collect();
    assert_eq!(back, [(Relation::DependsOn, "cart"), (Relation::Mentions, "coupons")]);
}

#[test]
fn a_long_ring_of_specs_is_shown_whole_and_outlined_briefly() {
    let project = TestRepository::plain_folder();
    for nth in 0..3_000 {
        let links = format!("parent: s{0}\ndepends-on: [s{0}]\n", (nth + 1) % 3_000);
        project.write(format!("{nth}.md"), spec(&format!("s{nth}"), &links));
    }
    let graph = Index::new(project.path()).graph();

    assert_eq!((graph.tree().len(), graph.problems().len()), (3_000, 6_000));
    assert!(graph.problems().iter().all(|problem| problem.message.len() < 200));
    let outline = graph.outline().unwrap();
    assert!(outline.starts_with("- s0: About s0 (0.md)\n  - s2999:"), "{outline}");
    assert!(outline.len() < 1_600 && outline.ends_with("more; see `spec_graph`."));
}
