//! Source for the snippet tests, which rewrite copies of it. Its layout is deliberate.

use errframe::{Context, Maybe, bail, ensure, just, traced};

fn pick(_: &str, failure: Maybe) -> Maybe {
    failure
}

fn origin() -> Maybe {
    bail!("no route")
}

fn tabs_and_wide_characters() -> Maybe {
	let _ = "日本語 é"; just!(pick("鍵", origin()));
	Ok(())
}

fn several_lines() -> Maybe {
    just!(
        pick(
            "http://a", // a comment
            tabs_and_wide_characters(),
        ),
        "picking"
    );
    Ok(())
}

#[traced]
fn with_question_marks() -> Maybe {
    pick("a", several_lines())
        .context("calling")?;
    Ok(())
}

#[traced]
pub fn fail() -> Maybe {
    with_question_marks()?;
    Ok(())
}

pub fn check(port: u16) -> Maybe {
    ensure!(port > 1023);
    Ok(())
}
