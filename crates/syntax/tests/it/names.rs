use signalbox_syntax::names::{Names, Position, word_at};

use crate::path;

/// The place of a mark in a text that is then taken out, with any other mark.
fn place(marked: &str, mark: char) -> Option<Position> {
    let before = marked.split_once(mark)?.0.replace(['^', '@'], "");
    let column = before.rsplit('\n').next()?.encode_utf16().count() as u32 + 1;
    Some(Position { line: before.matches('\n').count() as u32 + 1, column })
}

#[test]
fn a_local_name_leads_to_the_binding_that_is_in_scope() {
    // `^` is the use, and `@` its binding if it has one.
    for (file, marked) in [
        ("a.rs", "fn f(@a: u8) { let a = ^a + 1; }"),
        ("a.rs", "fn f(a: u8) { let @a = a + 1; println!(\"é😀{}\", ^a); }"),
        ("a.rs", "fn f(a: u8) { match g() { Some(B { @a, .. }) => ^a, None => a } }"),
        ("a.rs", "fn f(@a: u8) { g(|a| a); { let a = 1; } ^a }"),
        ("a.rs", "fn f(a: B) { a.^a }"),
        ("a.rs", "fn f(@a: B) { if let Some(a) = a {} else { g(^a) } }"),
        ("a.rs", "fn f(@a: B) { println!(\"é {^a:?}\") }"),
        ("a.rs", "fn f(a: B) { vec![S { ^a: 2 }] }"),
        ("A.java", "class A { int f(int a) { return ^a(); } }"),
        ("a.php", "<?php function f($a) { return ^a($a); }"),
        ("a.go", "package a\nfunc f(a int) { g(T{^a: 1}) }"),
        ("a.go", "package a\nfunc f(@a int) { switch 1 {\ncase 1:\na := 1\ncase 2:\ng(^a)\n} }"),
        ("a.py", "def f():\n    global a\n    a = 1\n    return ^a\n"),
        ("a.py", "def f(@a):\n    return [a for a in ^a]\n"),
        ("a.py", "def f(a=^a):\n    pass\n"),
        ("a.rb", "def f(a)\n  g { |@a| ^a }\nend\n"),
        ("A.vue", "<template><p>{{ ^a }}</p></template>\n<script>\nconst a = 1\n</script>\n"),
        ("a.rs", "fn f() { match g() { None => ^None } }"),
        ("a.ts", "function f({ b: @a = 1 }: P) { return { ^a }; }"),
        ("a.ts", "const a = 1; function f() { const g = () => ^a; const @a = 2; }"),
        ("a.ts", "const a = 1; function f() { return ^a; }"),
        ("a.py", "def f(b):\n    if b:\n        @a = 1\n    a = 2\n    return ^a\n"),
        ("a.py", "def f(a):\n    return [^a for @a in a]\n"),
        ("a.go", "package a\nfunc f() { b, @a := g(); h(^a, b) }"),
        ("A.java", "class A { int a; int f(int @a) { return ^a; } }"),
        ("a.c", "int f(char *@a) { return g(^a); }"),
        ("a.kt", "fun f() {\n    val @a = 1\n    g(^a)\n}\n"),
        ("A.vue", "<template><p/></template>\n<script>\nfunction f(@a) { return ^a }\n</script>\n"),
    ] {
        let (text, at) = (marked.replace(['^', '@'], ""), place(marked, '^').unwrap());
        let uses = Names::of(&path(file), &text).unwrap().uses(word_at(&text, at).unwrap().0);
        let used = uses.iter().find(|it| it.at == at);
        assert_eq!(used.map(|it| it.binding), Some(place(marked, '@')), "{marked}");
    }
}

#[test]
fn fields_and_variants_are_defined_with_their_owners() {
    for (file, text, expected) in [
        (
            "a.rs",
            "struct A { b: u8 } enum C { D { e: u8 } } impl<T> A<T> { fn f() {} }",
            "A A.b C C.D D.e A.f",
        ),
        (
            "a.ts",
            "interface A { b: 1 } export const c = { d: 1 }; class E { f = 1; g() {} }",
            "A A.b c c.d E E.f E.g",
        ),
        ("a.py", "class A:\n    b = 1\n    def c(self):\n        self.d = 1\n", "A A.b A.c A.d"),
        ("a.go", "package a\ntype A struct { b int }\nfunc (a *A) C() {}\n", "A A.b A.C"),
    ] {
        let all = Names::of(&path(file), text).unwrap().definitions().into_iter();
        let named = all
            .map(|it| it.owner.map_or(it.name.to_string(), |owner| format!("{owner}.{}", it.name)));
        assert_eq!(named.collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn an_import_names_its_module_and_the_name_that_it_has_there() {
    for (file, text, expected) in [
        ("a.rs", "use crate::cart::{tax::b as a, c};", "b crate::cart::tax"),
        ("a.rs", "use model::a;", "a model"),
        ("a.ts", "import { b as a } from '../cart';", "b ../cart"),
        ("a.py", "from shop.cart import b as a\n", "b shop.cart"),
    ] {
        let import = Names::of(&path(file), text).unwrap().import("a").unwrap();
        assert_eq!(format!("{} {}", import.name, import.source), expected);
    }
}

#[test]
fn each_further_language_has_an_outline_and_colours() {
    for (file, text, symbols, keyword) in [
        (
            "a.kt",
            "val rate = 1\nclass Cart {\n    fun total() = 1\n}\n",
            "rate Cart Cart.total",
            "fun",
        ),
        ("a.swift", "struct Cart {\n  func total() -> Int { 1 }\n}\n", "Cart Cart.total", "func"),
        ("a.php", "<?php\nclass Cart { function total() {} }\n", "Cart Cart.total", "function"),
        ("a.sql", "create table shop.carts (id int);\n", "carts", "create"),
        (
            "A.vue",
            "<template><p>a</p></template>\n<script setup lang=\"ts\">\nfunction total(): number {}\n</script>\n",
            "total",
            "function",
        ),
        (
            "A.svelte",
            "<script>\nconst total = () => 1;\n</script>\n{#if a}<p>a</p>{/if}\n",
            "total",
            "const",
        ),
        ("Dockerfile.dev", "FROM node AS build\nRUN true\nFROM nginx\n", "build nginx", "RUN"),
        (
            "a.tf",
            "resource \"bucket\" \"logs\" {\n  a = 1\n}\nvariable \"region\" {}\n",
            "logs region",
            "resource",
        ),
    ] {
        let parts = signalbox_syntax::parts(&path(file), text).unwrap().symbols.into_iter();
        assert_eq!(parts.map(|it| it.name).collect::<Vec<_>>().join(" "), symbols, "{file}");
        let spans = signalbox_syntax::highlight(&path(file), text);
        let is_it = |it: &model::Span| {
            it.2 == model::TokenClass::Keyword && crate::cut(text, it.0, it.1) == keyword
        };
        assert!(spans.iter().any(is_it), "{file}: {spans:?}");
    }
    let whole = |markup: &str| {
        signalbox_syntax::parts(&path("A.vue"), &format!("<script>a()</script>{markup}"))
            .unwrap()
            .whole
    };
    assert_ne!(whole("<p v-if=\"a\"/>"), whole("<p v-if=\"!a\"/>"));
}
