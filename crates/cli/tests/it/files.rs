//! The file tree, the viewer's text and colours, diffs, and notices that files changed.

use model::{ErrorCode, LineChange, RelPath, TokenClass, Workspace};
use protocol::{AtPath, DiffNote, Event, FileContent, FileDiff, Topic, call};

use crate::app::{TestApp, at};

struct Task {
    app: TestApp,
    workspace: Workspace,
    files: testkit::TestRepository,
}

impl Task {
    async fn with_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let app = TestApp::with_files(files).await;
        let workspace = app.workspace("task").await;
        Self { files: app.files(&workspace), workspace, app }
    }

    fn at(&self, path: &str) -> AtPath {
        AtPath { workspace: at(&self.workspace), path: RelPath::parse(path).unwrap() }
    }

    /// Each entry's path, with `/` after a folder and `!` before what git ignores.
    async fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.app.call::<call::file_list>(self.at(folder)).await.into_iter();
        entries
            .map(|entry| {
                let ignored = if entry.ignored { "!" } else { "" };
                let folder = if entry.folder { "/" } else { "" };
                format!("{ignored}{}{folder}", String::from(entry.path))
            })
            .collect()
    }

    async fn read(&self, path: &str) -> FileContent {
        self.app.call::<call::file_read>(self.at(path)).await
    }

    async fn text(&self, path: &str) -> String {
        match self.read(path).await {
            FileContent::Text { text, .. } => text,
            other => panic!("{path} is no text: {other:?}"),
        }
    }

    async fn try_diff(&self, path: &str) -> model::Result<FileDiff> {
        self.app.try_call::<call::diff_file>(crate::diffs::of(&self.workspace, path)).await
    }

    /// The changed lines, signed as in a unified diff, and the notes.
    async fn diff(&self, path: &str) -> (String, Vec<DiffNote>) {
        let FileDiff { hunks, notes, .. } = self.try_diff(path).await.unwrap();
        let lines =
            hunks.iter().flat_map(|hunk| &hunk.lines).filter_map(|line| match line.change {
                LineChange::Same => None,
                LineChange::Added => Some(format!("+{}\n", line.text)),
                LineChange::Removed => Some(format!("-{}\n", line.text)),
            });
        (lines.collect(), notes)
    }
}

#[tokio::test]
async fn a_listing_puts_folders_first_and_marks_what_git_ignores() {
    let task = Task::with_files([(".gitignore", "build/\n*.log\n"), ("src/a.js", "")]).await;
    for path in ["Zebra.md", "apple.md", "run.log", "build/deep/out.js"] {
        task.files.write(path, "");
    }

    assert_eq!(
        task.list("").await,
        ["!build/", "src/", ".gitignore", "apple.md", "!run.log", "Zebra.md"]
    );
    assert_eq!(task.list("src").await, ["src/a.js"]);
    assert_eq!(task.list("build/deep").await, ["!build/deep/out.js"]);
    let error = task.app.try_call::<call::file_list>(task.at("nowhere")).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::NotFound);
}

#[tokio::test]
async fn opening_a_git_folder_opens_its_project() {
    let app = TestApp::with_files([("a.txt", "")]).await;
    let path = app.repository.path().join(".git");
    let opened = app.call::<call::project_open>(protocol::ProjectPath { path }).await;
    assert_eq!(opened.project.path, app.repository.path());
}

#[tokio::test]
async fn odd_names_list_read_and_diff() {
    let task = Task::with_files([("other.txt", "")]).await;
    let mut names = vec!["naïve.txt", "資料/a b.md", "..dots.txt", "it's.txt", "-rf", "[a].txt"];
    if cfg!(unix) {
        names.extend(["say \"hi\".txt", "two\nlines", "back\\slash", ":(glob)*"]);
    }
    if cfg!(target_os = "linux") {
        // Byte E9, as the protocol escapes it.
        names.push("caf\u{EFE9}.txt");
    }
    for (number, name) in names.iter().enumerate() {
        task.files.write(task.at(name).path.under(&task.workspace.path), format!("{number}\n"));
    }

    let listed = [task.list("").await, task.list("資料").await].concat();
    for (number, name) in names.iter().enumerate() {
        assert!(listed.iter().any(|path| path == name), "{name} in {listed:?}");
        assert_eq!(task.text(name).await, format!("{number}\n"));
        assert_eq!(task.diff(name).await, (format!("+{number}\n"), vec![]));
    }
}

#[tokio::test]
async fn a_long_text_opens_with_whole_lines_and_the_version_of_all_of_it() {
    let (lines, one_line) = ("資料の行\n".repeat(50_000), "資".repeat(200_000));
    let task = Task::with_files([("short", "a\n"), ("lines", &lines), ("line", &one_line)]).await;
    let short = task.app.call::<call::file_opening>(task.at("short")).await;
    assert_eq!((short.content, short.cut), (task.read("short").await, false));

    for (path, start) in
        [("lines", "資料の行\n".repeat(1_259) + "資料の行"), ("line", "資".repeat(5_461))]
    {
        let opening = task.app.call::<call::file_opening>(task.at(path)).await;
        let version = task.app.call::<call::file_version>(task.at(path)).await.version.unwrap();
        let content = FileContent::Text { text: start, version, replaced: false };
        assert_eq!((opening.content, opening.cut), (content, true));
    }
}

#[tokio::test]
async fn a_file_with_a_mark_and_crlf_reads_and_colours_like_a_clean_one() {
    let clean = "// 😀\nconst total = 1;\n";
    let saved = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
    let task = Task::with_files([("clean.js", clean), ("saved.js", &saved)]).await;
    let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    task.files.write("wide.js", wide);
    let colours = async |path| {
        let AtPath { workspace, path } = task.at(path);
        let whole = protocol::Highlight { workspace, path, near: None };
        task.app.call::<call::file_highlight>(whole).await
    };

    let before = colours("saved.js").await;
    let version = before.version.clone();
    let known = task.app.call::<call::file_version>(task.at("saved.js")).await.version;
    assert_eq!(known.as_ref(), Some(&version));
    let text = FileContent::Text { text: clean.into(), version, replaced: false };
    assert_eq!(task.read("saved.js").await, text);
    assert_eq!(task.read("wide.js").await, text);
    assert_eq!(before, colours("clean.js").await);
    // The emoji counts as two units, as it does in JavaScript.
    assert_eq!(before.runs[..6], [0, 5, 0, 1, 5, 1]);
    assert_eq!(before.classes[..2], [TokenClass::Comment, TokenClass::Keyword]);

    task.files.write("saved.js", "let other;\n");
    assert_ne!(colours("saved.js").await.version, before.version);
}

#[tokio::test]
async fn what_is_not_plain_text_says_what_it_is() {
    let task = Task::with_files([("src/a.js", "")]).await;
    task.files.write("latin.txt", b"caf\xE9\n");
    task.files.write("data.bin", [0, 1, 2]);
    task.files.write("logo.PNG", b"\x89PNG\0");
    task.files.write("huge.log", vec![b'x'; (16 << 20) + 1]);

    assert_eq!(task.text("latin.txt").await, "caf\u{FFFD}\n");
    assert_eq!(task.diff("latin.txt").await, ("+caf\u{FFFD}\n".into(), vec![DiffNote::NotUtf8]));
    assert_eq!(task.read("data.bin").await, FileContent::Binary { bytes: 3 });
    assert_eq!(task.diff("data.bin").await, (String::new(), vec![DiffNote::Binary]));
    let logo = task.read("logo.PNG").await;
    assert!(matches!(logo, FileContent::Image { image, .. } if image.media_type == "image/png"));
    let limit = 16 << 20;
    assert_eq!(task.read("huge.log").await, FileContent::TooLarge { bytes: limit + 1, limit });
    assert_eq!(task.read("gone.txt").await, FileContent::Missing);
    assert_eq!(task.try_diff("gone.txt").await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(task.read("src").await, FileContent::Folder);
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_is_followed_only_inside_the_workspace() {
    let task = Task::with_files([("src/a.js", "inside\n")]).await;
    let outside = task.files.beside("outside");
    task.files.write(outside.join("private.txt"), "private\n");
    let link = |target: &std::path::Path, name| {
        std::os::unix::fs::symlink(target, task.workspace.path.join(name)).unwrap();
    };
    link("src".as_ref(), "near");
    link(&outside, "far");
    link("loop".as_ref(), "loop");

    assert_eq!(task.list("").await, ["near/", "src/", "far", "loop"]);
    assert_eq!(task.text("near/a.js").await, "inside\n");
    let target = outside.display().to_string();
    assert_eq!(task.diff("far").await.0, format!("+{target}\n"));
    assert_eq!(task.read("far/private.txt").await, FileContent::Link { target });
    assert_eq!(task.read("loop").await, FileContent::Link { target: "loop".into() });
    assert!(task.app.try_call::<call::file_list>(task.at("far")).await.is_err());
}

#[tokio::test]
async fn a_diff_follows_renames_and_notes_what_no_line_shows() {
    let long = "one\ntwo\nthree\nfour\nfive\nsix\n";
    let same = ["crlf", "newline", "mark"].map(|name| (name, "a\n"));
    let task = Task::with_files(same.into_iter().chain([("old", long), ("gone", "bye\n")])).await;
    task.files.write("crlf", "a\r\n");
    task.files.write("newline", "a");
    task.files.write("mark", "\u{FEFF}a\n");
    task.files.write("new", long.replace("six", "6"));
    task.files.remove("old");
    task.files.remove("gone");

    assert_eq!(task.diff("new").await, ("-six\n+6\n".into(), vec![]));
    assert_eq!(task.diff("gone").await, ("-bye\n".into(), vec![]));
    assert_eq!(task.diff("crlf").await, (String::new(), vec![DiffNote::LineEndingsChanged]));
    assert_eq!(task.diff("newline").await.1, [DiffNote::FinalNewlineChanged { present: false }]);
    assert_eq!(task.diff("mark").await.1, [DiffNote::ByteOrderMarkChanged { present: true }]);
}

#[tokio::test]
async fn a_subscriber_hears_of_changes_even_in_a_new_folder() {
    let task = Task::with_files([("a.txt", "")]).await;
    let id = &task.workspace.id;
    let mut watch = task.app.watch(Topic::Files { workspace: id.clone() }).await;
    let ours = |event| (event == Event::FilesChanged { workspace: id.clone() }).then_some(());
    // The first notice says that the watches are in place.
    watch.until(ours).await;

    for path in ["a.txt", "new/deep/b.txt", "new/deep/c.txt"] {
        task.files.write(path, "changed\n");
        watch.until(ours).await;
    }
}
