//! How much of a file's change the person has seen.
//!
//! What was seen is kept as a text: the base's, with each line that was shown and marked put in or
//! taken out. What is still to be seen is the diff from that to the file as it is now.

use syntax::{Run, Runs};

/// One file, as it is on the screen and elsewhere.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub base: &'a str,
    pub now: &'a str,
    pub seen: &'a str,
    /// The two sides of the diff that is shown.
    pub from: &'a str,
    pub to: &'a str,
}

impl Reading<'_> {
    /// For each of the shown `hunks`, whether all that it adds and removes was seen.
    pub fn are_seen<'r>(&self, hunks: impl Iterator<Item = &'r [Run]>) -> Vec<bool> {
        let (unseen, whole) =
            (Runs::between(self.seen, self.now), Runs::between(self.base, self.now));
        let (to_now, from_seen) =
            (Runs::between(self.to, self.now), Runs::between(self.from, self.seen));
        let from_base = Runs::between(self.from, self.base);
        let is_seen = |run: &Run| {
            let is_read = |line| to_now.forward(line).is_some_and(|it| unseen.back(it).is_some());
            // A line that came and went is in neither text, so nothing says that it was seen.
            let is_dropped = |line| {
                from_seen.forward(line).is_none()
                    && from_base.forward(line).is_some_and(|it| whole.forward(it).is_none())
            };
            let is_replaced = |line| from_seen.forward(line).is_none() && self.seen == self.now;
            run.new.clone().all(is_read)
                && run.old.clone().all(|line| is_dropped(line) || is_replaced(line))
        };
        hunks.map(|runs| runs.iter().all(is_seen)).collect()
    }

    /// What has been seen once these runs of the shown diff are marked.
    pub fn marked(&self, runs: &[Run]) -> String {
        let (seen_from, now_to) =
            (Runs::between(self.seen, self.from), Runs::between(self.now, self.to));
        let is_added = |line| {
            now_to.forward(line).is_some_and(|it| runs.iter().any(|run| run.new.contains(&it)))
        };
        let is_removed = |line| {
            seen_from.forward(line).is_some_and(|it| runs.iter().any(|run| run.old.contains(&it)))
        };
        // Against the base, a run shows all that there is to its place, whatever was there in between.
        let is_whole = self.from == self.base && self.to == self.now;
        let is_covered = |own: &Run| {
            is_whole
                && runs
                    .iter()
                    .any(|run| run.new.start <= own.new.end && own.new.start <= run.new.end)
        };
        let is_passing = |own: &Run, line| seen_from.forward(line).is_none() && is_covered(own);
        toward(self.seen, self.now, |own, line| is_removed(line) || is_passing(own, line), is_added)
    }

    /// What has been seen once the marks are off these runs.
    pub fn unmarked(&self, runs: &[Run]) -> String {
        let (seen_to, base_from) =
            (Runs::between(self.seen, self.to), Runs::between(self.base, self.from));
        let was_added = |_: &Run, line| {
            seen_to.forward(line).is_some_and(|it| runs.iter().any(|run| run.new.contains(&it)))
        };
        let was_removed = |line| {
            base_from.forward(line).is_some_and(|it| runs.iter().any(|run| run.old.contains(&it)))
        };
        toward(self.seen, self.base, was_added, was_removed)
    }
}

/// `text`, with a part of the way to `goal` gone: less the lines that it `drops`, and with those of
/// the goal's that it `takes`.
fn toward(
    text: &str,
    goal: &str,
    drops: impl Fn(&Run, usize) -> bool,
    takes: impl Fn(usize) -> bool,
) -> String {
    let [own, others] = [text, goal].map(|it| it.lines().collect::<Vec<_>>());
    let (mut lines, mut next) = (Vec::new(), 0);
    for run in Runs::between(text, goal).0 {
        lines.extend(&own[next..run.old.start]);
        lines.extend(run.old.clone().filter(|line| !drops(&run, *line)).map(|line| own[line]));
        lines.extend(run.new.clone().filter(|line| takes(*line)).map(|line| others[line]));
        next = run.old.end;
    }
    lines.iter().chain(&own[next..]).flat_map(|line| [*line, "\n"]).collect()
}
