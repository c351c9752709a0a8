//! A checkout of exactly one tree, in which checks and hooks run as they would in CI.
//!
//! It is a repository of its own that borrows the project's objects and settings, so the project
//! gains no worktree, ref or object from it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use git2::Oid;
use model::{CommitId, Error, RelPath, Result, SnapshotId};

use crate::delta::{self, GITLINK, Version};
use crate::private::IN_CLEAN_CHECKOUT;
use crate::settings::quoted;
use crate::stamp::Stamp;
use crate::status::{State, Status};
use crate::submodules::{Held, Submodule};
use crate::{Checkout, SnapshotStore, disk, objects, submodules};

/// The branch that it is on, when the work has none.
const BRANCH: &str = "signalbox-check";

/// A checkout of exactly one tree, in which checks and hooks run.
pub struct CleanCheckout {
    pub checkout: Checkout,
    /// Holds the working tree, its git directory and what is known of them.
    pub(crate) folder: PathBuf,
    /// Every file of the tree, those of its submodules too.
    pub(crate) tracked: BTreeMap<RelPath, Version>,
    /// Files that git sees as changed straight after writing them, as wrong line endings cause.
    unsteady: HashMap<RelPath, Option<Stamp>>,
    /// What could not be filled.
    pub warnings: Vec<String>,
}

/// What a clean checkout is to hold.
pub struct Contents<'a> {
    pub tree: &'a SnapshotId,
    /// The parent commit: the checkout's HEAD is a commit of `tree` on this one.
    pub parent: Option<&'a CommitId>,
    /// The name of the checkout's branch. Hooks read ticket numbers from it.
    pub branch: Option<&'a str>,
    /// Whether the tree is someone else's code. Such a checkout serves no other.
    pub is_foreign: bool,
}

impl CleanCheckout {
    /// Makes the checkout in `folder` hold these tracked files, rewriting only those that differ.
    /// Whatever else is there stays, for `prepare` to judge.
    pub fn fill(store: &SnapshotStore, folder: &Path, contents: &Contents) -> Result<Self> {
        Self::try_fill(store, folder, contents).or_else(|error| {
            // A check can leave anything behind, such as a folder that cannot be written.
            tracing::warn!("making {} again: {error}", folder.display());
            disk::remove_folder(folder).map_err(|why| unusable(folder, why))?;
            Self::try_fill(store, folder, contents)
        })
    }

    fn try_fill(store: &SnapshotStore, folder: &Path, contents: &Contents) -> Result<Self> {
        let project = &store.repository.folder;
        // Tools take a project's name from its folder.
        let root =
            folder.join("files").join(project.root.file_name().unwrap_or("project".as_ref()));
        let checkout = Checkout { git: project.git.clone(), root, git_dir: folder.join("git") };
        let (tracked, unsteady, warnings) = Default::default();
        let mut clean = Self { checkout, folder: folder.into(), tracked, unsteady, warnings };
        clean.lay_out(store, contents.branch.unwrap_or(BRANCH))?;
        if contents.is_foreign {
            clean.checkout.mark_foreign()?;
        }
        match contents.parent {
            Some(parent) => clean.set_head(store, contents.tree, parent)?,
            None => clean.lend(store, contents.tree, &objects::empty_tree())?,
        }
        clean.write_tree(contents.tree)?;
        // New rules for line endings or filters apply to files that have not changed.
        let rules = clean.tracked.iter().filter(|(path, _)| path.file_name() == b".gitattributes");
        let rules: String = rules.map(|(path, it)| format!("{path} {}\n", it.object)).collect();
        let noted = folder.join("attributes");
        if fs::read_to_string(&noted).is_ok_and(|old| old != rules) {
            fs::remove_file(clean.checkout.git_dir.join("index"))
                .map_err(|why| unusable(folder, why))?;
            clean.write_tree(contents.tree)?;
        }
        fs::write(noted, rules).map_err(|why| unusable(folder, why))?;
        clean.fill_submodules(&project.root)?;
        Ok(clean)
    }

    /// Writes the git directory afresh, but for its index and submodules.
    fn lay_out(&self, store: &SnapshotStore, branch: &str) -> Result<()> {
        let (repository, Checkout { root, git_dir, .. }) = (&store.repository, &self.checkout);
        let common = &repository.common_dir;
        let refs = [
            "for-each-ref",
            "--format=%(objectname) %(refname)",
            "refs/heads",
            "refs/tags",
            "refs/remotes",
        ];
        let refs = repository.folder.call(&refs).run("list the branches")?.text();
        let own = format!(" refs/heads/{branch}");
        let refs: String =
            refs.lines().filter(|it| !it.ends_with(&own)).map(|it| format!("{it}\n")).collect();
        let config = self.config(store)?;
        let write = || {
            fs::create_dir_all(root)?;
            disk::remove_folder(&self.folder.join(IN_CLEAN_CHECKOUT))?;
            for name in ["objects", "refs", "logs", "info", "git-crypt"] {
                disk::remove_folder(&git_dir.join(name))?;
            }
            for name in ["index.lock", "shallow", "MERGE_HEAD"] {
                fs::remove_file(git_dir.join(name)).ok();
            }
            for name in ["objects/info", "refs/heads"] {
                fs::create_dir_all(git_dir.join(name))?;
            }
            for name in ["shallow", "info/attributes", "info/exclude"] {
                if common.join(name).is_file() {
                    disk::copy(&common.join(name), &git_dir.join(name))?;
                }
            }
            repository.share_keys(git_dir)?;
            let line = |path: &Path| format!("{}\n", path.display());
            fs::write(git_dir.join("objects/info/alternates"), line(&store.project_objects()))?;
            fs::write(git_dir.join("packed-refs"), refs)?;
            fs::write(git_dir.join("HEAD"), format!("ref: refs/heads/{branch}\n"))?;
            fs::write(git_dir.join("config"), config)?;
            disk::remove_any(&root.join(".git"))?;
            fs::write(root.join(".git"), format!("gitdir: {}", line(git_dir)))
        };
        write().map_err(|why| unusable(&self.folder, why))
    }

    fn config(&self, store: &SnapshotStore) -> Result<String> {
        let (folder, common) = (&store.repository.folder, &store.repository.common_dir);
        let lfs = common.join(folder.setting("lfs.storage")?.unwrap_or("lfs".into()));
        // A setting that depends on where the repository is would not apply here.
        let user = folder.identity().map(|(name, email)| {
            format!("[user]\nname = {}\nemail = {}\n", quoted(&name), quoted(&email))
        });
        Ok(format!(
            "[core]\nrepositoryFormatVersion = 0\n[include]\npath = {}\n\
             [core]\nbare = false\nsparseCheckout = false\nsplitIndex = false\nignoreStat = false\n\
             [index]\nsparse = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n\
             [lfs]\nstorage = {}\n{}",
            quoted(&common.join("config").to_string_lossy()),
            quoted(&lfs.to_string_lossy()),
            user.unwrap_or_default(),
        ))
    }

    /// Points its branch at a commit of `tree`: `parent` itself, or one on top of it.
    pub(crate) fn set_head(
        &self,
        store: &SnapshotStore,
        tree: &SnapshotId,
        parent: &CommitId,
    ) -> Result<()> {
        let (mut head, under) = (parent.to_string(), store.tree_of(Some(parent))?);
        if under != *tree {
            self.lend(store, tree, &under)?;
            let call = self.checkout.call(&[
                "commit-tree",
                tree.as_str(),
                "-p",
                &head,
                "-m",
                "Work to check",
            ]);
            let who = ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"];
            let call =
                who.iter().fold(call, |call, it| call.env(&format!("GIT_{it}"), "Signalbox"));
            head = call.run("prepare the clean checkout")?.text();
        }
        self.checkout
            .call(&["update-ref", "HEAD", &head])
            .run("prepare the clean checkout")
            .map(drop)
    }

    /// Gives it the objects of `tree` that only the store has.
    fn lend(&self, store: &SnapshotStore, tree: &SnapshotId, base: &SnapshotId) -> Result<()> {
        let folders = [store.own_objects(), self.checkout.git_dir.join("objects")];
        copy_objects(store.stored_beyond(tree, base)?, folders)
            .map_err(|why| unusable(&self.folder, why))
    }

    /// Writes `tree`'s files, and puts back the tracked files that were changed or deleted.
    pub(crate) fn write_tree(&mut self, tree: &SnapshotId) -> Result<()> {
        // Otherwise a file whose time alone has changed is written again, and so rebuilt.
        self.checkout.call(&["update-index", "-q", "--refresh"]).attempt()?;
        let call = self.checkout.call(&["read-tree", "--reset", "-u", tree.as_str()]);
        call.config("checkout.workers", "0").run("write the clean checkout")?;
        self.tracked.extend(listing(&self.checkout, &RelPath::default())?);
        let stamp = |path: RelPath| (Stamp::at(&path.under(&self.checkout.root)), path);
        self.unsteady =
            self.changed()?.into_iter().map(stamp).map(|(stamp, path)| (path, stamp)).collect();
        Ok(())
    }

    fn fill_submodules(&mut self, project: &Path) -> Result<()> {
        if !self.tracked.values().any(|version| version.mode == GITLINK) {
            return Ok(());
        }
        let (root, folder) = (self.checkout.root.clone(), self.folder.clone());
        let empty = |place: &Path| {
            disk::remove_folder(place)
                .and_then(|()| fs::create_dir(place))
                .map_err(|why| unusable(&folder, why))
        };
        for Submodule { root, held } in self.checkout.submodules()? {
            match held {
                Held::Own(inner) => {
                    inner.call(&["reset", "-q", "--hard"]).run("clean a submodule")?;
                }
                Held::Foreign => empty(&root)?,
                Held::Nothing => {}
            }
        }
        self.warnings = submodules::populate(&self.checkout, project);
        for moved in self.status()?.entries.iter().filter(|it| it.state == State::MovedSubmodule) {
            // At another commit, it could pass for the one that could not be fetched.
            empty(&moved.path.under(&root))?;
        }
        for submodule in self.checkout.submodules()? {
            if let Held::Own(inner) = submodule.held {
                let place = RelPath::below(&root, &inner.root).unwrap_or_default();
                self.tracked.extend(listing(&inner, &place)?);
            }
        }
        Ok(())
    }

    fn status(&self) -> Result<Status> {
        let call = self.checkout.status_call().arg("--untracked-files=no");
        Status::read(call.env("GIT_OPTIONAL_LOCKS", "1"))
    }

    /// The tracked files that differ from the index.
    fn changed(&self) -> Result<Vec<RelPath>> {
        let entries = self.status()?.entries.into_iter();
        Ok(entries
            .filter(|it| matches!(it.state, State::Modified | State::Deleted))
            .map(|it| it.path)
            .collect())
    }

    /// The tree as a check or a hook left it, if that is not `tree`. It is kept in the store.
    pub fn rewritten(
        &self,
        store: &SnapshotStore,
        tree: &SnapshotId,
    ) -> Result<Option<SnapshotId>> {
        let (checkout, action) = (&self.checkout, "see what was rewritten");
        let mut changed = self.changed()?;
        changed.retain(|path| {
            self.unsteady.get(path) != Some(&Stamp::at(&path.under(&checkout.root)))
        });
        if !changed.is_empty() {
            let update = checkout.call(&["update-index", "--remove", "-z", "--stdin"]);
            update
                .config("core.bigFileThreshold", "2047m")
                .input(delta::path_list(&changed))
                .run(action)?;
        }
        let now = SnapshotId(checkout.call(&["write-tree", "--missing-ok"]).run(action)?.text());
        if now == *tree {
            return Ok(None);
        }
        let _growing = store.growing.read_recursive();
        let own = checkout.git_dir.join("objects");
        let all = objects::reader(&[&own, &store.project_objects()])?;
        let mut made = Vec::new();
        objects::beyond(&all, objects::oid(&now)?, Some(objects::oid(tree)?), &mut |object| {
            made.extend(objects::loose_path(&own, object).exists().then_some(object));
            Ok(())
        })
        .map_err(objects::unreadable)?;
        copy_objects(made, [own, store.own_objects()]).map_err(crate::store::unwritable)?;
        store.keep_change(&[tree.clone(), now.clone()]).map(|()| Some(now))
    }
}

/// What a checkout's index holds, as paths below `place`.
fn listing(checkout: &Checkout, place: &RelPath) -> Result<Vec<(RelPath, Version)>> {
    let listed = checkout.call(&["ls-files", "-z", "--stage"]).run("list the files")?;
    let entries = listed.fields().filter_map(delta::index_entry);
    let below = |path: RelPath| {
        RelPath::from_bytes(&[b"./", place.as_bytes(), b"/", path.as_bytes()].concat())
    };
    entries.map(|(path, version, _)| Ok((below(path)?, version))).collect()
}

fn copy_objects(wanted: Vec<Oid>, folders: [PathBuf; 2]) -> io::Result<()> {
    let places = wanted
        .into_iter()
        .map(|it| folders.each_ref().map(|folder| objects::loose_path(folder, it)));
    places.filter(|[_, to]| !to.exists()).try_for_each(|[from, to]| disk::mirror(&from, &to))
}

pub(crate) fn unusable(folder: &Path, why: io::Error) -> Error {
    Error::io(format!("prepare the clean checkout in {}", folder.display()), why).hint(
        "Check that the disk is not full. Clearing the checkouts, under Storage, makes it afresh.",
    )
}
