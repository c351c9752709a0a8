use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use signalbox_changes::Reading;
use syntax::Runs;

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Three turns each replace some lines with new ones, and hunks of any diff between them are marked.
    #[test]
    fn no_line_counts_as_seen_that_was_never_shown(
        edits in prop::collection::vec(prop::collection::vec((0..30_usize, 0..3_usize, 0..3_usize), 1..4), 3),
        marks in prop::collection::vec((0..3_usize, 1..4_usize, 0..3_usize), 0..8),
    ) {
        let mut fresh = (0..).map(|it| format!("{it}\n"));
        let mut lines: Vec<_> = fresh.by_ref().take(30).collect();
        let mut versions = vec![lines.concat()];
        for turn in edits {
            for (at, removed, added) in turn {
                let at = at.min(lines.len());
                lines.splice(at..lines.len().min(at + removed), fresh.by_ref().take(added));
            }
            versions.push(lines.concat());
        }
        let changed = |from: &str, to: &str, runs: &[syntax::Run]| -> HashSet<String> {
            let line = |sign, text: &str, at| format!("{sign}{}", text.lines().nth(at).unwrap());
            let removed = runs.iter().flat_map(|it| it.old.clone()).map(|at| line('-', from, at));
            removed.chain(runs.iter().flat_map(|it| it.new.clone()).map(|at| line('+', to, at))).collect()
        };
        let (base, now) = (&*versions[0], &*versions[3]);
        let (mut seen, mut shown) = (base.to_owned(), HashSet::new());
        for (from, to, hunk) in marks.into_iter().filter(|it| it.0 < it.1) {
            let (from, to) = (&*versions[from], &*versions[to]);
            let runs = Runs::between(from, to);
            let Some(runs) = runs.hunks().nth(hunk) else { continue };
            shown.extend(changed(from, to, runs));
            seen = Reading { base, now, seen: &seen, from, to }.marked(runs);
        }

        let (all, reading) = (Runs::between(base, now), Reading { base, now, seen: &seen, from: base, to: now });
        for (runs, is_seen) in all.hunks().zip(reading.are_seen(all.hunks())) {
            prop_assert_eq!(is_seen, changed(base, now, runs).is_subset(&shown));
        }
        prop_assert_eq!(reading.marked(&all.0), now);
        prop_assert_eq!(Reading { seen: now, ..reading }.unmarked(&all.0), base);
    }
}
