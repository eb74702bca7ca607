use errframe::Maybe;

// attribute
pub fn missing_semicolon(n: u32) -> Maybe<u32> {
    let sum = n + 1
    Ok(sum)
}

// attribute
pub fn missing_comma(n: u32) -> Maybe<u32> {
    Ok(u32::max(n 1))
}
