//! Formats review comments as a message for an agent.

use model::{Area, ForgeRemark, ReviewRound, Side, UserMessage};
use protocol::Comment;

const QUOTED_LINES: usize = 40;

const BRIEF: &str = "Deal with every comment below. Then call answer_comment once for each, all in \
                     one reply, saying briefly what you did, or why you did not.";
const UNSETTLED: &str = "This is not settled. Look at it again.";

/// One round of comments as a message. The transcript shows them; the model also gets the code and
/// what was said before.
pub(super) fn round(note: &str, mut comments: Vec<Comment>) -> UserMessage {
    comments.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    let count = comments.len();
    let title = format!("Review: {count} comment{}", if count == 1 { "" } else { "s" });
    let paragraphs = |opening: &[&str], each: fn(&Comment) -> String| {
        let opening = opening.iter().filter(|it| !it.is_empty()).map(|it| (*it).to_owned());
        opening.chain(comments.iter().map(each)).collect::<Vec<_>>().join("\n\n")
    };
    UserMessage {
        text: paragraphs(&[&title, note], |it| format!("{}\n{}", location(it), latest(it))),
        expanded: Some(paragraphs(&[&title, BRIEF, note], in_full)),
        review: Some(ReviewRound {
            comments: comments.iter().map(|it| it.id).collect(),
            note: note.to_owned(),
        }),
        ..UserMessage::default()
    }
}

fn location(Comment { path, line, end_line, area, .. }: &Comment) -> String {
    let area = area
        .map(|Area { x, y, width, height }| format!(" ({width}×{height} pixels at x {x}, y {y})"));
    model::place_name(path, *line, *end_line) + &area.unwrap_or_default()
}

/// What the transcript shows of a comment. Other people's words stand under their name.
fn latest(comment: &Comment) -> String {
    let last = comment.replies.last().map(|reply| (or_unsettled(&reply.text), &reply.forge));
    match last.unwrap_or((&comment.text, &comment.forge)) {
        (text, Some(remark)) => format!("@{}:\n> {}", remark.author, text.replace('\n', "\n> ")),
        (text, None) => text.to_owned(),
    }
}

/// A remark as the model gets it.
fn remark(text: &str, forge: Option<&ForgeRemark>) -> String {
    match forge {
        Some(ForgeRemark { is_own: true, .. }) => format!("I wrote on the pull request: {text}"),
        Some(ForgeRemark { author, .. }) => {
            model::others_words(&format!("{author:?} wrote on the pull request"), text)
        }
        None => text.to_owned(),
    }
}

fn or_unsettled(text: &str) -> &str {
    if text.is_empty() { UNSETTLED } else { text }
}

fn in_full(comment: &Comment) -> String {
    let caveat = match comment {
        Comment { line: 0, .. } => "",
        Comment { side: Side::Old, .. } => " (removed lines, numbered as they were)",
        Comment { placed: false, .. } => " (the file is gone)",
        Comment { outdated: true, .. } => " (the code has changed since this quote)",
        _ => "",
    };
    let (Comment { id, quote, .. }, text) =
        (comment, remark(&comment.text, comment.forge.as_ref()));
    let code = if comment.line == 0 { String::new() } else { fenced(quote) + "\n" };
    let mut words = format!("## Comment {id}: {}{caveat}\n{code}{text}", location(comment));
    for reply in &comment.replies {
        let who = match &reply.forge {
            Some(_) => "",
            None if reply.by_agent => "You answered: ",
            None => "I reopened it: ",
        };
        words += &format!("\n\n{who}{}", remark(or_unsettled(&reply.text), reply.forge.as_ref()));
    }
    words
}

fn fenced(quote: &[String]) -> String {
    let (shown, rest) = quote.split_at(quote.len().min(QUOTED_LINES));
    let code = shown.join("\n");
    let more =
        if rest.is_empty() { String::new() } else { format!("\n({} more lines)", rest.len()) };
    model::fenced("", &code) + &more
}
