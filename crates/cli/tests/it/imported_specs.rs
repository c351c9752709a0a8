//! The specs of other tools.

use serde_json::{Value, json};

use crate::app::TestApp;
use crate::claims::{TOTAL, broken, objections};

#[tokio::test]
async fn other_tools_specs_are_read_in_place() {
    let requirement =
        "### Requirement: Cents\nTotals SHALL be whole cents ([code](/cart/total.py#total)).\n";
    let app = TestApp::with_files([
        (".signalbox/project.toml", "require_fresh_specs = true\nspec_files = [\"notes/*.md\"]\n"),
        (
            "openspec/specs/cart/spec.md",
            &format!("\u{feff}# Cart\r\n\r\n{}", requirement.replace('\n', "\r\n")),
        ),
        ("openspec/changes/archive/old/specs/cart/spec.md", "# Old\n"),
        ("specs/001-tax/plan.md", "# Plan\n[[nothing]]\n"),
        (".specify/memory/constitution.md", "# Rules\n"),
        (".kiro/specs/pay/design.md", "No heading.\n"),
        ("docs/adr/0001-cents.md", "---\nstatus: superseded by 0002\n---\n# Cents\n"),
        ("docs/adr/README.md", "# Index\n"),
        ("notes/idea.md", "# Idea\n"),
        ("cart/total.py", TOTAL),
        ("pay/rate.kt", "val rate = 1\n"),
    ])
    .await;
    let ids: Vec<Value> = app.sb("spec graph").await["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["id"].clone())
        .collect();
    let unclaimed = [
        ".kiro/specs/pay/design",
        ".specify/memory/constitution",
        "notes/idea",
        "specs/001-tax/plan",
    ];
    assert_eq!(
        json!(ids),
        json!([
            unclaimed[0],
            unclaimed[1],
            "docs/adr/0001-cents",
            unclaimed[2],
            "openspec/specs/cart",
            unclaimed[3]
        ])
    );
    assert_eq!(app.sb("spec check").await["problems"], json!([]));
    assert_eq!(
        app.sb("spec coverage").await,
        json!({ "ungoverned": ["pay/rate.kt"], "withoutClaims": unclaimed })
    );

    let (task, delta) = (
        app.edited("task", &[("cart/total.py", &broken())]).await,
        "openspec/changes/euros/specs/cart/spec.md",
    );
    app.files(&task)
        .write(delta, "## MODIFIED Requirements\n### Requirement: Label\nIt SHALL have one.\n");
    assert_eq!(app.sb("land -w task").await["kind"], "specsDrifted");
    app.files(&task)
        .write(delta, "## MODIFIED Requirements\n### Requirement: cents\nTotals SHALL be euros.\n");
    assert_eq!(app.sb("land -w task").await["kind"], "landed");
    assert_eq!(app.sb("spec drift").await["drifted"], json!([]));
}

#[tokio::test]
async fn a_delta_clears_drift_only_with_new_words_and_cannot_be_taken_back_unseen() {
    let claim = "Totals SHALL be cents, in [total](/cart/total.py#total).";
    let app = TestApp::with_files([
        (".signalbox/project.toml", "require_fresh_specs = true\n"),
        (
            "openspec/specs/cart/spec.md",
            &format!("## Requirements\n### Requirement: Cents\n{claim}\n"),
        ),
        ("cart/total.py", TOTAL),
    ])
    .await;
    let delta = "openspec/changes/euros/specs/cart/spec.md";
    let task = app.edited("task", &[("cart/total.py", &broken())]).await;
    for (section, words, objection) in [
        ("MODIFIED", "", "#total changed."),
        ("MODIFIED", claim, "#total changed."),
        ("ADDED", claim, "#total changed."),
        ("REMOVED", "", "It removes the requirement \"cents\""),
    ] {
        app.files(&task)
            .write(delta, format!("## {section} Requirements\n### Requirement: Cents\n{words}\n"));
        assert!(objections(&app, &task).await.contains(objection), "{section} {words}");
    }
    app.files(&task).write(delta, "## MODIFIED Requirements\n### Requirement: Cents\nIn euros.\n");
    assert_eq!(app.sb("land -w task").await["kind"], "landed");

    let next = app.edited("next", &[(delta, "")]).await;
    assert!(objections(&app, &next).await.contains("takes back the update of the requirement"));

    app.repository.write("cart/total.py", TOTAL);
    let repeated = format!("## MODIFIED Requirements\n### Requirement: Cents\n{claim}\n");
    app.repository.write("openspec/changes/again/specs/cart/spec.md", repeated);
    app.repository.commit("Say it again");
    assert_eq!(app.sb("spec drift").await["drifted"][0]["id"], "openspec/specs/cart");
}
