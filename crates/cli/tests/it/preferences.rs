//! The person's own themes and editor.

use model::ErrorCode;
use protocol::{CreateTheme, Nothing, ThemeBase, call};

use crate::app::TestApp;

#[tokio::test]
async fn a_theme_reads_however_it_was_saved_and_a_broken_one_names_its_line() {
    let app = TestApp::with_files([("a.txt", "")]).await;
    let new =
        CreateTheme { base: ThemeBase::Dark, colours: [("ink".into(), "#fed".into())].into() };
    let first = app.call::<call::theme_create>(new.clone()).await;
    assert_ne!(app.call::<call::theme_create>(new.clone()).await.path, first.path);
    let write =
        |name: &str, text: &str| std::fs::write(app.home.join("themes").join(name), text).unwrap();
    write("夜.toml", "\u{FEFF}base = 'dark'\r\n[colors]\r\nink = '#fed'\r\n");
    write("a.toml", "base = 'dark'\n[colours]\nink = 'url(https://example.com/a)'\n");
    write("b.toml", "base = 'dark'\n\n[colours]\ninc = '#fff'\n");
    write("c.toml", "base = 'sepia'\n");
    write("d.toml", &"#".repeat(70_000));

    let listed = app.call::<call::theme_list>(Nothing {}).await;

    let names: Vec<_> = listed.themes.iter().map(|theme| theme.name.as_str()).collect();
    assert_eq!(names, ["My theme 2", "My theme", "夜"]);
    assert!(listed.themes.iter().all(|it| it.base == new.base && it.colours == new.colours));
    let expected = [
        "a.toml, line 3: The value of `ink` is not a colour.",
        "b.toml, line 4: There is no colour named `inc`.",
        "c.toml, line 1: unknown variant `sepia`",
        "d.toml is larger than 64 KiB.",
    ];
    assert_eq!(listed.problems.len(), expected.len());
    for (problem, words) in listed.problems.iter().zip(expected) {
        assert!(problem.message.contains(words), "{problem}");
    }
    let hostile = CreateTheme { colours: [("ink".into(), "\"\nbase".into())].into(), ..new };
    assert_eq!(
        app.try_call::<call::theme_create>(hostile).await.unwrap_err().code,
        ErrorCode::Invalid
    );
}

#[cfg(unix)]
#[tokio::test]
async fn the_editor_gets_a_hostile_name_as_one_argument() {
    use crate::app::{at, patiently};

    let app = TestApp::with_files([("a.txt", "")]).await;
    let (workspace, pipe) = (app.workspace("task").await, app.repository.beside("arguments"));
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    app.repository.script("my editor", &format!("printf '%s\\n' \"$@\" > '{}'", pipe.display()));
    let editor = app.repository.path().join("my editor");
    let open = |path: &str, command: &str| {
        app.try_call::<call::editor_open>(protocol::OpenEditor {
            workspace: at(&workspace),
            path: model::RelPath::parse(path).unwrap(),
            line: Some(7),
            command: Some(command.to_owned()),
        })
    };
    let arguments = async |path| {
        let command = format!("'{}' -n --goto {{file}}:{{line}}", editor.display());
        let (opened, read) =
            tokio::join!(open(path, &command), patiently(tokio::fs::read_to_string(&pipe)));
        opened.unwrap();
        read.unwrap()
    };

    let (root, name) = (workspace.path.display(), "-a $(touch b) {line}'.txt");
    assert_eq!(arguments(name).await, format!("-n\n--goto\n{root}/{name}:7\n"));
    assert_eq!(arguments("").await, format!("-n\n{root}\n"));
    for broken in ["no-such-editor", "code 'open", ""] {
        assert_eq!(open("a.txt", broken).await.unwrap_err().code, ErrorCode::Config, "{broken}");
    }
}
