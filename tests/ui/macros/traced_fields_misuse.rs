use errframe::{Maybe, traced};

#[traced(fields(path))]
fn not_display(path: &std::path::Path) -> Maybe {
    Ok(())
}

#[traced(fields(id))]
fn cannot_fail(id: u32) -> u32 {
    id
}

#[traced(fields(id))]
fn forwards(id: u32) -> impl Future<Output = Maybe<u32>> {
    std::future::ready(Ok(id))
}

#[traced(fields(user.id))]
fn without_a_name() -> Maybe {
    Ok(())
}

#[traced(fields(id))]
mod on_a_module {}

#[traced(fields(id), fields(name))]
fn twice(_id: u32) -> Maybe {
    Ok(())
}

fn main() {}
