use model::{FlagKind, RelPath};

use crate::change;

const PY: &str = "def test_total():\n    assert total([1]) == 1\n    assert total([]) == 0\n";
const JS: &str = "it('adds up', () => {\n  expect(total([1])).toBe(1);\n});\n";
const RS: &str = "#[test]\nfn adds_up() {\n    assert_eq!(total(&[1]), 1);\n}\n";

fn flags(files: &[(&str, &str, &str)]) -> String {
    let all = signalbox_changes::flags(&change(files)).into_iter();
    all.map(|it| format!("{:?} {} {}", it.kind, it.line, it.subject).trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn each_flag_has_its_line_and_its_subject() {
    let token = ["ghp", "_r7Kq2mXw9Zt4Lb8Nc3Vd6Hs1Jf5Gy0"].concat();
    for (path, old, new, expected) in [
        ("test_a.py", PY, "", "TestRemoved 1 test_total"),
        ("test_a.py", PY, &*format!("@pytest.mark.skip\n{PY}"), "TestSkipped 1 test_total"),
        (
            "test_a.py",
            PY,
            &PY.replace("assert total([]) == 0", "# assert total([]) == 0"),
            "TestWeakened 1 test_total",
        ),
        ("test_a.py", PY, &PY.replace("total([]) == 0", "True"), "TestWeakened 1 test_total"),
        ("a.test.js", JS, &JS.replace("it(", "it.skip("), "TestSkipped 1 adds up"),
        ("a.test.js", JS, &JS.replace("toBe(1)", "toBeDefined()"), "TestWeakened 1 adds up"),
        ("a.rs", RS, &RS.replace("]\n", "]\n#[ignore]\n"), "TestSkipped 2 adds_up"),
        (
            "test_a.py",
            PY,
            &PY.replace("assert total([]) == 0", "pass  # assert"),
            "TestWeakened 1 test_total",
        ),
        ("test_a.py", PY, &PY.replace("== 1", "> 0"), "TestWeakened 1 test_total"),
        ("test_a.py", PY, &PY.replace(":\n", ":\n    return\n"), "TestWeakened 1 test_total"),
        (
            "test_a.py",
            &format!("@skip\ndef test_b():\n    b()\n{PY}"),
            &format!("def test_b():\n    b()\n@skip\n{PY}"),
            "TestSkipped 3 test_total",
        ),
        ("a.test.js", "it.each([1])('adds %s', () => {});\n", "", "TestRemoved 1 adds %s"),
        ("a.rs", "#[cfg(test)]\nmod tests;\n", "", "TestRemoved 2 mod tests;"),
        (
            "a.ts",
            "function f(a) {}\nexport { f };",
            "function f() {}\nexport { f };",
            "SignatureChanged 1 f",
        ),
        (
            "requirements/dev.txt",
            "",
            "-e git+https://a.example/b@v1\n",
            "NewDependency 1 git+https://a.example/b",
        ),
        (
            "package.json",
            r#"{"dependencies":{"a":"1"}}"#,
            r#"{"dependencies":{"a":"npm:b@1"}}"#,
            "NewDependency 1 b",
        ),
        ("tsconfig.json", "", "{\n  \"strict\": false\n}", "LintSilenced 2 \"strict\": false"),
        ("a.rs", RS, &RS.replace("#[test]\n", ""), "TestRemoved 1 adds_up"),
        (
            "a.py",
            "def total(a):\n    pass\n",
            "def total(a, b):\n    pass\n",
            "SignatureChanged 1 total",
        ),
        (
            "a.ts",
            "export const f = (a: 1) => 1;",
            "export const f = (a: 2) => 1;",
            "SignatureChanged 1 f",
        ),
        (
            "a.rs",
            "impl A {\n    pub fn f() {}\n}",
            "impl A {\n    pub fn f() -> u8 {}\n}",
            "SignatureChanged 2 A.f",
        ),
        (
            "package.json",
            "{}",
            "{\n\"devDependencies\": {\n\"left-pad\": \"1\"}}",
            "NewDependency 3 left-pad",
        ),
        (
            "Cargo.toml",
            "",
            "[target.'cfg(unix)'.dependencies]\nnix = \"1\"\nown.workspace = true\n",
            "NewDependency 2 nix",
        ),
        (
            "pyproject.toml",
            "",
            "[project]\ndependencies = [\n\"httpx>=1\"]\n",
            "NewDependency 3 httpx",
        ),
        (
            "go.mod",
            "",
            "require (\n\ta.example/b v1.0.0\n\ta.example/c v1.0.0 // indirect\n)\n",
            "NewDependency 2 a.example/b",
        ),
        ("a.ts", "", "// @ts-ignore\nf();", "LintSilenced 1 @ts-ignore"),
        ("a.rs", "", "#[allow(dead_code)]\nfn f() {}", "LintSilenced 1 #[allow(dead_code)]"),
        (".github/workflows/ci.yml", "a\nb\n", "a\n", "CiChanged 2"),
        (".husky/pre-commit", "", "true\n", "HooksChanged 1"),
        ("ui/AGENTS.md", "a\n", "b\n", "InstructionsChanged 1"),
        ("a.py", "", &format!("\nclient('{token}')\n"), "LikelySecret 2 ghp_…"),
        (".env", "", "DB_PASSWORD=q8Zr2vLx7Kp4Wm9Tb3\n", "LikelySecret 1 DB_PASSWORD"),
        ("a.js", "", "a = 'ad\u{200b}min'; // \u{202e}\n", "InvisibleCharacters 1 U+200B, U+202E"),
    ] {
        assert_eq!(flags(&[(path, old, new)]), expected, "{new}");
    }
}

#[test]
fn a_plain_change_has_no_flag() {
    for (path, old, new) in [
        ("test_a.py", PY, &*PY.replace("test_total", "test_sum")),
        ("test_a.py", PY, &PY.replace("== 1", "== 2")),
        ("test_a.py", PY, &format!("{PY}\n@pytest.mark.skip\ndef test_later():\n    pass\n")),
        ("a.test.js", JS, &JS.replace('\'', "\"")),
        ("a.py", "def total(a):\n    return 1\n", "def total(\n    a,\n):\n    return 2\n"),
        ("a.rs", "fn own(a: u8) {}", "fn own(a: u16) {}"),
        (
            "a.ts",
            "export const a = 1;\nfunction own(a) {}",
            "export const a = 1;\nfunction own() {}",
        ),
        ("package.json", r#"{"dependencies":{"a":"1"}}"#, r#"{"dependencies":{"a":"2"}}"#),
        ("a.ts", "", "const hint = \"add // @ts-ignore\";"),
        (
            "a.py",
            "",
            "password = 'correct-horse-battery'\ntoken = 'sk-test-1234567890abcdefghij'\n",
        ),
        ("a.md", "", "👩\u{200d}💻 می\u{200c}خواهم\n"),
    ] {
        assert_eq!(flags(&[(path, old, new)]), "", "{new}");
    }
    let silenced = "# noqa\n";
    assert_eq!(
        flags(&[
            ("test_a.py", &format!("{PY}{silenced}"), ""),
            ("test_b.py", "", &format!("{PY}{silenced}"))
        ]),
        ""
    );
}

#[test]
fn a_link_is_flagged_only_if_it_leads_out() {
    for (target, leads_out) in [
        ("../b", false),
        ("c/../../b", true),
        ("../../b", true),
        ("/etc/passwd", true),
        ("../.git/config", true),
    ] {
        let mut files = change(&[("a/link", "", target)]);
        files[0].is_link = true;
        assert_eq!(signalbox_changes::flags(&files).len(), usize::from(leads_out), "{target}");
    }
}

#[test]
fn a_file_is_not_switched_off_unseen_by_another_name() {
    for (old, new, expected) in [
        (".github/workflows/ci.yml", "ci.yml.off", Some(FlagKind::CiChanged)),
        ("AGENTS.md", "notes.md", Some(FlagKind::InstructionsChanged)),
        ("a.test.ts", "a.test.ts.bak", Some(FlagKind::TestRemoved)),
        ("tests/test_a.py", "tests/a.py", Some(FlagKind::TestRemoved)),
        ("tests/test_a.py", "tests/test_b.py", None),
    ] {
        let mut files = change(&[(new, "a", "a")]);
        files[0].old_path = Some(RelPath::parse(old).unwrap());
        assert_eq!(signalbox_changes::flags(&files).first().map(|it| it.kind), expected, "{new}");
    }
}
