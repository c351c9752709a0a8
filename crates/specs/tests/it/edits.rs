use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signalbox_specs::{Change, Edit, Spec, Text, new_spec};

use crate::path;

fn edit(key: &str, change: Change) -> Edit {
    Edit { key: key.into(), change }
}

fn edited(lines: &str, key: &str, change: Change) -> Result<String, String> {
    let file = format!("---\nid: a\n{lines}\n---\n");
    let after = Edit::apply(&[edit(key, change)], file.as_bytes()).map_err(|it| it.to_string())?;
    let after = String::from_utf8(after).unwrap();
    Ok(after.strip_prefix("---\nid: a\n").unwrap().strip_suffix("\n---\n").unwrap().into())
}

#[test]
fn an_edit_keeps_the_manner_of_what_is_there() {
    let (set, add, drop) = (
        |it: &str| Change::Set(it.into()),
        |it: &str| Change::Add(it.into()),
        |it: &str| Change::Drop(it.into()),
    );
    for (before, key, change, after) in [
        ("title:   'Old'  # why", "title", set("Auth: new"), "title:   \"Auth: new\"  # why"),
        (
            "title: >\n  Two\n  lines\n\n# next\nx: 1",
            "title",
            set("One"),
            "title: One\n\n# next\nx: 1",
        ),
        ("title: # none\nx: 1", "title", set("007"), "title: \"007\" # none\nx: 1"),
        ("type: t\n# c\ntitle: T", "status", set("done"), "type: t\nstatus: done\n# c\ntitle: T"),
        ("x: 1", "dependsOn", add("b"), "depends-on: [b]\nx: 1"),
        ("tags: x # c", "tags", add("y"), "tags: [x, y] # c"),
        ("tags: [] # c", "tags", add("y"), "tags: [y] # c"),
        ("tags: [ x ] # c", "tags", add("a, b"), "tags: [ x, \"a, b\" ] # c"),
        ("tags: [x]", "tags", add("x"), "tags: [x]"),
        ("tags:\n-  x # c\n# d", "tags", add("y"), "tags:\n-  x # c\n-  y\n# d"),
        ("tags: [x, y, x, z]", "tags", drop("x"), "tags: [y, z]"),
        ("tags: [x, 'y'] # c", "tags", drop("y"), "tags: [x] # c"),
        ("tags: [\n  x, # c\n  y, # d\n  ]", "tags", drop("x"), "tags: [\n  y, # d\n  ]"),
        ("tags:\n  - x\n  # c\n  - y", "tags", drop("x"), "tags:\n  # c\n  - y"),
        ("tags: x", "tags", drop("x"), "tags: []"),
        ("dependsOn:\n  - b\n# c\nx: 1", "dependsOn", Change::Remove, "# c\nx: 1"),
    ] {
        assert_eq!(edited(before, key, change), Ok(after.into()));
    }
}

#[test]
fn what_would_spoil_the_file_is_refused() {
    for (before, key, change, why) in [
        ("x: 1", "id", Change::Remove, "no spec"),
        ("x: 1", "status", Change::Set("wip".into()), "draft, active"),
        ("x: 1", "links", Change::Add("b".into()), "Use `depends-on`"),
        ("x: 1", "parent", Change::Add("b".into()), "one value"),
        ("title: A: b", "tags", Change::Add("b".into()), "Line 3"),
        ("title: &t A\nx: *t", "title", Change::Set("B".into()), "disturbing"),
    ] {
        let refusal = edited(before, key, change).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

/// Entries that no edit below names.
const BYSTANDERS: [&str; 9] = [
    "# status: draft\n",
    "\n",
    "owner:   Zo\u{eb} \u{1F980}   # \u{65E5}\u{672C}\n",
    "\"quoted key\": 'it''s'\n",
    "notes: |+\n  tags: [a]\n\n  title: x\n",
    "nested:\n  status: draft\n  tags: [ a,b ]\n",
    "empty:\n",
    "anchor: &one {a: 1.10}\n",
    "depends-on:\n- b   # kept\n- 007\n",
];

/// An entry, the edit of it, and the entry afterwards.
fn subject(nth: usize) -> (&'static str, Edit, &'static str) {
    let (new, old) = (|| "new".to_owned(), || "old".to_owned());
    match nth {
        0 => ("title:  old # c\n", edit("title", Change::Set(new())), "title:  new # c\n"),
        1 => ("title: \"\u{e9}\"  # c\n", edit("title", Change::Set(new())), "title: new  # c\n"),
        2 => ("status: draft\n", edit("status", Change::Remove), ""),
        3 => ("tags: [ old ] # c\n", edit("tags", Change::Add(new())), "tags: [ old, new ] # c\n"),
        4 => ("tags:\n  - old\n", edit("tags", Change::Add(new())), "tags:\n  - old\n  - new\n"),
        5 => ("tags: [x, old, y]\n", edit("tags", Change::Drop(old())), "tags: [x, y]\n"),
        6 => ("tags:\n- old\n- x # c\n", edit("tags", Change::Drop(old())), "tags:\n- x # c\n"),
        7 => ("tags:\n  - x\n  - y\n", edit("tags", Change::Remove), ""),
        _ => ("parent:\n", edit("parent", Change::Set(new())), "parent: new\n"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

    #[test]
    fn an_update_leaves_every_other_byte_alone(
        others in prop::sample::subsequence(BYSTANDERS.to_vec(), 0..=9).prop_shuffle(),
        place in any::<prop::sample::Index>(),
        nth in 0..9usize,
        (bom, crlf) in any::<(bool, bool)>(),
        body in any::<Vec<u8>>(),
    ) {
        let (above, below) = others.split_at(place.index(others.len() + 1));
        let file = |entry: &str| {
            let head = format!("---\nid: a\n{}{entry}{}type: t\n---\n", above.concat(), below.concat());
            let head = head.replace('\n', if crlf { "\r\n" } else { "\n" });
            [if bom { "\u{FEFF}" } else { "" }.as_bytes(), head.as_bytes(), &body].concat()
        };
        let (before, edit, after) = subject(nth);
        prop_assert_eq!(Edit::apply(&[edit], &file(before)).unwrap(), file(after));
    }

    #[test]
    fn any_text_comes_back_as_it_was_given(text in "[ -~\u{e9}\u{65E5}\n\t]{0,12}[!-~]") {
        let set = |key| edit(key, Change::Set(text.clone()));
        let named = |key| edit(key, Change::Set("a".into()));
        let file = new_spec(&[named("id"), named("type"), set("title"), set("tags")], &text, "").unwrap();
        let spec = Spec::read(&path("a.md"), &Text::of(&file)).unwrap();
        prop_assert_eq!((spec.name(), spec.tags), (text.trim().into(), vec![text.trim().into()]));
    }
}

#[test]
fn dashes_before_a_byte_that_is_not_utf8_close_no_frontmatter() {
    let title = [edit("title", Change::Set("New".into()))];

    assert!(Edit::apply(&title, b"---\nid: a\n---\xff\nBody\n").is_err());
    let closed = Edit::apply(&title, b"---\nid: a\n---\n\xff").unwrap();
    assert_eq!(closed, b"---\nid: a\ntitle: New\n---\n\xff");
}
