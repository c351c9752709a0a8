//! Reading a spec, and editing a field of it.
#![no_main]

use model::RelPath;
use specs::{Change, Edit, Spec, Text};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(path) = RelPath::parse("a/SPEC.md") else { unreachable!() };
    let before = Text::of(file);
    let was_whole = Spec::read(&path, &before).is_some_and(|spec| spec.is_whole());
    let word = || "a: #b".to_owned();
    let changes = [
        ("title", Change::Set(word())),
        ("tags", Change::Add(word())),
        ("tags", Change::SetList(vec![word()])),
        ("tags", Change::Drop("a".to_owned())),
        ("parent", Change::Remove),
    ];
    for (key, change) in changes {
        let Ok(edited) = Edit::apply(&[Edit { key: key.to_owned(), change }], file) else {
            continue;
        };
        let after = Text::of(&edited);
        assert_eq!(after.body(), before.body());
        let spec = Spec::read(&path, &after);
        if was_whole && key == "title" {
            assert_eq!(spec.and_then(|spec| spec.title), Some(word()));
        }
    }
});
