use model::{Drift, Node, RelPath, Severity, Workspace};
use protocol::{AtPath, ConfirmSpec, Event, InWorkspace, SpecReview, Topic, call};
use serde_json::json;
use testkit::{TestRepository, calls, says};

use crate::app::{Setup, TestApp, at, conversation};

pub(crate) fn spec(id: &str, more: &str) -> String {
    format!("---\nid: {id}\ntype: module-design\ntitle: About {id}\n{more}---\n\nBody.\n")
}

pub(crate) fn shop() -> TestRepository {
    TestRepository::with_files([
        (".gitignore", "dist\n.signalbox/context\n"),
        ("goal.md", &spec("shop", "")),
        ("cart/SPEC.md", &spec("cart", "parent: shop\ndepends-on: [pay]\n")),
        ("cart/total.js", "1\n"),
        ("pay/SPEC.md", &spec("pay", "parent: shop\n")),
        ("pay/card.js", "1\n"),
    ])
}

fn within(workspace: &Workspace) -> InWorkspace {
    InWorkspace { workspace: at(workspace) }
}

fn file(workspace: &Workspace, path: &str) -> AtPath {
    AtPath { workspace: at(workspace), path: RelPath::parse(path).unwrap() }
}

fn confirming(workspace: &Workspace, id: &str) -> ConfirmSpec {
    ConfirmSpec {
        workspace: at(workspace),
        id: id.into(),
        snapshot: None,
        mark: None,
        withdraw: None,
    }
}

/// The drifted, then the confirmed.
async fn status(app: &TestApp, workspace: &Workspace) -> [Vec<String>; 2] {
    let SpecReview { drifted, confirmed, .. } =
        app.call::<call::spec_review>(within(workspace)).await;
    [drifted, confirmed].map(|it: Vec<Drift>| it.into_iter().map(|it| it.id).collect())
}

#[tokio::test]
async fn still_true_holds_for_the_content_that_was_seen() {
    let mut app = Setup::new(shop()).await.start().await;
    let (workspace, chat) = app.task().await;
    app.model
        .script([calls("write", json!({"path": "cart/total.js", "content": "2\n"})), says("Ok.")]);
    let receipt = app.turn(&chat, "Change it").await;
    assert_eq!(receipt.specs.drifted.iter().map(|it| &it.id).collect::<Vec<_>>(), ["cart"]);
    assert_eq!(status(&app, &workspace).await, [vec!["cart"], vec![]]);

    app.call::<call::spec_confirm>(confirming(&workspace, "cart")).await;
    app.files(&workspace).write("README.md", "Not governed.\n");
    app.restart().await;
    assert_eq!(status(&app, &workspace).await, [vec![], vec!["cart"]]);

    app.files(&workspace).write("cart/total.js", "3\n");
    assert_eq!(status(&app, &workspace).await, [vec!["cart"], vec![]]);
    let unseen = ConfirmSpec { snapshot: receipt.after, ..confirming(&workspace, "cart") };
    let refusal = app.try_call::<call::spec_confirm>(unseen).await.unwrap_err();
    assert!(refusal.message.contains("changed again"), "{refusal}");
    assert!(app.try_call::<call::spec_confirm>(confirming(&workspace, "pay")).await.is_err());

    app.files(&workspace).write("cart/SPEC.md", spec("cart", "") + "More.\n");
    let review = app.call::<call::spec_review>(within(&workspace)).await;
    assert_eq!((review.drifted.len(), review.groups.len()), (0, 1));
    assert_eq!(json!(review.groups[0].files), json!(["cart/SPEC.md", "cart/total.js"]));
}

#[tokio::test]
async fn the_project_folder_shows_drift_over_its_history() {
    let app = Setup::new(shop()).await.start().await;
    let opened = app.call::<call::project_open>(protocol::ProjectPath { path: ".".into() }).await;
    assert_eq!(status(&app, &opened.workspace).await, [[""; 0]; 2]);
    app.repository.write("pay/card.js", "2\n");
    app.repository.commit("Change it");
    assert_eq!(status(&app, &opened.workspace).await, [vec!["pay"], vec![]]);
    assert_eq!(status(&app, &app.workspace("task").await).await, [[""; 0]; 2]);

    app.repository.git(&["commit", "--allow-empty", "-m", "Look\n\nSpec-Confirmed: pay"]);

    assert_eq!(status(&app, &opened.workspace).await, [[""; 0]; 2]);
}

#[tokio::test]
async fn the_window_gets_a_tree_a_page_and_a_bounded_picture() {
    let app = Setup::new(shop()).await.start().await;
    let workspace = app.workspace("task").await;
    let files = app.files(&workspace);
    files.write("broken/SPEC.md", "---\ntitle: A: b\n---\n");
    files.write("pay/SPEC.md", spec("pay", "parent: shop\n") + "\n[[cart|The cart]]\n");

    let tree = app.call::<call::spec_tree>(within(&workspace)).await;
    let rows: Vec<_> =
        tree.specs.iter().map(|it| (it.title.as_str(), it.depth, it.severity)).collect();
    let broken = ("A: b", 0, Some(Severity::Error));
    assert_eq!(
        rows,
        [("About shop", 0, None), ("About cart", 1, None), ("About pay", 1, None), broken]
    );
    let page = app.call::<call::spec_page>(file(&workspace, "pay/SPEC.md")).await;
    let link = Node::SpecLink {
        id: "cart".into(),
        children: vec![Node::Text { text: "The cart".into() }],
    };
    assert_eq!(page.body[1], Node::Paragraph { children: vec![link] });
    assert_eq!(
        (page.backlinks[0].id.as_str(), json!(page.governed)),
        ("cart", json!(["pay/card.js"]))
    );
    let of_file = app.call::<call::spec_of_file>(file(&workspace, "cart/total.js")).await;
    assert_eq!(of_file.governing[0].id, "cart");

    for nth in 0..100 {
        files.write(format!("more/{nth}.md"), spec(&format!("more-{nth}"), "parent: shop\n"));
    }
    let picture = app.call::<call::spec_picture>(file(&workspace, "cart/SPEC.md")).await;
    assert_eq!((picture.specs.len(), picture.edges.len(), picture.left_out), (3, 3, 100));
}

#[tokio::test]
async fn bundled_skills_are_commands_that_the_person_can_replace() {
    let app = Setup::new(shop()).await.start().await;
    let (workspace, first) = app.task().await;
    let listed = app.call::<call::command_list>(within(&workspace)).await.commands;
    let names: Vec<_> = listed.iter().map(|command| command.name.as_str()).collect();
    assert!(names.ends_with(&[
        "write-specs",
        "add-claims",
        "new-project",
        "spec-first",
        "audit-specs",
        "remember"
    ]));
    let own = "---\ndescription: Mine\n---\nAudit my way.\n";
    app.repository.write(app.home.join("skills/audit-specs/SKILL.md"), own);
    let last_asked = async |chat, text| {
        app.model.script([says("Done.")]);
        app.turn(chat, text).await;
        conversation(&app.model.requests().pop().unwrap()).pop().unwrap().1.to_owned()
    };

    let asked = last_asked(&first, "/write-specs the cart").await;
    assert!(asked.contains("Known limitations") && asked.ends_with("the cart"), "{asked}");
    assert!(last_asked(&first, "/audit-specs").await.contains("Audit my way."));
    last_asked(&first, "No: prices are always whole cents.").await;
    let second = app.chat(&workspace).await;
    let asked = last_asked(&second, "/remember").await;
    assert!(asked.contains("this workspace\n- Asked: /write-specs"), "{asked}");
    assert!(asked.contains("Then: No: prices are always whole cents."), "{asked}");
}

#[tokio::test]
async fn drift_is_a_warning_at_landing_unless_the_project_requires_fresh_specs() {
    let app = Setup::new(shop()).await.start().await;
    let files = app.files(&app.workspace("task").await);
    let land =
        async |more: &[&str]| app.cli(&[&["land", "-w", "task", "--json"], more].concat()).await;
    let trailers = || app.repository.git(&["log", "-1", "--format=%(trailers:key=Spec-Confirmed)"]);
    files.write("cart/total.js", "2\n");
    let warned = land(&[]).await;
    assert_eq!((warned.code, &warned.json()["drifted"][0]["id"]), (0, &json!("cart")));
    assert!(warned.stderr.contains("warning: The spec `cart`"), "{}", warned.stderr);
    assert_eq!(trailers(), "");

    app.repository.write(".signalbox/project.toml", "require_fresh_specs = true\n");
    let head = app.repository.commit("Require fresh specs");
    files.write("cart/total.js", "3\n");
    let refused = land(&[]).await;
    assert_eq!((refused.code, &refused.json()["kind"]), (1, &json!("specsDrifted")));
    assert_eq!((&refused.json()["paths"], app.repository.head()), (&json!(["cart/SPEC.md"]), head));
    assert_eq!(app.cli(&["spec", "confirm", "-w", "task", "cart"]).await.code, 0);
    assert_eq!((land(&[]).await.code, trailers()), (0, "Spec-Confirmed: cart".into()));
    assert_eq!(app.cli(&["spec", "drift"]).await.code, 0);

    files.write("cart/total.js", "4\n");
    assert_eq!(land(&[]).await.code, 1);
    assert_eq!(land(&["-m", "Four\n\nSpec-Confirmed: cart"]).await.code, 0);
    files.write("pay/card.js", "5\n");
    files.commit("Five\n\nSpec-Confirmed: pay");
    assert_eq!((land(&[]).await.code, trailers()), (0, "Spec-Confirmed: pay".into()));
}

#[tokio::test]
async fn an_ignored_task_spec_is_watched_reviewed_and_undone() {
    let app = Setup::new(shop()).await.start().await;
    let (workspace, chat) = app.task().await;
    let (path, files) = (".signalbox/context/tax.md", app.files(&workspace));
    let new = json!({"path": path, "id": "tax", "type": "task-spec", "title": "Tax"});
    app.model.script([calls("spec_create", new), says("Drafted.")]);
    assert_eq!(app.turn(&chat, "Draft it").await.files[0].path.to_string(), path);
    let mut watch = app.watch(Topic::Files { workspace: workspace.id.clone() }).await;
    let changed = |event| matches!(event, Event::FilesChanged { .. }).then_some(());
    watch.until(changed).await;

    files.write(path, files.read(path));
    watch.until(changed).await;

    assert_eq!(app.cli(&["undo", "-w", "task"]).await.code, 0);
    assert!(!files.has(path));
}
