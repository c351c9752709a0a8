use crate::change;

const BLOCK: &str =
    "total = sum(item.price for item in items)\ntotal -= discount(coupon)\nreturn round(total)\n";
const FILLER: &str = "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\nf = 6\ng = 7\nh = 8\n";

#[test]
fn a_block_has_moved_only_if_it_is_whole_and_elsewhere() {
    let indented = BLOCK.lines().map(|it| format!("    {it}\n")).collect::<String>();
    let moves = signalbox_changes::moves(&change(&[
        ("a.py", BLOCK, ""),
        ("b.py", "x\n", &format!("x\n{indented}")),
    ]));
    let found: Vec<_> = moves
        .iter()
        .map(|it| format!("{} {} {} {}", it.from_path, it.from.line, it.to_path, it.to.end_line))
        .collect();
    assert_eq!(found, ["a.py 1 b.py 4"]);
    for files in [
        &[("a.py", BLOCK, &*indented)][..],
        &[("a.py", BLOCK, ""), ("b.py", "", &BLOCK.replace("-=", "+="))],
        &[("a.py", BLOCK, ""), ("b.py", "", &BLOCK.replace("return", "    return"))],
    ] {
        assert_eq!(signalbox_changes::moves(&change(files)), []);
    }
}

#[test]
fn what_others_build_on_comes_first_with_its_tests_and_the_mechanical_last() {
    let page = format!(
        "from shop.tax import with_tax\n{FILLER}show(with_tax(1), 'and a long line besides')\nshow(2)\nshow(3)\n"
    );
    let mut files = change(&[
        ("README.md", "", "Tax.\n"),
        ("app/page.py", FILLER, &page),
        ("app/uses_a.py", "def old_name(a): pass\n", "def new_name(a): pass\n"),
        ("app/uses_b.py", "old_name(2)\n", "new_name(2)\n"),
        ("app/uses_c.py", "old_name(3)\n", "new_name(3)\n"),
        ("logo.png", "", ""),
        ("pyproject.toml", "", "a = 1\n"),
        ("shop/tax.py", "", "def with_tax(a):\n    return a\n"),
        ("tests/test_tax.py", "", "def test_tax():\n    assert with_tax(1)\n"),
        ("uv.lock", "", "a = 1\n"),
    ]);
    (files[7].spec, files[9].is_generated) = (Some("Tax".into()), true);
    let chapters = signalbox_changes::tour(&files, &[]).into_iter().map(|chapter| {
        let stops = chapter.stops.iter().map(|it| {
            format!(
                " {}{}",
                it.path,
                it.hunks.as_ref().map(|it| format!("{it:?}")).unwrap_or_default()
            )
        });
        format!("{:?} {}:{}", chapter.kind, chapter.title, stops.collect::<String>())
    });
    let expected = [
        "Code Tax: shop/tax.py tests/test_tax.py",
        "Code app: app/page.py[1]",
        "Code : logo.png",
        "Settings : pyproject.toml",
        "Docs : README.md",
        "Mechanical : app/uses_a.py app/page.py[0] app/uses_b.py app/uses_c.py uv.lock",
    ];
    assert_eq!(chapters.collect::<Vec<_>>(), expected);
}

#[test]
fn a_change_of_meaning_is_never_mechanical() {
    let steps = |a: &str, b: &str| {
        format!(
            "def f():\n{}",
            [a, b].concat().lines().map(|it| format!("    {it}\n")).collect::<String>()
        )
    };
    for (path, old, new) in [
        ("a.py", "@admin_only\ndef f(): pass\n", "@public\ndef f(): pass\n"),
        ("a.py", "a = b and c\n", "a = b or c\n"),
        ("a.py", &*steps(BLOCK, FILLER), &*steps(FILLER, BLOCK)),
        ("a.ts", "import { verify } from './secure';\n", "import { verify } from './noop';\n"),
        ("a.ts", "f('a  b');\n", "f('a b');\n"),
    ] {
        let files = change(&[
            (path, old, new),
            (&format!("b/{path}"), old, new),
            (&format!("c/{path}"), old, new),
        ]);
        let tour = signalbox_changes::tour(&files, &signalbox_changes::moves(&files));
        assert!(tour.iter().all(|it| it.kind == model::ChapterKind::Code), "{new}");
    }
}
