use errframe::{Maybe, traced};

#[traced(all, fields(path))]
fn not_display(path: &std::path::Path) -> Maybe {
    Ok(())
}

#[traced(all, fields(id))]
fn cannot_fail(id: u32) -> u32 {
    id
}

#[traced(fields(id))]
fn without_all(_id: u32) -> Maybe {
    Ok(())
}

#[traced(all, fields(user.id))]
fn without_a_name() -> Maybe {
    Ok(())
}

#[traced(all, fields(id))]
mod on_a_module {}

#[traced]
trait Plain {}

#[traced(all)]
fn text(outcome: Result<u32, String>) -> Maybe<u32> {
    Ok(outcome?)
}

#[traced(all, fields(id), fields(name))]
fn twice(_id: u32) -> Maybe {
    Ok(())
}

#[traced(all)]
struct NoBody;

fn main() {}
