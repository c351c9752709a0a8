//! Random work in two workspaces, against a model of what their files must hold.
//!
//! The model sees a file as cells: lines that lie far enough apart to merge on their own. Every
//! value that is written is new, so one that vanishes or comes back wrongly shows.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use model::{ChatId, Outcome, Replayed, Workspace, WorkspaceState};
use protocol::{ArchiveWorkspace, Archiving, AtSteps, InWorkspace, call};
use testkit::{TestRepository, says};

use crate::app::{Setup, TestApp, at};
use crate::history::writes;

const CELLS: usize = 3;
const MOVES: usize = 60;

type File = Option<[u32; CELLS]>;
type Files = BTreeMap<String, File>;

struct Turn {
    path: String,
    before: File,
    after: File,
    /// When it was undone.
    undone: Option<usize>,
}

struct Task {
    workspace: Workspace,
    chat: ChatId,
    /// Each task has files of its own, so that every landing is clean.
    files: Files,
    landed: Files,
    turns: Vec<Turn>,
    secret: u32,
}

/// The path is in every line, so that git takes no file for another's rename.
fn text(path: &str, cells: [u32; CELLS]) -> String {
    cells
        .iter()
        .enumerate()
        .map(|(at, value)| {
            format!("{path} {at} = {value}\n{path} {at} a\n{path} {at} b\n{path} {at} c\n")
        })
        .collect()
}

/// None is a conflict.
fn merge(base: File, ours: File, theirs: File) -> Option<File> {
    fn pick<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
        if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
    }
    pick(base, ours, theirs).or_else(|| {
        let (base, mut ours, theirs) = (base?, ours?, theirs?);
        for at in 0..CELLS {
            ours[at] = pick(base[at], ours[at], theirs[at])?;
        }
        Some(Some(ours))
    })
}

#[track_caller]
fn assert_holds(folder: &TestRepository, files: &Files, story: &[String]) {
    for (path, file) in files {
        let found = folder.has(path).then(|| folder.read(path));
        assert_eq!(found, file.map(|cells| text(path, cells)), "{path} after {story:#?}");
    }
}

impl Task {
    fn place(&self) -> InWorkspace {
        InWorkspace { workspace: at(&self.workspace) }
    }

    /// Changes one cell of one file in the model, and returns the file's path and past.
    fn edit(&mut self, random: &mut Rng, value: u32) -> (String, File) {
        let (path, file) = self.files.iter_mut().nth(random.usize(..3)).unwrap();
        let before = *file;
        file.get_or_insert([value; CELLS])[random.usize(..CELLS)] = value;
        (path.clone(), before)
    }

    async fn travel(&mut self, app: &TestApp, undo: bool, now: usize) -> &'static str {
        let steps = AtSteps { workspace: at(&self.workspace), steps: None, keep: None };
        let (outcome, turn) = if undo {
            let latest = self.turns.iter_mut().rfind(|turn| turn.undone.is_none());
            (app.call::<call::history_undo>(steps).await, latest)
        } else {
            let undone = self.turns.iter_mut().filter(|turn| turn.undone.is_some());
            (app.call::<call::history_redo>(steps).await, undone.max_by_key(|turn| turn.undone))
        };
        let Some(turn) = turn else {
            assert_eq!(outcome, Replayed::Empty);
            return "nothing to replay";
        };
        let file = self.files.get_mut(&turn.path).unwrap();
        let (from, to) = if undo {
            (&mut turn.after, &mut turn.before)
        } else {
            (&mut turn.before, &mut turn.after)
        };
        let Some(merged) = merge(*from, *file, *to) else {
            let path = model::RelPath::parse(&turn.path).unwrap();
            assert!(
                matches!(&outcome, Replayed::Conflicts { paths, .. } if *paths == [path]),
                "{outcome:?}"
            );
            return "conflict";
        };
        assert_eq!(matches!(outcome, Replayed::Applied { .. }), merged != *file, "{outcome:?}");
        if merged != *file {
            (*from, *to, *file) = (*file, merged, merged);
        }
        turn.undone = undo.then_some(now);
        if undo { "undo" } else { "redo" }
    }

    async fn perform(&mut self, app: &TestApp, random: &mut Rng, now: usize) -> &'static str {
        let (folder, value) = (app.files(&self.workspace), now as u32 + 1);
        if !self.workspace.is_present() {
            self.workspace = app.call::<call::workspace_restore>(self.place()).await;
            assert!(self.workspace.warnings.iter().all(|it| it.contains("deleted just before")));
            return "restore";
        }
        match random.usize(..20) {
            0..3 => {
                let (path, _) = self.edit(random, value);
                folder.write(&path, text(&path, self.files[&path].unwrap()));
                "edit"
            }
            3 => {
                let (path, _) = self.edit(random, value);
                fs::remove_file(folder.path().join(&path)).ok();
                self.files.insert(path, None);
                "delete"
            }
            4..8 => {
                let (path, before) = self.edit(random, value);
                let after = self.files[&path];
                app.model.script([writes(&path, &text(&path, after.unwrap())), says("Done.")]);
                assert_eq!(app.turn(&self.chat, "Edit").await.outcome, Outcome::Succeeded);
                self.turns.push(Turn { path, before, after, undone: None });
                "turn"
            }
            8..11 => self.travel(app, true, now).await,
            11..13 => self.travel(app, false, now).await,
            13 => {
                folder.commit("By hand");
                "commit"
            }
            14..16 => {
                self.secret = value;
                folder.write(".env", value.to_string());
                let request = ArchiveWorkspace {
                    workspace: at(&self.workspace),
                    discard: None,
                    spare_terminals: None,
                };
                let Archiving::Archived { workspace } =
                    app.call::<call::workspace_archive>(request).await
                else {
                    panic!("there is nothing that an archive cannot keep");
                };
                self.workspace = *workspace;
                app.repository.git(&[
                    "update-ref",
                    "-d",
                    &format!("refs/heads/{}", self.workspace.name),
                ]);
                "archive"
            }
            16 => {
                app.call::<call::workspace_changes>(self.place()).await;
                fs::remove_dir_all(folder.path()).unwrap();
                (self.workspace.state, self.secret) = (WorkspaceState::Missing, 0);
                "vanish"
            }
            17 => {
                app.repository.git(&[
                    "reflog",
                    "expire",
                    "--expire=now",
                    "--expire-unreachable=now",
                    "HEAD",
                ]);
                app.repository.git(&["gc", "-q", "--prune=now"]);
                "gc"
            }
            _ => {
                let landing = app
                    .cli(&["land", "-w", &self.workspace.name, "-m", "Land", "--json"])
                    .await
                    .json();
                assert_eq!(
                    landing["kind"],
                    if self.files == self.landed { "empty" } else { "landed" }
                );
                self.landed = self.files.clone();
                "land"
            }
        }
    }
}

async fn wander(seed: u64) -> Vec<String> {
    let project = TestRepository::with_files([("mine.txt", "0\n"), (".gitignore", ".env\n")]);
    let files_of = |name: &str| -> Files {
        let files =
            [("kept.txt", Some([0; CELLS])), ("資料/a b.md", Some([0; CELLS])), ("new.txt", None)];
        files.into_iter().map(|(path, file)| (format!("{name}/{path}"), file)).collect()
    };
    for (path, file) in files_of("a").into_iter().chain(files_of("b")) {
        file.into_iter().for_each(|cells| project.write(&path, text(&path, cells)));
    }
    project.commit("Files");
    project.write("mine.txt", "stashed\n");
    project.git(&["stash", "-q"]);
    project.write("mine.txt", "staged\n");
    project.git(&["add", "mine.txt"]);
    project.write("mine.txt", "edited\n");
    let own = || {
        [
            project.status(),
            project.git(&["show", ":mine.txt", "stash:mine.txt"]),
            project.read(".git/config"),
        ]
    };
    let untouched = own();

    let app = Setup::new(project.clone()).await.start().await;
    let mut tasks = Vec::new();
    for name in ["a", "b"] {
        let workspace = app.workspace(name).await;
        let (chat, files, landed) = (app.chat(&workspace).await, files_of(name), files_of(name));
        tasks.push(Task { workspace, chat, files, landed, turns: Vec::new(), secret: 0 });
    }
    let (mut random, mut story) = (Rng::with_seed(seed), Vec::new());
    for now in 0..MOVES {
        let task = &mut tasks[random.usize(..2)];
        let index = fs::read(project.path().join(".git/index")).unwrap();
        let kind = task.perform(&app, &mut random, now).await;
        story.push(format!("{} {kind}", task.workspace.name));
        assert!(
            kind == "land" || fs::read(project.path().join(".git/index")).unwrap() == index,
            "{story:#?}"
        );
        assert_eq!(own(), untouched, "{story:#?}");
        for task in &tasks {
            assert_holds(&project, &task.landed, &story);
            if task.workspace.is_present() {
                let folder = app.files(&task.workspace);
                assert_holds(&folder, &task.files, &story);
                assert!(
                    task.secret == 0 || folder.read(".env") == task.secret.to_string(),
                    "{story:#?}"
                );
            }
        }
    }
    story
}

#[tokio::test]
async fn no_content_is_lost_and_the_project_folder_stays_the_persons() {
    let chosen = std::env::var("SIGNALBOX_TEST_SEED").ok().map(|seed| seed.parse::<u64>().unwrap());
    let first = chosen.unwrap_or(1);
    let stories = futures::future::join_all((first..first + 3).map(wander)).await.concat();
    for kind in ["turn", "undo", "redo", "conflict", "archive", "vanish", "restore", "land", "gc"] {
        assert!(
            chosen.is_some() || stories.iter().any(|it| it.ends_with(kind)),
            "no run has a {kind}"
        );
    }
}
