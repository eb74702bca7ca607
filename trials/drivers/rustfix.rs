//! Replaces byte ranges of a short text. Each pair of arguments is a start and an end.

use rustfix::{LinePosition, LineRange, Replacement, Snippet, Solution, Suggestion};

fn suggestion(range: &[usize]) -> Suggestion {
    let start = LinePosition { line: 1, column: 1 };
    let snippet = Snippet {
        file_name: String::new(),
        line_range: LineRange { start, end: start },
        range: range[0]..range[1],
        text: Default::default(),
    };
    let replacement = range[0].to_string();
    let replacements = vec![Replacement { snippet, replacement }];
    let solutions = vec![Solution { message: String::new(), replacements }];
    Suggestion { message: String::new(), snippets: Vec::new(), solutions }
}

// errframe: skip
fn main() -> anyhow::Result<()> {
    let bounds: Vec<_> = std::env::args().skip(1).map(|word| word.parse().unwrap()).collect();
    let suggestions: Vec<_> = bounds.chunks(2).map(suggestion).collect();
    rustfix::apply_suggestions("let größe = 1;", &suggestions).map(drop)
}
