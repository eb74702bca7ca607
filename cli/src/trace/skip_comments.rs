//! The comment `// errframe: skip`, and comments that were meant for it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::text::BOM;

fn is_skip(line: &str) -> bool {
    let comment = line.trim_start().strip_prefix("//").map(str::trim_start);
    let rest = comment.and_then(|comment| comment.strip_prefix("errframe:"));
    let reason = rest.and_then(|rest| rest.trim_start().strip_prefix("skip"));
    reason.is_some_and(|reason| !reason.starts_with(char::is_alphanumeric))
}

/// Returns the offset of the line with the comment, if that is among the comments, attributes and
/// blank lines that directly precede the token at `head`. The item's first attribute is at `start`.
pub fn above(text: &str, start: usize, head: usize) -> Option<usize> {
    let mut offset = head;
    for line in text[..head].split_inclusive('\n').rev() {
        offset -= line.len();
        let before_item = line[..start.saturating_sub(offset).min(line.len())].trim();
        let before_item = before_item.trim_start_matches(BOM);
        if is_skip(line.trim_start_matches(BOM)) {
            return Some(offset);
        } else if !before_item.is_empty() && !before_item.starts_with("//") {
            break;
        }
    }
    None
}

/// Returns the line of each comment that looks meant to skip something, but lies in none of the
/// ranges. Those are what is skipped, with its comment, and the string literals.
pub fn lines_outside(text: &str, ranges: &[Range<usize>]) -> Vec<usize> {
    let starts = text.match_indices("//").chain(text.match_indices("/*"));
    let lines: BTreeSet<_> = starts
        .filter(|(at, _)| resembles_skip(text[*at..].lines().next().unwrap_or_default()))
        .filter(|(at, _)| !ranges.iter().any(|range| range.contains(at)))
        // Prose may quote the comment.
        .filter(|(at, _)| !text[..*at].ends_with('`'))
        .map(|(at, _)| text[..at].matches('\n').count() + 1)
        .collect();
    lines.into_iter().collect()
}

/// Matches another word after `errframe:`, and a slip of the finger before `skip`.
fn resembles_skip(comment: &str) -> bool {
    let words = comment.trim_start_matches(['/', '*', '!', ' ', '\t']).chars().take(24);
    let words = words.collect::<String>().to_lowercase();
    let letters =
        |text: &str| text.chars().filter(|it| it.is_alphabetic()).collect::<BTreeSet<_>>();
    words.strip_prefix("errframe:").is_some_and(|rest| !rest.starts_with(':'))
        || words.starts_with('e')
            && words
                .split_once("skip")
                .is_some_and(|(name, _)| letters(name) == letters("errframe"))
}
