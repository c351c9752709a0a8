#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod archives;
mod authors;
mod clean;
mod conflicts;
mod context;
mod landing;
#[cfg(unix)]
mod private;
mod replays;
mod repositories;
mod settings;
mod snapshots;
mod starts;
mod submodules;
mod worktrees;

use std::cell::RefCell;

use model::{
    BaseChange, CommitId, Fact, FileChange, LandedRange, Landing, Operation, RelPath, Result,
    SnapshotId, Start,
};
use process::Environment;
use signalbox_git::{
    Checkout, CleanCheckout, Contents, Git, HookResult, Journal, LandRequest, LandingGate,
    Repository, SnapshotStore, TrialCommit, Worktree, WorktreeSite, WorktreeStatus,
};
use testkit::TestRepository;

fn environment(folder: &TestRepository) -> Environment {
    let path = std::env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("GIT_"));
    Environment::default().with(path).with(folder.variables())
}

fn git(folder: &TestRepository) -> Git {
    Git::find(&environment(folder)).unwrap()
}

fn shop() -> TestRepository {
    TestRepository::with_files([("a.txt", "a\n"), ("b.txt", "b\n"), (".gitignore", "*.env\n")])
}

fn paths(names: &[&str]) -> Vec<RelPath> {
    names.iter().map(|name| RelPath::parse(name).unwrap()).collect()
}

fn brief(files: &[FileChange]) -> Vec<String> {
    files.iter().map(|f| format!("{:?} {} +{} -{}", f.status, f.path, f.added, f.removed)).collect()
}

/// A working tree with its project's store. It derefs to the helpers for its files.
struct Task {
    files: TestRepository,
    store: SnapshotStore,
    checkout: Checkout,
    branch: Option<String>,
    base: Option<String>,
    warnings: Vec<String>,
    /// What a host would keep in its database.
    start: RefCell<Option<Start>>,
    landed: RefCell<Vec<LandedRange>>,
}

impl Journal for Task {
    fn record(&self, facts: &[Fact], _: Option<&Operation>) -> Result<()> {
        for fact in facts {
            match fact {
                Fact::Start(start) => drop(self.start.replace(Some(start.clone()))),
                Fact::Landed(range) => self.landed.borrow_mut().push(range.clone()),
                _ => {}
            }
        }
        Ok(())
    }
}

impl LandingGate for Task {
    fn admit(&self, _: &WorktreeStatus) -> Result<Result<Vec<model::CommitId>, Landing>> {
        Ok(Ok(Vec::new()))
    }

    fn run_hooks(&self, trial: &TrialCommit) -> Result<Result<HookResult, Landing>> {
        self.clean(trial.tree, trial.parent).try_commit(&self.store, trial).map(Ok)
    }

    fn check(&self, _: &SnapshotId, _: &CommitId) -> Result<Option<Landing>> {
        Ok(None)
    }
}

impl std::ops::Deref for Task {
    type Target = TestRepository;

    fn deref(&self) -> &TestRepository {
        &self.files
    }
}

impl Task {
    fn in_place(project: &TestRepository) -> Self {
        let found = Repository::discover(&git(project), project.path()).unwrap();
        let store = SnapshotStore::open(found.repository, &project.beside("store")).unwrap();
        let (files, checkout) = (project.clone(), found.checkout);
        let (branch, base, warnings, start, landed) = Default::default();
        Self { files, store, checkout, branch, base, warnings, start, landed }
    }

    fn try_new(project: &TestRepository, name: &str, base: Option<&str>) -> model::Result<Self> {
        let store = Self::in_place(project).store;
        let parent = &project.beside("worktrees");
        let site = WorktreeSite {
            parent,
            name,
            reserved: &[],
            former: None,
            is_foreign: false,
            claimed: &|_| Ok(()),
        };
        let made = store.repository().add_worktree(&site, base)?;
        let (commit, kind) = made.start.unwrap();
        let start = Start::new(commit.clone(), store.tree_of(Some(&commit))?, kind);
        Ok(Self {
            files: project.at(&made.checkout.root),
            store,
            checkout: made.checkout,
            branch: Some(made.branch),
            base: made.base,
            warnings: made.warnings,
            start: Some(start).into(),
            landed: RefCell::default(),
        })
    }

    fn new(project: &TestRepository) -> Self {
        Self::try_new(project, "task", None).unwrap()
    }

    fn worktree(&self) -> Worktree {
        let (checkout, start) = (self.checkout.clone(), self.start.borrow().clone());
        Worktree { checkout, base: self.base.clone(), start, own_branch: self.branch.clone() }
    }

    fn worktree_status(&self) -> WorktreeStatus {
        let status = self.store.status(&self.worktree()).unwrap();
        status.start_to_record.iter().for_each(|it| drop(self.start.replace(Some(it.clone()))));
        status
    }

    fn clean(&self, tree: &SnapshotId, parent: &CommitId) -> CleanCheckout {
        let contents = Contents {
            tree,
            parent: Some(parent),
            branch: self.branch.as_deref(),
            is_foreign: false,
        };
        CleanCheckout::fill(&self.store, &self.beside("clean"), &contents).unwrap()
    }

    fn snapshot(&self) -> SnapshotId {
        self.worktree_status().snapshot.id
    }

    fn changes(&self) -> Vec<String> {
        let status = self.worktree_status();
        brief(&self.store.files_between(&status.base, &status.snapshot.id).unwrap())
    }

    fn skipped(&self) -> Vec<String> {
        let skipped = self.worktree_status().snapshot.skipped;
        skipped.iter().map(|it| format!("{:?} {}", it.reason, it.path)).collect()
    }

    fn text(&self, snapshot: &SnapshotId, path: &str) -> model::Result<String> {
        let blob = self.store.file(snapshot, &RelPath::parse(path)?, u64::MAX)?;
        Ok(String::from_utf8(blob.unwrap().bytes.unwrap()).unwrap())
    }

    /// Lands, or with `Store::push` pushes, after `change` has had its say.
    fn try_with<T>(
        &self,
        send: fn(&SnapshotStore, &LandRequest) -> Result<T>,
        change: impl FnOnce(&mut Wish),
    ) -> Result<T> {
        let mut wish = Wish::default();
        change(&mut wish);
        send(
            &self.store,
            &LandRequest {
                worktree: &self.worktree(),
                onto: wish.onto,
                reviewed: wish.reviewed.as_ref(),
                reviewed_base: wish.reviewed_base.as_ref(),
                message: "#12 Do the task",
                leave_skipped: wish.leave_skipped,
                keep_commits: wish.keep_commits,
                steps: &[],
                gate: self,
            },
        )
    }

    fn try_land(&self, change: impl FnOnce(&mut Wish)) -> Result<Landing> {
        self.try_with(SnapshotStore::land, change)
    }

    fn land(&self) -> Landing {
        self.try_land(|_| {}).unwrap()
    }

    fn update(&self) -> BaseChange {
        self.store.update(&self.worktree(), "Do the task", self).unwrap()
    }

    fn undo_landing(&self) -> BaseChange {
        let landed = self.landed.borrow().last().unwrap().clone();
        self.store.unland(&self.worktree(), (1, &landed), self).unwrap()
    }

    #[track_caller]
    fn lands(&self, files: &[&str]) {
        match self.land() {
            Landing::Landed { paths: landed, .. } => assert_eq!(landed, paths(files)),
            other => panic!("it did not land: {other:?}"),
        }
        assert_eq!(self.changes(), [""; 0]);
    }
}

#[derive(Default)]
struct Wish {
    onto: Option<&'static str>,
    reviewed: Option<SnapshotId>,
    reviewed_base: Option<SnapshotId>,
    leave_skipped: bool,
    keep_commits: bool,
}

/// Lets go of every commit that no branch holds.
fn scrub(project: &TestRepository) {
    project.git(&["reflog", "expire", "--expire=now", "--all"]);
    project.git(&["gc", "-q", "--prune=now"]);
}
