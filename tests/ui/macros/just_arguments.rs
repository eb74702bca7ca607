use errframe::{Maybe, just};

fn nothing() -> Maybe {
    just!()
}

fn kind(value: Option<u32>) -> Maybe<u32> {
    Ok(just!(value, "no user", kind: errframe::ErrorKind::NotFound))
}

fn unknown_name(value: Option<u32>) -> Maybe<u32> {
    Ok(just!(value, "no user {name}"))
}

fn main() {}
