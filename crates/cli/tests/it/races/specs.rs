//! Tasks, the base and the person take seeded turns at claims and their code, under the gate.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::{Value, json};
use testkit::TestRepository;

use crate::app::TestApp;

const CLAIMS: usize = 3;
const APART: &str = "\n\n#\n#\n#\n#\n\n";

/// What a claim says, and what its function returns.
type State = (String, String);

fn state(read: impl Fn(&str) -> String, claim: usize) -> State {
    let after = |text: String, start: String| {
        text.split_once(&start).unwrap().1.split_whitespace().next().unwrap().to_owned()
    };
    (
        after(read("SPEC.md"), format!("#f{claim}) says ")),
        after(read("a.py"), format!("def f{claim}(): return ")),
    )
}

fn edit(files: &TestRepository, claim: usize, words: bool, to: usize) {
    let (said, returned) = state(|path| files.read(path), claim);
    let (path, start, old) = match words {
        true => ("SPEC.md", format!("#f{claim}) says "), said),
        false => ("a.py", format!("def f{claim}(): return "), returned),
    };
    files.write(path, files.read(path).replace(&format!("{start}{old}"), &format!("{start}{to}")));
}

/// Returns how many landings passed, and how many the gate refused.
async fn play(seed: u64) -> [u32; 2] {
    let each =
        |line: fn(usize) -> String| (0..CLAIMS).map(line).collect::<Vec<_>>().join(APART) + "\n";
    let app = TestApp::with_files(
        [
            (".signalbox/project.toml", "require_fresh_specs = true\n".to_owned()),
            (
                "SPEC.md",
                format!(
                    "---\nid: a\ntype: module-design\ntitle: A\n---\n\n{}",
                    each(|n| format!("- [It](a.py#f{n}) says 0"))
                ),
            ),
            ("a.py", each(|n| format!("def f{n}(): return 0"))),
        ]
        .iter()
        .map(|(path, text)| (*path, text.as_str())),
    )
    .await;
    let (mut random, base, mut counts) = (Rng::with_seed(seed), &app.repository, [0, 0]);
    let mut tasks = Vec::new();
    for name in ["one", "two"] {
        tasks.push((app.workspace(name).await, HashSet::<(usize, State)>::new()));
    }
    let on =
        |commit: &str, claim| state(|path| base.git(&["show", &format!("{commit}:{path}")]), claim);
    for step in 1..60 {
        let ((task, confirmed), claim) = (&mut tasks[random.usize(..2)], random.usize(..CLAIMS));
        let (files, name) = (app.files(task), &task.name);
        let land = async |more: &str| app.sb(&format!("land -w {name}{more}")).await;
        let outcome = match random.usize(..12) {
            0..=2 => {
                edit(&files, claim, false, step);
                Value::Null
            }
            3 => {
                edit(&files, claim, true, step);
                Value::Null
            }
            4 => {
                edit(base, claim, random.bool(), step);
                json!(base.commit("On the base"))
            }
            5 => json!(files.try_git(&["commit", "-qam", "Work"])),
            6 | 7 => {
                let review = app.rpc("spec.review", json!({ "workspace": name })).await;
                let Some(shown) =
                    review["drifted"][0]["claims"].as_array().and_then(|all| random.choice(all))
                else {
                    continue;
                };
                let claim = shown["target"]
                    .as_str()
                    .unwrap()
                    .strip_prefix("a.py#f")
                    .unwrap()
                    .parse()
                    .unwrap();
                let said = shown["text"].as_str().unwrap().rsplit(' ').next().unwrap().to_owned();
                confirmed.insert((claim, (said, state(|path| files.read(path), claim).1)));
                app.rpc(
                    "spec.confirm",
                    json!({ "workspace": name, "id": "a", "mark": shown["mark"] }),
                )
                .await
            }
            8 => app.sb(&format!("workspace update -w {name}")).await,
            _ => {
                let before = base.head();
                let landing = land(if random.bool() { " --keep-commits" } else { "" }).await;
                if landing["kind"] == "landed" {
                    for claim in 0..CLAIMS {
                        let (old, new) = (on(&before, claim), on("main", claim));
                        let has_drifted = old.0 == new.0 && old.1 != new.1;
                        assert!(
                            !has_drifted || confirmed.contains(&(claim, new)),
                            "seed {seed}, step {step}: claim {claim}"
                        );
                    }
                    assert_eq!(
                        app.sb(&format!("spec drift --base {before}")).await["drifted"],
                        json!([]),
                        "seed {seed}, step {step}"
                    );
                }
                counts[0] += u32::from(landing["kind"] == "landed");
                counts[1] += u32::from(landing["kind"] == "specsDrifted");
                landing
            }
        };
        if outcome["kind"] == "conflicts" {
            for path in outcome["paths"].as_array().unwrap() {
                app.sb(&format!(
                    "workspace resolve {} --take task -w {name}",
                    path.as_str().unwrap()
                ))
                .await;
            }
        }
    }
    counts
}

#[tokio::test]
async fn no_drifted_claim_lands_that_the_person_did_not_confirm() {
    let mut totals = [0, 0];
    for seed in 0..3 {
        let [landed, refused] = play(seed).await;
        totals = [totals[0] + landed, totals[1] + refused];
    }
    assert!(totals.iter().all(|count| *count >= 3), "{totals:?}");
}
