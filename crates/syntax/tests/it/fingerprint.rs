use signalbox_syntax::{Fingerprint, parts};

use crate::path;

fn of(file: &str, text: &str, name: &str) -> Option<Fingerprint> {
    let symbols = parts(&path(file), text).unwrap().symbols;
    symbols.iter().find(|it| it.name == name).map(|it| it.fingerprint)
}

#[test]
fn a_formatter_changes_no_fingerprint() {
    for (file, name, before, after) in [
        (
            "a.py",
            "C.f",
            "class C:\n  def f(a, b):\n    return g(a, 'it\\'s') + 1\n",
            "import x\n\nclass C:\n    # Why.\n    def f(\n        a,\n        b,\n    ):\n        return (\n            g(a, \"it's\")  # So.\n            + 1\n        )\n",
        ),
        (
            "a.go",
            "f",
            "package a\nfunc f(x int) int { if (x==1) { y := 2; return y }; return 0 }\n",
            "package a\n\nfunc f(x int) int {\n\tif x == 1 {\n\t\ty := 2\n\t\treturn y\n\t}\n\treturn 0\n}\n",
        ),
        (
            "a.rs",
            "C.f",
            "impl<T> C<T> { fn f(a: u8) -> u8 { match a { 1 => g(a), _ => 2 } } }",
            "impl<T> C<T> {\n    /// Why.\n    fn f(\n        a: u8,\n    ) -> u8 {\n        match a {\n            1 => {\n                g(a)\n            }\n            _ => 2,\n        }\n    }\n}\n",
        ),
        (
            "a.tsx",
            "adds up",
            "test('adds up', () => { const a = {b: 'c'}\n return <p>one two</p> })",
            "test(\"adds up\", () => {\n  const a = { b: \"c\", };\n  /* So. */\n  return (\n    <p>\n      one\n      two\n    </p>\n  );\n});\n",
        ),
        (
            "a.rs",
            "f",
            "fn f() { let Some(a) = g() else { return 0 }; }",
            "fn f() { let Some(a) = g() else { return 0; }; }",
        ),
        (
            "a.rs",
            "f",
            "fn f() { match a { 1 => return 0, _ => 2 } }",
            "fn f() { match a { 1 => { return 0; } _ => 2 } }",
        ),
        (
            "a.rs",
            "f",
            "fn f() { g(|e| match e { _ => 1 }) }",
            "fn f() { g(|e| { match e { _ => 1 } }) }",
        ),
        ("a.ts", "f", "function f() { g((x) => x) }", "function f() { g(x => x) }"),
        ("a.js", "f", "function f() { g((x) => x) }", "function f() { g(x => x) }"),
        (
            "a.py",
            "f",
            "def f():\n  \"\"\" So. \"\"\"\n  return 0xff\n",
            "def f():\n    \"\"\"So.\"\"\"\n    return 0xFF\n",
        ),
        (
            "a.go",
            "F",
            "package a\nfunc F() int { return 0XFF }",
            "package a\nfunc F() int { return 0xFF }",
        ),
        (
            "a.go",
            "Cart.Total",
            "package a\nfunc (c *Cart) Total() int { return f(1, 2) }",
            "package a\n\n// Total.\nfunc (c *Cart) Total() int {\n\treturn f(\n\t\t1,\n\t\t2,\n\t)\n}\n",
        ),
    ] {
        assert!(of(file, before, name).is_some(), "{file}");
        assert_eq!(of(file, before, name), of(file, after, name), "{file}");
    }
}

#[test]
fn what_changes_or_switches_off_a_symbol_changes_its_fingerprint() {
    for (file, name, before, after) in [
        (
            "a.py",
            "f",
            "def f(a):\n  if a:\n    g()\n    h()\n",
            "def f(a):\n  if a:\n    g()\n  h()\n",
        ),
        ("a.py", "f", "def f(): return (1,)\n", "def f(): return (1)\n"),
        ("a.py", "f", "def f(a): return (a + 1) * 2\n", "def f(a): return a + 1 * 2\n"),
        ("a.py", "f", "def f(): return 'a\\n b'\n", "def f(): return 'a\\n  b'\n"),
        ("a.py", "f", "def f(): return '{a}'\n", "def f(): return f'{a}'\n"),
        ("a.py", "T.f", "class T:\n  def f(): pass\n", "@skip\nclass T:\n  def f(): pass\n"),
        ("a.py", "f", "def f(a): return a[1,]\n", "def f(a): return a[1]\n"),
        ("a.py", "f", "def f(): pass\n", "pytestmark = pytest.mark.skip\ndef f(): pass\n"),
        ("a.go", "F", "package a\nfunc F() {}", "//go:build ignore\n\npackage a\nfunc F() {}"),
        (
            "a.go",
            "B",
            "package a\nconst (\nA = iota\nB\n)",
            "package a\nconst (\nA = iota\nC\nB\n)",
        ),
        ("a.rs", "f", "#[test]\nfn f() {}", "#[test]\n#[ignore]\n// Later.\nfn f() {}"),
        ("a.ts", "adds", "it('adds', f); it('pays', g);", "it('adds', f); it.only('pays', g);"),
        ("a.rs", "f", "fn f() -> u8 { g() }", "fn f() -> u8 { g(); }"),
        ("a.rs", "f", "fn f() { assert!(a == \"x y\") }", "fn f() { assert!(a == \"x  y\") }"),
        ("a.rs", "m.f", "mod m { fn f() {} }", "#[cfg(any())]\nmod m { fn f() {} }"),
        ("a.ts", "adds", "it('adds', () => {})", "it.skip('adds', () => {})"),
        ("a.ts", "f", "function f() { return `a ${b}` }", "function f() { return `a  ${b}` }"),
        ("A.java", "A.f", "class A { void f() {} }", "@Disabled class A { void f() {} }"),
        ("a.rb", "f", "def f\n  \"a#{b}\"\nend\n", "def f\n  'a#{b}'\nend\n"),
    ] {
        assert!(of(file, before, name).is_some(), "{before}");
        assert_ne!(of(file, before, name), of(file, after, name), "{after}");
    }
    let within = |suite: &str| {
        parts(&path("a.js"), &format!("{suite}('s', () => {{ it('t', () => {{}}) }})"))
            .unwrap()
            .symbols
            .pop()
            .unwrap()
            .fingerprint
    };
    assert_ne!(within("describe"), within("describe.skip"));
}

#[test]
fn a_renamed_symbol_keeps_its_fingerprint_and_deep_code_has_one() {
    assert_eq!(
        of("a.py", "def f(): return 1\n", "f"),
        of("b.py", "x = 1\ndef g(): return 1\n", "g")
    );
    let deep = |leaf: &str| {
        of(
            "a.js",
            &format!("function f() {{ return {}{leaf}{} }}", "[".repeat(5_000), "]".repeat(5_000)),
            "f",
        )
    };
    assert_ne!(deep("1"), deep("2"));
}
