use errframe::{Maybe, ensure};

fn nothing() -> Maybe {
    ensure!();
    Ok(())
}

fn assigns(x: u32) -> Maybe {
    ensure!(x = 1);
    Ok(())
}

fn binds(x: Option<u32>) -> Maybe {
    ensure!(let Some(_) = x);
    Ok(())
}

fn is_no_condition(x: Option<u32>) -> Maybe {
    ensure!(x);
    Ok(())
}

fn main() {}
