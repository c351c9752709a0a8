use bstr::ByteSlice;
use model::ToolCall;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use similar::TextDiff;

use crate::fixture::{Fixture, assert_says, call, run};

#[tokio::test]
async fn both_forms_keep_every_byte_outside_a_hunk() {
    let rows: &[(&[u8], &str, &[u8])] = &[
        (b"a\r\nb\r\n", " a\n-b\n+x\n+y\n", b"a\r\nx\r\ny\r\n"),
        (b"a\r\nb\nc\rd\n", " a\n-b\n+x\n", b"a\r\nx\nc\rd\n"),
        (b"a\nb", " a\n-b\n+x\n", b"a\nx"),
        (b"a\r\nb", " b\n+c\n", b"a\r\nb\r\nc"),
        (b"a\nb", " a\n-b\n", b"a"),
        (b"n=1\n# \xE9\n", "-n=1\n+n=2\n # \u{FFFD}\n", b"n=2\n# \xE9\n"),
        (b"\xEF\xBB\xBFa\nb\n", "-a\n+x\n b\n", b"\xEF\xBB\xBFx\nb\n"),
        (b"a \t\n\nb\n", " a\n\n-b\n+x\n\n", b"a \t\n\nx\n"),
        (b"    if a:\n        b\n", " if a:\n-    b\n+    c\n", b"    if a:\n        c\n"),
        (b"    a\n    b\n", "    a\n+    x\n    b\n", b"    a\n    x\n    b\n"),
        (b"  *** Delete File: f\nb\n", "   *** Delete File: f\n-b\n", b"  *** Delete File: f\n"),
        (b"a\n", "+z\n", b"a\nz\n"),
        (b"a\nb\nc\nd\n", "-d\n+y\n@@\n-a\n+x\n", b"x\nb\nc\ny\n"),
        (b"a\nb\nc\n", "-a\n+x\n b\n@@\n b\n-c\n+y\n", b"x\nb\ny\n"),
        (b"a\nb\na\n", "-a\n+x\n@@\n-a\n+y\n", b"x\nb\ny\n"),
    ];
    for (before, hunk, after) in rows {
        let envelope = format!("*** Begin Patch\n*** Update File: f\n@@\n{hunk}*** End Patch");
        let unified = format!("--- a/f\n+++ b/f\n@@\n{hunk}");
        let wrapped = format!("apply_patch <<'EOF'\n{envelope}\nEOF\n");
        let fenced = format!("Here it is:\n```diff\n{unified}```\n");
        let travelled = [&envelope, &unified].map(|patch| patch.replace('\n', "\r\n"));
        for patch in [envelope, unified, wrapped, fenced].into_iter().chain(travelled) {
            let fixture = Fixture::with("f", before);
            assert_says(&fixture.patch(&patch).await, false, "Changed f");
            assert_eq!(fixture.get("f"), after.as_bstr(), "{patch:?}");
        }
    }
}

#[tokio::test]
async fn a_hunk_goes_where_it_points_and_is_refused_if_that_is_unclear() {
    let before = "fn a() {\n  x\n}\nfn b() {\n  x\n}\n";
    let second = "fn a() {\n  x\n}\nfn b() {\n  y\n}\n";
    for hunk in [
        "@@ fn b\n-  x\n+  y\n",
        "@@\n fn b() {\n@@\n-  x\n+  y\n",
        "@@ -6,9 +6,1 @@\n-  x\n+  y\n",
        "-  x\n+  y\n }\n*** End of File\n",
    ] {
        let fixture = Fixture::with("f", before);
        fixture.envelope(&format!("*** Update File: f\n{hunk}")).await;
        assert_eq!(fixture.get("f"), second, "{hunk}");
    }
    let fixture = Fixture::with("f", before);
    assert_says(&fixture.envelope("*** Update File: f\n-  x\n+  y\n").await, true, "At line 5:");
    assert_eq!(fixture.get("f"), before);
}

#[tokio::test]
async fn a_patch_that_fails_anywhere_writes_nothing() {
    let fixture = Fixture::with("one", "a\n");
    fixture.put("two", "let count = 2;\n");
    let good = "*** Add File: new/file\n+n\n*** Update File: one\n-a\n+b\n";
    for (bad, words) in [
        ("*** Update File: two\n-let count = 1;\n+x\n", "1|let count = 2;"),
        ("*** Update File: two\n-let count = 2;\noops\n+x\n", "Line 9 of the patch"),
        ("*** Update File: two\n-let count = 2;\n@@\n-let count = 2;\n", "overlap"),
        ("*** Update File: two\n", "no hunk"),
        ("*** Update File: three\n-a\n", "There is no file three"),
        ("*** Delete File: three\n", "There is no file three"),
        ("*** Add File: two\n+x\n", "exists already"),
        ("*** Update File: one\n*** Move to: two\n", "exists already"),
        ("*** Add File: ../out\n+x\n", "outside the workspace"),
        ("*** Add File: two/below\n+x\n", "two/below"),
        // Only the last rename can find this one out.
        ("*** Add File: new\n+x\n", "Could not write new"),
    ] {
        let output = fixture.envelope(&format!("{good}{bad}")).await;
        assert_says(&output, true, words);
        assert_says(&output, true, "Nothing was written");
        assert_eq!(
            (fixture.names(), fixture.get("one")),
            (vec!["one".into(), "two".into()], "a\n".into())
        );
    }
    assert_says(&fixture.patch(&format!("*** Begin Patch\n{good}")).await, true, "cut short");
    assert_says(&fixture.patch("please fix it").await, true, "names no file");
    let lost_space = "--- a/one\n+++ b/one\n@@\n-a\noops\n+b\n";
    assert_says(&fixture.patch(lost_space).await, true, "Line 5 of the patch");
}

#[tokio::test]
async fn a_free_form_envelope_adds_moves_and_deletes() {
    let fixture = Fixture::with("old", "a\n");
    fixture.put("gone", "x\n");
    fixture.put("again", "x\n");
    let arguments = "*** Begin Patch\n*** Add File: d/new\n+1\n\n+2\n*** Delete File: gone\n\
                     *** Update File: old\n*** Move to: d/moved\n@@\n-a\n+b\n\
                     *** Delete File: again\n*** Add File: again\n+y\n*** End Patch";
    let call =
        ToolCall { arguments: arguments.into(), free_form: true, ..call("apply_patch", ().into()) };

    assert_says(
        &run(&*fixture.tool("apply_patch"), &call, &fixture.stop).await,
        false,
        "Deleted gone",
    );

    assert_eq!(fixture.names(), ["again", "d"]);
    assert_eq!(
        ["d/new", "d/moved", "again"].map(|path| fixture.get(path)),
        ["1\n\n2\n", "b\n", "y\n"]
    );
    assert_eq!(signalbox_tools::summary(&call), "d/new, gone, old, again, again");
}

#[cfg(unix)]
#[tokio::test]
async fn what_git_prints_applies() {
    let fixture = Fixture::new();
    let script = r#"
        git init -q . && git config user.name a && git config user.email a@example.com
        seq 30 > moved; echo x > gone; : > void; printf 'a\r\nb' > 'naïve "x".txt'; echo 1 > 'a b'
        git add -A && git commit -qm one
        mv moved there; echo 31 >> there; rm gone void; printf 'a\r\nc\n' > 'naïve "x".txt'
        echo 2 > 'a b'; echo run > tool; chmod +x tool
        git add -A && git commit -qm two && git tag two
        git format-patch -1 --stdout > $TMPDIR/patch && git checkout -q HEAD~"#;
    assert!(!fixture.call("shell", serde_json::json!({ "command": script })).await.failed);

    let patch = std::fs::read_to_string(fixture.context.policy.temp.join("patch")).unwrap();
    assert_says(&fixture.patch(&patch).await, false, "Created there");

    let compare = serde_json::json!({ "command": "git add -A && git diff --cached two" });
    assert_says(&fixture.call("shell", compare).await, false, "No output");
}

/// Few distinct lines, so that repeats, blank lines and look-alikes of patch syntax are common.
fn text(endings: &'static [&'static str]) -> impl Strategy<Value = String> {
    let bodies = &["a", "b", "", " ", " a", "a ", "\ta", "-- a", "++ b", "@@", "\\ x", "é語", "- "];
    let line = (prop::sample::select(bodies), prop::sample::select(endings));
    let lines = prop::collection::vec(line.prop_map(|(body, end)| format!("{body}{end}")), 0..24);
    (lines, prop::sample::select(&["", "", "z"])).prop_map(|(lines, last)| lines.concat() + last)
}

fn after<F: Future<Output = model::ToolOutput>>(fixture: &Fixture, change: F) -> String {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_says(&runtime.block_on(change), false, "");
    fixture.get("f").to_string()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_unified_diff_of_any_two_texts_turns_the_one_into_the_other(
        old in text(&["\n", "\n", "\r\n"]),
        new in text(&["\n", "\n", "\r\n"]),
        context in 1..4usize,
    ) {
        prop_assume!(old != new);
        let diff = TextDiff::from_lines(&old, &new);
        let patch = diff.unified_diff().context_radius(context).header("a/f", "b/f").to_string();
        let fixture = Fixture::with("f", &old);
        prop_assert_eq!(after(&fixture, fixture.patch(&patch)), new, "{:?}", patch);
    }

    #[test]
    fn an_envelope_with_line_feeds_changes_a_crlf_file_alike(old in text(&["\n"]), new in text(&["\n"])) {
        let [old, new] = [old, new].map(|text| format!("{text}\nend\n"));
        let diff = TextDiff::from_lines(&old, &new);
        let hunk: String = diff.iter_all_changes().map(|line| format!("{}{line}", line.tag())).collect();
        let fixture = Fixture::with("f", old.replace('\n', "\r\n"));
        let changed = after(&fixture, fixture.envelope(&format!("*** Update File: f\n@@\n{hunk}")));
        prop_assert_eq!(changed, new.replace('\n', "\r\n"));
    }

    #[test]
    fn an_edit_is_a_plain_replacement(
        around in (text(&["\n"]), text(&["\n"])),
        old in text(&["\n"]),
        new in text(&["\n"]),
        ending in prop::sample::select(&["\n", "\r\n"]),
    ) {
        let old = format!("<{old}>");
        let whole = |middle| format!("{}{middle}{}\n", around.0, around.1).replace('\n', ending);
        let fixture = Fixture::with("f", whole(&old));
        prop_assert_eq!(after(&fixture, fixture.edit("f", &old, &new)), whole(&new));
    }
}
