#[errframe::shared_cached(capacity = )]
fn no_value() {}

fn main() {}
