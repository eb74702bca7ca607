use errframe::{Maybe, just, try_};

struct NotAnError;

fn number() -> Maybe<u32> {
    Ok(just!(5))
}

fn foreign(outcome: Result<u32, NotAnError>) -> Maybe<u32> {
    try_!(outcome)
}

fn main() {}
