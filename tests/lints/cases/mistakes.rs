#![allow(unused)]

use errframe::Maybe;

fn load(n: u32) -> Maybe<u32> {
    errframe::ensure!(n > 0);
    Ok(n)
}

async fn fetch(n: u32) -> Maybe<u32> {
    load(n)
}

// attribute
pub async fn question_without_await(n: u32) -> Maybe<u32> {
    Ok(fetch(n)? + 1)
}

// attribute
pub async fn tail_without_await(n: u32) -> Maybe<u32> {
    fetch(n)
}

// attribute
pub async fn return_without_await(n: u32) -> Maybe<u32> {
    if n > 0 {
        return fetch(n);
    }
    Ok(1)
}

// attribute
pub async fn block_without_await(n: u32) -> Maybe<u32> {
    async { Ok(fetch(n)? + 1) }.await
}

// attribute
pub fn await_outside_async(n: u32) -> Maybe<u32> {
    Ok(fetch(n).await? + 1)
}

// attribute
pub fn tail_without_ok(n: u32) -> Maybe<u32> {
    n
}

// attribute
pub fn call_without_ok(n: u32) -> Maybe<u32> {
    n.pow(2)
}

// attribute
pub fn return_without_ok(n: u32) -> Maybe<u32> {
    if n > 0 {
        return n.pow(2);
    }
    Ok(1)
}

// attribute
pub fn question_as_tail(n: u32) -> Maybe<u32> {
    load(n)?
}

// attribute
pub fn wrong_value(n: u32) -> Maybe<String> {
    load(n)
}

// attribute
pub fn wrong_error(text: &str) -> Maybe<u32> {
    text.parse::<u32>()
}

// attribute
pub fn wrong_inside_ok(n: u32) -> Maybe<u32> {
    Ok(n > 1)
}

// attribute
pub fn wrong_inside_err(n: u32) -> Maybe<u32> {
    Err(n)
}

// attribute
pub fn semicolon_after_tail(n: u32) -> Maybe<u32> {
    load(n);
}

// attribute
pub fn wrong_let(n: u32) -> Maybe<u32> {
    let text: String = load(n)?;
    Ok(1)
}

// attribute
pub fn missing_question(n: u32) -> Maybe<u32> {
    let value: u32 = load(n);
    Ok(value)
}

// attribute
pub fn question_on_option(n: u32) -> Maybe<u32> {
    Ok(n.checked_sub(1)? + 1)
}

// attribute
pub fn question_on_number(n: u32) -> Maybe<u32> {
    Ok(n? + 1)
}

// attribute
pub fn question_on_borrow(n: u32) -> Maybe<u32> {
    let result = &load(n);
    Ok(result? + 1)
}

// attribute
pub fn question_on_string_error(n: u32) -> Maybe<u32> {
    Ok(Err::<u32, String>(n.to_string())? + 1)
}

// attribute
pub fn question_in_unit_closure(n: u32) -> Maybe<u32> {
    (0..n).for_each(|step| {
        load(step)?;
    });
    Ok(1)
}

// attribute
pub fn wrong_argument(n: u32) -> Maybe<u32> {
    Ok(load("1")? + n)
}

// attribute
pub fn missing_argument(n: u32) -> Maybe<u32> {
    load()
}

// attribute
pub fn unknown_method(n: u32) -> Maybe<u32> {
    load(n)?.unknown()
}

// attribute
pub fn unknown_name(n: u32) -> Maybe<u32> {
    Ok(lode(n)? + 1)
}

// attribute
pub fn type_not_inferred(text: &str) -> Maybe<u32> {
    let value = text.parse()?;
    Ok(1)
}

// attribute
pub fn assigned_twice(n: u32) -> Maybe<u32> {
    let value = load(n)?;
    value = 2;
    load(value)
}

// attribute
pub fn borrow_of_local(n: u32) -> Maybe<&'static str> {
    let text = n.to_string();
    Ok(text.trim())
}
