//! The `*** Begin Patch` form.

use super::{Action, FilePatch, Hunk, stray_line, unified};

const SECTIONS: [(&str, Action); 3] = [
    ("*** Add File:", Action::Add),
    ("*** Delete File:", Action::Delete),
    ("*** Update File:", Action::Update),
];

pub(super) fn opens(line: &str) -> bool {
    line.trim().starts_with("*** Begin Patch") || section(line).is_some()
}

fn section(line: &str) -> Option<FilePatch> {
    SECTIONS.into_iter().find_map(|(marker, action)| {
        let path = line.strip_prefix(marker)?.trim().to_owned();
        Some(FilePatch { path, action, ..FilePatch::default() })
    })
}

/// Parses an envelope. What stands before and after it, such as a here-document or a fence, is
/// passed over.
pub(super) fn parse(lines: &[&str]) -> Result<Vec<FilePatch>, String> {
    let start = lines.iter().position(|line| opens(line)).unwrap_or(0);
    let end = lines.iter().rposition(|line| line.trim().starts_with("*** End Patch")).ok_or(
        "The patch has no \"*** End Patch\" line, so it may have been cut short. Send it whole.",
    )?;
    let padded = lines[start].starts_with(char::is_whitespace);

    let mut files: Vec<FilePatch> = Vec::new();
    for (index, line) in lines.iter().enumerate().take(end).skip(start) {
        // In a hunk, an indented marker is a line of context in a file about patches.
        let in_hunk =
            files.last().is_some_and(|f| f.action == Action::Update && !f.hunks.is_empty());
        let marker = if in_hunk && !padded { line.trim_end() } else { line.trim() };
        if let Some(file) = section(marker) {
            files.push(file);
            continue;
        }
        if marker.starts_with("*** Begin Patch") || marker.starts_with("*** End Patch") {
            continue;
        }
        let understood = match files.last_mut() {
            Some(file) => take(file, marker, line),
            None => marker.is_empty(),
        };
        if !understood {
            return Err(stray_line(index, line));
        }
    }
    Ok(files)
}

fn take(file: &mut FilePatch, marker: &str, line: &str) -> bool {
    if let Some(path) = marker.strip_prefix("*** Move to:") {
        file.move_to = Some(path.trim().to_owned());
        return true;
    }
    let header = line.strip_prefix("@@");
    if file.hunks.last().is_none_or(|hunk| header.is_some() && !hunk.lines.is_empty()) {
        file.hunks.push(Hunk::default());
    }
    let Some(hunk) = file.hunks.last_mut() else { return false };
    match (header, unified::header(line)) {
        (_, Some(numbers)) => hunk.hint = Some(numbers.start),
        (Some(anchor), None) => {
            let anchor = anchor.trim_end().trim_end_matches("@@").trim();
            hunk.anchors.extend((!anchor.is_empty()).then(|| anchor.to_owned()));
        }
        _ if marker == "*** End of File" => hunk.at_end = true,
        _ if line.trim().is_empty() && !line.starts_with(' ') && hunk.lines.is_empty() => {}
        _ => return hunk.take(line),
    }
    true
}
