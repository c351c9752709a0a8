//! What should be true of a project and its tasks, and the checks that it is.
//!
//! Every file but one is written once, under a name of its own that is also its content. So who
//! wrote what, and where it may turn up, is a matter of sets of names.

use std::collections::{BTreeMap, BTreeSet};

use model::{ChatId, Workspace};
use protocol::{CreateWorkspace, InWorkspace, call};
use testkit::TestRepository;

use super::shim::{Shim, make_fifo};
use crate::app::{Setup, TestApp, at};
use crate::scripts::PROJECT_FILE;

/// The one file that everybody changes.
pub(super) const SHARED: &str = "shared";
/// It notes all that it finds, if it passes.
const CHECK: &str = "! ls | grep bad && mkdir -p $XDG_CACHE_HOME && \
                     echo $(cat * | LC_ALL=C sort) >> $XDG_CACHE_HOME/passed";

pub(super) type Names = BTreeSet<String>;

pub(super) struct Task {
    pub workspace: Workspace,
    pub chat: ChatId,
    /// The files that should be its changes.
    pub unlanded: Names,
    /// Every file that was ever written in it.
    pub written: Names,
    /// Those of them that have landed.
    pub landed: Names,
    /// Those whose landing was undone.
    pub undone: Names,
    /// What its ignored file should hold.
    pub secret: String,
    /// The files that are reviewed, and what `shared` holds if it is among them.
    pub reviewed: Option<(Names, Option<String>)>,
    /// What an undo of a landing has taken off the base, and must give back.
    pub taken_back: Names,
    /// Its latest turn, if none of that has landed: the step, its files, and the secret around it.
    pub turn: Option<(u32, Names, [String; 2])>,
    /// The file that its waiting job will write.
    pub job: Option<String>,
    /// The task that it was stacked on.
    pub parent: Option<usize>,
}

pub(super) struct World {
    pub app: TestApp,
    pub shim: Shim,
    pub tasks: Vec<Task>,
    /// The second clone.
    pub other: TestRepository,
    /// The person's files in the project folder that are never committed.
    pub local: Names,
    /// The files that the remote has squashed into its main.
    pub squashed: Names,
    /// Whether the base may move to what the remote has.
    pub is_syncing: bool,
    pub story: Vec<String>,
    /// As they were when last looked at.
    refs: BTreeMap<String, String>,
    count: usize,
}

pub(super) fn names(lines: &str) -> Names {
    lines.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

impl World {
    pub(super) async fn new(format: &str) -> Self {
        let folder = TestRepository::plain_folder();
        // Older versions of git have one format only.
        folder
            .try_git(&["init", "-q", &format!("--ref-format={format}")])
            .unwrap_or_else(|| folder.git(&["init", "-q"]));
        folder.write(SHARED, "shared-0\n");
        folder.write(".gitignore", ".env\n.signalbox\n");
        folder.commit("Start");
        folder.git(&["branch", "side"]);
        folder.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
        folder.git(&["clone", "-q", "../origin.git", "../other"]);
        folder.git(&["remote", "add", "origin", folder.beside("origin.git").to_str().unwrap()]);
        folder.git(&["fetch", "-q"]);
        folder.git(&["branch", "-q", "-u", "origin/main"]);
        folder.write(PROJECT_FILE, format!("check = {}\n", serde_json::json!(CHECK)));
        let (other, shim) = (folder.at("../other"), Shim::new(&folder));
        other.git(&["config", "user.email", "other@example.invalid"]);
        let setup = Setup::new(folder).await;
        let path = setup.path([shim.programs()]);
        let app = setup.variable("PATH", path).start().await;
        assert_eq!(app.cli(&["trust"]).await.code, 0);
        let (tasks, local, squashed, is_syncing, story, refs, count) = Default::default();
        let mut world =
            Self { app, shim, tasks, other, local, squashed, is_syncing, story, refs, count };
        world.refs = world.read_refs();
        world
    }

    pub(super) fn fresh(&mut self, kind: &str) -> String {
        self.count += 1;
        format!("{kind}-{}", self.count)
    }

    pub(super) async fn add_task(&mut self, base: &str) -> usize {
        self.create(CreateWorkspace { base: Some(base.into()), ..Default::default() }).await
    }

    pub(super) async fn create(&mut self, create: CreateWorkspace) -> usize {
        let create = CreateWorkspace { name: self.fresh("task"), ..create };
        let workspace = self.app.call::<call::workspace_create>(create).await;
        self.app.files(&workspace).write(".env", "secret");
        for end in ["go", "done"] {
            make_fifo(self.app.repository.beside(&format!("pipes/{}.{end}", workspace.name)));
        }
        let (unlanded, written, landed, undone, reviewed, taken_back, turn, job) =
            Default::default();
        let (chat, secret) = (self.app.chat(&workspace).await, "secret".into());
        self.tasks.push(Task {
            workspace,
            chat,
            unlanded,
            written,
            landed,
            undone,
            secret,
            reviewed,
            taken_back,
            turn,
            job,
            parent: None,
        });
        self.refs = self.read_refs();
        self.tasks.len() - 1
    }

    fn read_refs(&self) -> BTreeMap<String, String> {
        let listed =
            self.app.repository.git(&["for-each-ref", "--format=%(refname) %(objectname)"]);
        listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(name, id)| (name.into(), id.into()))
            .collect()
    }

    /// Runs what someone else does, which may move any ref.
    pub(super) fn as_someone_else(&mut self, task: usize, act: impl FnOnce(&mut Self)) {
        self.judge_refs(task);
        act(self);
        self.refs = self.read_refs();
    }

    #[track_caller]
    pub(super) fn expect(&self, holds: bool, what: impl std::fmt::Display) {
        assert!(holds, "{what}\nafter:\n  {}", self.story.join("\n  "));
    }

    /// Every ref that has moved since the last look was moved by Signalbox, for this task.
    pub(super) fn judge_refs(&mut self, task: usize) {
        let now = self.read_refs();
        let before = std::mem::replace(&mut self.refs, now.clone());
        let Workspace { id, name, .. } = self.tasks[task].workspace.clone();
        for reference in before.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
            match (before.get(reference), now.get(reference)) {
                (old, new) if old == new => {}
                _ if reference.starts_with("refs/remotes/") && self.is_fetched(reference) => {}
                _ if self
                    .tasks
                    .iter()
                    .any(|it| it.parent.is_some() && reference.ends_with(&it.workspace.name)) => {}
                (Some(old), Some(new)) if reference == "refs/heads/main" && self.is_syncing => {
                    self.judge_sync(old, new)
                }
                (Some(old), Some(new)) if reference == "refs/heads/main" => {
                    self.judge_base(task, old, new)
                }
                _ => self.expect(
                    reference.contains(&name) || reference.ends_with(id.as_str()),
                    format!("{reference} moved"),
                ),
            }
        }
    }

    fn judge_base(&mut self, task: usize, old: &str, new: &str) {
        let folder = self.app.repository.clone();
        let differing = |filter: &str| {
            names(&folder.git(&["diff", "--name-only", "--no-renames", filter, old, new]))
        };
        let (gained, lost) = (differing("--diff-filter=A"), differing("--diff-filter=D"));
        let Some((reviewed, shared)) = self.tasks[task].reviewed.take() else {
            self.expect(
                gained.is_empty() && lost.is_subset(&self.tasks[task].written),
                format!("an undo added {gained:?} and took {lost:?}"),
            );
            self.tasks[task].undone.extend(lost.clone());
            return self.tasks[task].taken_back.extend(lost);
        };
        let upstream = names(&self.other.git(&["rev-list", "main"]));
        let (mut ours, mut theirs) = (Names::new(), Names::new());
        for commit in names(&folder.git(&["rev-list", "--no-merges", &format!("{old}..{new}")])) {
            let files =
                names(&folder.git(&["show", "--name-only", "--no-renames", "--format=", &commit]));
            if upstream.contains(&commit) { &mut theirs } else { &mut ours }.extend(files);
        }
        // A kept commit may add a file that a later one takes out again.
        ours.retain(|name| name != SHARED && !self.tasks[task].written.contains(name));
        self.expect(
            ours.is_empty(),
            format!("its commits hold {ours:?}, which are not the task's"),
        );
        let unreviewed: Names = gained
            .iter()
            .filter(|it| !reviewed.contains(*it) && !theirs.contains(*it))
            .cloned()
            .collect();
        self.expect(
            unreviewed.is_empty() && lost.is_empty(),
            format!("the base gained {unreviewed:?} and lost {lost:?}"),
        );
        let files = names(&folder.git(&["ls-tree", "--name-only", new]));
        self.expect(reviewed.is_subset(&files), format!("{reviewed:?} did not all land"));
        let read = |commit: &str| folder.git(&["show", &format!("{commit}:{SHARED}")]);
        self.expect(
            read(new) == shared.unwrap_or_else(|| read(old)),
            "the shared file is not as reviewed",
        );

        let contents =
            files.into_iter().filter(|it| it != SHARED && it != ".gitignore").chain([read(new)]);
        let contents = contents.collect::<Names>().into_iter().collect::<Vec<_>>().join(" ");
        let passed = self.app.home.join("caches").join(self.tasks[task].workspace.project.as_str());
        let passed =
            std::fs::read_to_string(passed.join("packages/xdg/passed")).unwrap_or_default();
        self.expect(
            passed.lines().any(|line| line == contents),
            format!("no check passed on {contents}"),
        );
        let task = &mut self.tasks[task];
        task.unlanded.retain(|name| !reviewed.contains(name));
        task.undone = &task.undone - &reviewed;
        task.landed.extend(reviewed);
        task.turn = None;
    }

    /// What must hold whenever Signalbox is idle.
    pub(super) async fn judge(&mut self, index: usize) {
        self.judge_refs(index);
        let folder = &self.app.repository;
        let status = folder.status();
        let is_persons =
            |line: &str| ["local-", "base-"].iter().any(|it| line[3..].starts_with(it));
        self.expect(status.lines().all(is_persons), format!("the project folder has\n{status}"));
        self.expect(self.local.iter().all(|name| folder.has(name)), "a local file is gone");
        self.expect(
            !folder.has(".git/index.lock") && !folder.has(".git/HEAD.lock"),
            "a lock is left",
        );
        let in_base = names(&folder.git(&["ls-tree", "--name-only", "main"]));
        for index in 0..self.tasks.len() {
            let task = &self.tasks[index];
            if !task.workspace.is_present() {
                continue;
            }
            let (files, name) = (self.app.files(&task.workspace), task.workspace.name.clone());
            let place = InWorkspace { workspace: at(&task.workspace) };
            let changes = self.app.try_call::<call::workspace_changes>(place).await;
            self.expect(changes.is_ok(), format!("{name}: {changes:?}"));
            let changes = changes.unwrap().files.into_iter();
            let shown: Names =
                changes.map(|it| it.path.to_string()).filter(|it| it != SHARED).collect();
            // What it landed is its own again, if the person has taken that off the base.
            let task = &mut self.tasks[index];
            task.unlanded.extend(&(&shown & &task.landed) - &in_base);
            // A landing whose revert they have taken off is in the base, and may show or not.
            let (task, optional) = (&self.tasks[index], &self.tasks[index].undone & &in_base);
            // So may its own work that the remote has squashed, depending on what it has heard.
            let optional = &optional | &(&self.squashed & &task.written);
            let expected = &task.unlanded - &optional;
            self.expect(
                &shown - &optional == expected,
                format!("{name} shows {shown:?}, not {expected:?}"),
            );
            for file in &expected {
                self.expect(
                    files.has(file) && files.read(file).trim() == file,
                    format!("{name} lost {file}"),
                );
            }
            self.expect(files.read(".env") == task.secret, format!("{name} lost its secret"));
        }
    }
}
