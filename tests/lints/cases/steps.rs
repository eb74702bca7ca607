use errframe::Maybe;

macro_rules! attempt {
    ($result:expr) => {
        $result?
    };
}

fn load(n: u32) -> Maybe<u32> {
    errframe::ensure!(n > 0);
    Ok(n)
}

// attribute
pub fn straight(n: u32) -> Maybe<u32> {
    let first = load(n)?;
    let second = load(first)
        .map(|value| value + 1)?;
    if second > 5 {
        return load(second);
    }
    load(first + second)
}

// attribute
pub fn arms(n: u32) -> Maybe<u32> {
    match n {
        0 => load(1),
        1 => {
            let value = load(2)?;
            Ok(value)
        }
        2 => errframe::bail!("two"),
        _ => load(n),
    }
}

// attribute
pub fn with_closure(n: u32) -> Maybe<u32> {
    let parse = |text: &str| {
        let value: u32 = text.parse()?;
        load(value + n)
    };
    parse("1")
}

// attribute
pub async fn later(n: u32) -> Maybe<u32> {
    let value = async { load(n) }.await?;
    if value > 1 {
        load(value)?;
    }
    load(value)
}

// attribute
pub fn hidden(n: u32) -> Maybe<u32> {
    let value = attempt!(load(n));
    if value > 1 {
        load(value)?;
    }
    load(value)
}

// attribute
pub async fn hidden_later(n: u32) -> Maybe<u32> {
    let value = attempt!(load(n));
    if value > 1 {
        load(value)?;
    }
    load(value)
}

// attribute
pub fn several_lines(n: u32) -> Maybe<u32> {
    use std::io::Write;
    writeln!(
        std::io::sink(),
        "a line that holds no code",
    )?;
    let value = load(
        // A comment.
        n + 1,
    )?;
    load(value)
        // Another comment.
        .map(|value| value + 1)
        .and(load(n))
}
