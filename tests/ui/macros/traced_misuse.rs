use errframe::{Maybe, traced};

#[traced]
struct Settings;

#[traced(verbose)]
fn unknown_option() -> Maybe {
    Ok(())
}

#[traced(crate = errframe, crate = errframe)]
fn repeated_option() -> Maybe {
    Ok(())
}

#[traced]
fn option(value: Option<u32>) -> Maybe<u32> {
    Ok(value?)
}

fn main() {
    let _ = (Settings, unknown_option(), repeated_option());
}
