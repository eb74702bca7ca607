#![warn(clippy::pedantic, clippy::nursery)]

use std::io::Write;

use errframe::Maybe;

fn load(n: u32) -> Maybe<u32> {
    errframe::ensure!(n > 0);
    Ok(n)
}

#[deprecated]
fn old(n: u32) -> Maybe<u32> {
    load(n)
}

// attribute
pub fn io_amount(n: u32) -> Maybe<u32> {
    std::io::stdout().write(b"x")?;
    Ok(n)
}

// attribute
pub fn recursion(n: u32) -> Maybe<u32> {
    recursion(n)
}

// attribute
pub fn recursion_by_question(n: u32) -> Maybe<u32> {
    Ok(recursion_by_question(n)? + 1)
}

// attribute
pub fn same_branches(n: u32) -> Maybe<u32> {
    if n > 1 { load(n) } else { load(n) }
}

// attribute
pub fn same_arms(n: u32) -> Maybe<u32> {
    match n {
        0 => load(1),
        1 => load(1),
        _ => load(n),
    }
}

// attribute
pub fn needless_return(n: u32) -> Maybe<u32> {
    return load(n);
}

// attribute
pub fn needless_question_mark(n: u32) -> Maybe<u32> {
    Ok(load(n)?)
}

// attribute
pub fn let_and_return(n: u32) -> Maybe<u32> {
    let result = load(n);
    result
}

// attribute
pub fn question_mark(n: u32) -> Maybe<u32> {
    let result = load(n);
    if let Err(error) = result {
        return Err(error);
    }
    Ok(1)
}

// attribute
pub fn needless_match(n: u32) -> Maybe<u32> {
    match load(n) {
        Ok(value) => Ok(value),
        Err(error) => Err(error),
    }
}

// attribute
pub fn redundant_else(n: u32) -> Maybe<u32> {
    if n > 1 {
        return load(n);
    } else {
        load(2)?;
    }
    Ok(1)
}

// attribute
pub fn shared_tail(n: u32) -> Maybe<u32> {
    if n > 1 {
        load(1)?;
        load(3)?;
        load(n)
    } else {
        load(2)?;
        load(3)?;
        load(n)
    }
}

// attribute
pub fn redundant_closure(n: u32) -> Maybe<u32> {
    load(n).and_then(|value| load(value))
}

// attribute
pub fn bind_instead_of_map(n: u32) -> Maybe<u32> {
    load(n).and_then(|value| Ok(value + 1))
}

// attribute
pub fn option_if_let_else(n: u32) -> Maybe<u32> {
    if let Some(less) = n.checked_sub(1) { load(less) } else { load(0) }
}

// attribute
pub fn item_after_statement(n: u32) -> Maybe<u32> {
    load(n)?;
    const LATE: u32 = 1;
    load(LATE)
}

// attribute
pub fn by_value(text: String) -> Maybe<u32> {
    load(u32::try_from(text.len())?)
}

// attribute
pub fn panics(n: u32) -> Maybe<u32> {
    load(n.checked_sub(1).unwrap())
}

// attribute
pub fn unused_argument(n: u32) -> Maybe<u32> {
    load(1)
}

// attribute
pub fn unused_local(n: u32) -> Maybe<u32> {
    let unused = load(n)?;
    Ok(1)
}

// attribute
pub fn unused_mut(mut n: u32) -> Maybe<u32> {
    load(n)
}

// attribute
pub fn unused_assignment(n: u32) -> Maybe<u32> {
    let mut value = load(n)?;
    value = 2;
    load(value)
}

// attribute
pub fn unused_result(n: u32) -> Maybe<u32> {
    load(n);
    Ok(1)
}

// attribute
pub fn unused_must_use(n: u32) -> Maybe<u32> {
    load(n).map(load)?;
    Ok(1)
}

// attribute
pub fn unused_parens(n: u32) -> Maybe<u32> {
    return (load(n));
}

// attribute
pub fn unused_parens_inside(n: u32) -> Maybe<u32> {
    load((n))
}

// attribute
pub fn unused_braces(n: u32) -> Maybe<u32> {
    load({ n })
}

// attribute
pub fn unused_unsafe(n: u32) -> Maybe<u32> {
    unsafe { load(n) }
}

// attribute
pub fn unused_label(n: u32) -> Maybe<u32> {
    'outer: loop {
        if n > 0 {
            break load(n);
        }
    }
}

// attribute
pub fn unreachable_tail(n: u32) -> Maybe<u32> {
    return load(n);
    load(1)
}

// attribute
pub fn unreachable_arm(n: u32) -> Maybe<u32> {
    match n {
        _ => load(n),
        1 => load(1),
    }
}

// attribute
pub fn exits(n: u32) -> Maybe<u32> {
    if n > 1 { std::process::exit(1) } else { load(n) }
}

// attribute
pub fn deprecated(n: u32) -> Maybe<u32> {
    old(n)
}

// attribute
pub async fn unused_async(n: u32) -> Maybe<u32> {
    load(n)
}

// attribute
pub fn in_closure(n: u32) -> Maybe<u32> {
    (0..n).map(|step| Ok(load(step)?)).sum()
}

#[expect(clippy::needless_return, unused_variables)]
// attribute
pub fn expected(n: u32) -> Maybe<u32> {
    return load(1);
}

#[expect(unconditional_recursion)]
// attribute
pub fn expected_recursion(n: u32) -> Maybe<u32> {
    expected_recursion(n)
}

#[forbid(unreachable_code, unused_parens)]
// attribute
pub fn forbidden(n: u32) -> Maybe<u32> {
    (*Box::new(load(n)))?;
    load(n)
}
