use errframe::{Maybe, Traced, bail, ensure, just, traced};

#[derive(Debug, thiserror::Error)]
#[error("no user")]
struct RepoError;

fn message() -> Maybe<u32, Traced<RepoError>> {
    bail!("no user")
}

fn bare_condition(id: u32) -> Maybe<u32, Traced<RepoError>> {
    ensure!(id != 0);
    Ok(id)
}

fn other_value() -> Maybe<u32, Traced<RepoError>> {
    bail!(std::fmt::Error)
}

fn other_failure(text: &str) -> Maybe<u32, Traced<RepoError>> {
    Ok(just!(text.parse::<u32>()))
}

#[traced(all)]
fn other_operand(text: &str) -> Maybe<u32, Traced<RepoError>> {
    Ok(text.parse::<u32>()?)
}

fn no_way_out() -> u32 {
    bail!("no user")
}

fn main() {}
