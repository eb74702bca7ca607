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

fn main() {
    let _ = (Settings, unknown_option(), repeated_option());
}
