#![allow(unused)]

use errframe::Maybe;

fn load(n: u32) -> Maybe<u32> {
    errframe::ensure!(n > 0);
    Ok(n)
}

// attribute
pub fn wrong_arm(n: u32) -> Maybe<u32> {
    match n {
        0 => load(1),
        _ => n.checked_sub(1),
    }
}

// attribute
pub fn if_without_else(n: u32) -> Maybe<u32> {
    if n > 0 { load(n) }
}

// attribute
pub fn used_after_move(n: u32) -> Maybe<u32> {
    let result = load(n);
    result?;
    result
}
