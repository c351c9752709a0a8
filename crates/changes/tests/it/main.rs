#![cfg(test)]

mod flags;
mod seen;
mod tour;

use signalbox_changes::ChangedFile;

fn change(files: &[(&str, &str, &str)]) -> Vec<ChangedFile> {
    let file = |(path, old, new): &(&str, &str, &str)| {
        ChangedFile::new(model::RelPath::parse(path).unwrap(), [old.to_string(), new.to_string()])
    };
    files.iter().map(file).collect()
}
