//! Fails through each form that quotes source code, and prints the reports. Each form has a number
//! spelled `0x5EC2_E70n`, which can reach the binary in that spelling only as source text.

use errframe::{Maybe, ensure, just, shared_cached, thread_local_cached, traced, try_};

fn origin(form: u32) -> Maybe<u32> {
    ensure!(form != 0x5EC2_E701);
    ensure!(![0x5EC2_E702].contains(&form));
    ensure!(form != 0x5EC2_E703, "refused");
    Ok(form)
}

#[thread_local_cached]
fn passed(form: u32) -> Maybe<u32> {
    let form = just!(origin(form.min(0x5EC2_E704)));
    Ok(just!(form.checked_sub(0x5EC2_E705), "too small"))
}

#[traced]
#[shared_cached]
fn asked(form: u32) -> Maybe<u32> {
    Ok(passed(form.min(0x5EC2_E706))? + 1)
}

fn main() {
    for form in 1..=4 {
        let error = try_!(asked(0x5EC2_E707 - 7 + form)).unwrap_err();
        let codes: Vec<_> = error.frames().map(|frame| frame.code()).collect();
        println!("{error:?}\n{codes:?}");
    }
}
