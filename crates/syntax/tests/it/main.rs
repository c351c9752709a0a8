#![cfg(test)]

mod data;
mod diff;
mod fingerprint;
mod follow;
mod highlight;
mod markdown;
mod names;
mod outline;

use model::RelPath;

fn path(name: &str) -> RelPath {
    RelPath::parse(name).unwrap()
}

/// Cuts text as the window does, by UTF-16 units.
fn cut(text: &str, from: u32, to: u32) -> String {
    let units: Vec<u16> = text.encode_utf16().collect();
    String::from_utf16(&units[from as usize..to as usize]).unwrap()
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
