#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod archives;
mod context;
mod landing;
mod replays;
mod repositories;
mod snapshots;
mod worktrees;

use model::{FileChange, Landing, RelPath, SnapshotId};
use process::Environment;
use signalbox_git::{Checkout, Gate, Git, LandRequest, Repository, Site, Store, Survey};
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

struct Open;

impl Gate for Open {}

/// A working tree with its project's store. It derefs to the helpers for its files.
struct Task {
    files: TestRepository,
    store: Store,
    checkout: Checkout,
    branch: Option<String>,
    base: Option<String>,
    warnings: Vec<String>,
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
        let store = Store::open(found.repository, &project.beside("store")).unwrap();
        let (files, checkout) = (project.clone(), found.checkout);
        Self { files, store, checkout, branch: None, base: None, warnings: Vec::new() }
    }

    fn try_new(project: &TestRepository, name: &str, base: Option<&str>) -> model::Result<Self> {
        let store = Self::in_place(project).store;
        let site = Site { parent: &project.beside("worktrees"), name, reserved: &[], former: None };
        let made = store.repository().add_worktree(&site, base)?;
        Ok(Self {
            files: project.at(&made.checkout.root),
            store,
            checkout: made.checkout,
            branch: Some(made.branch),
            base: made.base,
            warnings: made.warnings,
        })
    }

    fn new(project: &TestRepository) -> Self {
        Self::try_new(project, "task", None).unwrap()
    }

    fn survey(&self) -> Survey {
        self.store.survey(&self.checkout, self.base.as_deref()).unwrap()
    }

    fn snapshot(&self) -> SnapshotId {
        self.survey().snapshot.id
    }

    fn changes(&self) -> Vec<String> {
        let survey = self.survey();
        brief(&self.store.files_between(&survey.base, &survey.snapshot.id).unwrap())
    }

    fn skipped(&self) -> Vec<String> {
        let skipped = self.survey().snapshot.skipped;
        skipped.iter().map(|it| format!("{:?} {}", it.reason, it.path)).collect()
    }

    fn text(&self, snapshot: &SnapshotId, path: &str) -> model::Result<String> {
        let blob = self.store.file(snapshot, &RelPath::parse(path)?, u64::MAX)?;
        Ok(String::from_utf8(blob.unwrap().bytes.unwrap()).unwrap())
    }

    fn request(&self) -> LandRequest<'_> {
        LandRequest {
            checkout: &self.checkout,
            base: self.base.as_deref(),
            reviewed: None,
            message: "#12 Do the task",
            leave_skipped: false,
            keep_commits: false,
            own_branch: self.branch.as_deref(),
            gate: &Open,
        }
    }

    fn land(&self) -> Landing {
        self.store.land(&self.request()).unwrap()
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
