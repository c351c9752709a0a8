use model::Relation;

use crate::{graph, problems, spec, tree};

#[track_caller]
fn assert_only(text: &str, start: &str, fix: &str) {
    let graph = graph(&[("SPEC.md", text), ("pricing.md", &spec("pricing", ""))]);
    let found = problems(&graph);
    let [only] = &found[..] else { panic!("{found:#?}") };
    assert!(only.starts_with(&format!("SPEC.md:{start}")) && only.contains(fix), "{only}");
    assert_eq!(graph.tree().len(), 2);
}

#[test]
fn each_mistake_is_named_with_its_line_and_fix() {
    for (line, start, fix) in [
        ("links: [pricing]", "5: Warning", "`depends-on`"),
        ("links:\n  parent: pricing", "5: Warning", "`depends-on`"),
        ("depends_on: [pricing]", "5: Warning", "to `depends-on`"),
        ("dependsOn: pricing", "5: Warning", "to `depends-on`"),
        ("Parent: pricing", "5: Warning", "to `parent`"),
        ("refrences: pricing", "5: Warning", "to `references`"),
        ("references: pricing, cart", "5: Warning", "`references: [pricing, cart]`"),
        ("parent: [pricing]", "5: Warning", "`parent: pricing`"),
        ("parent: [[pricing]]", "5: Warning", "`parent: pricing`"),
        ("implements: {a: b}", "5: Warning", "a list of ids"),
        ("status: wip", "5: Warning", "draft, active"),
        ("depends-on:\n  - pricing\n  - pricnig", "7: Error", "Did you mean `pricing`?"),
        ("parent: nowhere", "5: Error", "`nowhere`"),
        ("parent: cart", "5: Error", "cart → cart"),
        ("depends-on: cart", "5: Warning", "cart → cart"),
        ("paths: [src/**]", "5: Warning", "matches no file"),
        ("paths: ['src/{a']", "5: Warning", "not a glob"),
        ("paths: **/*.ts", "5: Error", "quotes"),
        ("title: Again", "5: Error", "already set on line 4"),
        ("a: &a [*a]", "5: Error", "holds itself"),
    ] {
        assert_only(&spec("cart", &format!("{line}\n")), start, fix);
    }
    assert_only("# Cart\n", "1: Warning", "no frontmatter");
    assert_only("---\nid: cart\ntitle: Cart\n---\n", "2: Warning", "`type: module-design`");
    assert_only(&spec("cart", "").replace('\n', "\r"), "1: Error", "end in CR alone");
    assert_only("---\ntype: x\ntitle: Cart\n---\n", "1: Warning", "no `id`");
    assert_only("---\nid: cart\ntype: x\n---\n", "2: Warning", "no title");
    assert_only("---\nid: cart\ntype: x\n\n# Cart\n", "1: Error", "never ends");
    let prose = "`[[code]]`\n\n```\n[[bin]]\n```\n[[pricing]], [[gone]]\n";
    assert_only(&(spec("cart", "") + prose), "13: Warning", "`[[gone]]`");
}

#[test]
fn a_spec_with_broken_yaml_keeps_its_place() {
    let broken = "---\nid: auth\ntype: module-design\ntitle: Auth: tokens\nparent: root\n---\n";
    let graph = graph(&[
        ("auth.md", broken),
        ("login.md", &spec("login", "parent: auth\n")),
        ("root.md", &spec("root", "")),
    ]);

    let found = problems(&graph);
    assert!(found.len() == 1 && found[0].starts_with("auth.md:4: Error"), "{found:?}");
    assert_eq!(tree(&graph), ["root.md", "-auth.md", "--login.md"]);
    assert_eq!(graph.named("auth").unwrap().name(), "Auth: tokens");
}

#[test]
fn ids_with_commas_between_are_read_as_meant() {
    let graph = graph(&[("a.md", spec("a", "depends-on: b, c\n"))]);
    let read: Vec<_> = graph.named("a").unwrap().linked(Relation::DependsOn).collect();
    assert_eq!(read, ["b", "c"]);
}

#[test]
fn every_file_of_a_cycle_or_a_duplicate_shows_and_is_marked() {
    let graph = graph(&[
        ("0.md", spec("below", "parent: b\n")),
        ("a.md", spec("a", "parent: b\n")),
        ("b.md", spec("b", "parent: a\n")),
        ("c.md", spec("twin", "")),
        ("d.md", spec("twin", "")),
    ]);

    assert_eq!(tree(&graph), ["c.md", "d.md", "a.md", "-b.md", "--0.md"]);
    let marks: Vec<_> = graph.specs().map(|spec| graph.problems_of(spec).len()).collect();
    assert_eq!(marks, [0, 1, 1, 1, 1]);
    assert!(problems(&graph)[2].contains("`twin`: d.md has it too"));
}

#[test]
fn other_markdown_raises_nothing() {
    let graph = graph(&[
        ("post.md", "---\ntitle: News: today\nlinks: [a]\n---\n[[b]]\n".to_owned()),
        ("page.md", "---\nid: intro\ntitle: Intro\nparent: Guide\n---\n".to_owned()),
        ("SKILL.md", "---\nname: deploy\ntype: skill\n---\n".to_owned()),
        ("rule.md", "---\n\nSome prose.\n\nid: 4\n".to_owned()),
        ("CHANGELOG.md", "A line.\n".repeat(200_000)),
    ]);
    assert_eq!((graph.specs().len(), problems(&graph)), (0, vec![]));
}

#[test]
fn what_is_too_large_is_refused_and_the_rest_loads() {
    let doubling = (1..40).map(|nth| format!("a{nth}: &a{nth} [*a{0}, *a{0}]\n", nth - 1));
    let bomb = format!("a0: &a0 [x]\n{}", doubling.collect::<String>());
    let deep = format!("a: {}{}\n", "[".repeat(100), "]".repeat(100));

    assert_only(&spec("cart", &bomb), "", "aliases expand to over 64 KiB");
    assert_only(&spec("cart", &deep), "5: Error", "over 32 deep");
    assert_only(&spec("cart", &"# A comment.\n".repeat(6_000)), "1: Error", "over 64 KiB");
    assert_only(&(spec("cart", "") + &"[[x]] ".repeat(200_000)), "1: Error", "over 1 MiB");
}
