//! Finds a frame's code in a text that has the expression as it was written.

/// What stands for a string literal in a frame's code.
const HIDDEN_LITERAL: &str = "\"…\"";

/// Returns how many bytes at the start of `source` spell `code`, which has lost its line breaks,
/// comments and trailing commas, and the contents of its string literals.
pub(super) fn match_len(source: &str, mut code: &str) -> Option<usize> {
    let mut rest = source;
    while let Some(wanted) = code.chars().next() {
        if let Some(after) = code.strip_prefix(HIDDEN_LITERAL) {
            (rest, code) = (after_string_literal(skip_layout(rest))?, after.trim_start());
            continue;
        }
        // What looks like a comment may be part of the code, so a match comes first.
        rest = rest.trim_start().strip_prefix(wanted).or_else(|| {
            let next = skip_layout(rest);
            let after_comma = || skip_layout(next.strip_prefix(',')?).strip_prefix(wanted);
            next.strip_prefix(wanted).or_else(after_comma)
        })?;
        code = code[wanted.len_utf8()..].trim_start();
    }
    Some(source.len() - rest.len())
}

/// Skips white space and comments.
pub(super) fn skip_layout(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// Returns what follows the string, byte-string or C-string literal that `text` starts with.
fn after_string_literal(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['b', 'c']).unwrap_or(text);
    if let Some(raw) = text.strip_prefix('r') {
        let quoted = raw.trim_start_matches('#');
        let hashes = &raw[..raw.len() - quoted.len()];
        let inside = quoted.strip_prefix('"')?;
        return inside.match_indices('"').find_map(|(at, _)| inside[at + 1..].strip_prefix(hashes));
    }
    let mut inside = text.strip_prefix('"')?.chars();
    loop {
        match inside.next()? {
            '"' => return Some(inside.as_str()),
            '\\' => _ = inside.next(),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::match_len;

    #[test]
    fn a_hidden_literal_stands_for_any_string_literal_and_nothing_else() {
        let matches = |literal: &str| {
            let call = alloc::format!("f({literal}, 1)");
            match_len(&(call.clone() + "?;"), r#"f("…", 1)"#) == Some(call.len())
        };
        for literal in [r#""""#, r#""a\"//\\""#, r#"b"a""#, r#"r"\""#, r###"cr##"a"#, 1)"##"###] {
            assert!(matches(literal), "{literal}");
        }
        assert!(!matches("name") && !matches("'a'") && !matches(r#""a"#));
    }
}
