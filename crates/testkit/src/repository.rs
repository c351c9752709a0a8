//! Real git repositories that owe nothing to the machine's own configuration.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use tempfile::TempDir;

const CONFIG: &str = "\
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[maintenance]
auto = false
";

/// A folder in a temporary directory that also holds a home with a git identity.
#[derive(Clone)]
pub struct TestRepository {
    _directory: Arc<TempDir>,
    top: PathBuf,
    path: PathBuf,
}

impl TestRepository {
    /// A repository on `main` with these files in one commit.
    pub fn with_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let repository = Self::unborn();
        for (path, content) in files {
            repository.write(path, content);
        }
        repository.commit("Start");
        repository
    }

    /// A repository with no commit.
    pub fn unborn() -> Self {
        let repository = Self::plain_folder();
        repository.git(&["init", "-q"]);
        repository
    }

    /// An empty folder named `shop` that is no repository.
    pub fn plain_folder() -> Self {
        let directory = TempDir::new().expect("a temporary directory");
        let top = dunce::canonicalize(directory.path()).expect("its real path");
        let folder = Self { _directory: Arc::new(directory), path: top.join("shop"), top };
        fs::create_dir(&folder.path).expect("the folder");
        folder.write(folder.beside("home/.gitconfig"), CONFIG);
        folder
    }

    /// The same helpers for another folder, such as a workspace.
    pub fn at(&self, path: impl AsRef<Path>) -> Self {
        Self { path: self.path.join(path), ..self.clone() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A path outside the repository that is removed with it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.top.join(name)
    }

    /// The environment variables to set on whatever runs git here.
    pub fn variables(&self) -> Vec<(&'static str, OsString)> {
        vec![
            ("HOME", self.beside("home").into()),
            ("XDG_CONFIG_HOME", self.beside("home/.config").into()),
            ("GIT_CONFIG_GLOBAL", self.beside("home/.gitconfig").into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_CEILING_DIRECTORIES", self.top.clone().into()),
        ]
    }

    /// Runs git, which must succeed, and returns its output without the last newline.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let output = self.run_git(args);
        assert!(
            output.status.success(),
            "git {args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// As `git`, but None if it fails.
    pub fn try_git(&self, args: &[&str]) -> Option<String> {
        let output = self.run_git(args);
        output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    fn run_git(&self, args: &[&str]) -> Output {
        let inherited = std::env::vars_os();
        Command::new("git")
            .env_clear()
            .envs(inherited.filter(|(name, _)| !name.to_string_lossy().starts_with("GIT_")))
            .envs(self.variables())
            .current_dir(&self.path)
            .args(args)
            .output()
            .expect("git runs")
    }

    /// Commits every file and returns the commit's id.
    #[track_caller]
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "--no-verify", "-m", message]);
        self.head()
    }

    #[track_caller]
    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    /// `git status --porcelain`; empty when the folder is clean.
    #[track_caller]
    pub fn status(&self) -> String {
        self.git(&["--no-optional-locks", "status", "--porcelain"])
    }

    /// Writes a file, and the folders above it.
    #[track_caller]
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("the file's folder");
        fs::write(path, content).expect("the file is written");
    }

    /// Writes an executable shell script, such as `.git/hooks/pre-commit`.
    #[track_caller]
    pub fn script(&self, path: impl AsRef<Path>, body: &str) {
        self.write(&path, format!("#!/bin/sh\n{body}\n"));
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let executable = fs::Permissions::from_mode(0o755);
            fs::set_permissions(self.path.join(path), executable).expect("the mode is set");
        }
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path.join(path)).expect("the file is read")
    }

    #[track_caller]
    pub fn remove(&self, path: impl AsRef<Path>) {
        fs::remove_file(self.path.join(path)).expect("the file is removed");
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.path.join(path).symlink_metadata().is_ok()
    }
}
