use std::task::Poll;

use errframe::{Annotate, Context, Maybe, bail, ensure, format_err, just, traced, try_};

use crate::{Response, codes, fails, names};

fn outermost_line(result: Maybe<u32>) -> u32 {
    result.unwrap_err().frames().next().unwrap().line()
}

#[test]
fn each_way_out_adds_one_frame_on_its_own_line() {
    const FIRST: u32 = line!() + 5;
    #[traced]
    #[rustfmt::skip]
    fn leave(way: u32) -> Maybe<u32> {
        let stored = fails();
        if way == 0 { fails()?; }
        if way == 1 { return fails(); }
        match way { 2 => fails(),
            3 => { let _unused = 1; stored }
            4 => match fails() { Ok(n) => Ok(n), Err(error) => Err(error) },
            5 => loop { if way == 5 { break fails(); } },
            6 => 'outer: loop { for _ in 0..2 { if way == 6 { break 'outer fails(); } } },
            7 => 'block: { if way == 7 { break 'block fails(); } Ok(1) }
            _ => if way == 8 { fails().map(|n| n + 1) }
                else if way == 9 { Maybe::<Maybe<u32>>::Ok(fails())? }
                else { [1].into_iter().map(|_| fails()).sum() },
        }
    }
    for way in 0..=10 {
        assert_eq!(names(leave(way)), ["leave", "fails"], "way {way}");
        assert_eq!(outermost_line(leave(way)), FIRST + way, "way {way}");
    }
    assert_eq!(codes(leave(8)), ["fails().map(|n| n + 1)", "-"]);
}

#[test]
fn a_break_that_does_not_give_the_tail_adds_nothing() {
    #[traced]
    fn retry() -> Maybe<u32> {
        let mut attempts = 0;
        loop {
            let inner = loop {
                attempts += 1;
                if attempts > 1 {
                    break fails();
                }
            };
            if attempts > 2 {
                break inner;
            }
        }
    }
    assert_eq!(codes(retry()), ["inner", "-"]);
}

#[test]
fn our_macros_get_no_second_frame_under_any_name() {
    use errframe::format_err as renamed;
    macro_rules! wrapped {
        () => {
            Err(format_err!("no"))
        };
    }
    #[traced]
    fn leave(way: u32) -> Maybe<u32> {
        ensure!(way != 0);
        match way {
            1 => bail!("no"),
            2 => Ok(just!(None)),
            3 => try_!(None),
            4 => Ok(try_!(None::<u32>)? + 1),
            5 => Err(format_err!("no")),
            6 => Err(renamed!("no").with_help("try again")),
            7 => wrapped!(),
            8 => Err(format_err!("no"))?,
            _ => {
                if way == 9 {
                    return Err(errframe::format_err!("no"));
                }
                just!(None)
            }
        }
    }
    for way in 0..=10 {
        assert_eq!(names(leave(way)), ["leave"], "way {way}");
    }
}

#[test]
fn another_macro_gets_a_frame_at_each_level_of_a_recursion() {
    macro_rules! same {
        ($result:expr) => {
            $result
        };
    }
    #[traced]
    fn descend(depth: u32) -> Maybe<u32> {
        same! { if depth == 0 { fails() } else { descend(depth - 1) } }
    }
    assert_eq!(names(descend(2)), ["descend", "descend", "descend", "fails"]);
}

#[test]
fn a_context_as_the_tail_is_two_frames_and_one_line_of_the_report() {
    #[traced]
    fn load() -> Maybe<u32> {
        fails().context("loading")
    }
    assert_eq!(names(load()), ["load", "-", "fails"]);
    assert_eq!(format!("{:?}", load().unwrap_err()).matches("    at ").count(), 2);
}

#[test]
fn details_after_a_context_add_no_line_to_the_report() {
    use errframe::Annotate;

    #[traced]
    fn load() -> Maybe<u32> {
        Ok(fails().context("loading").with_help("try again").attach(7).with_field("id", 7)? + 1)
    }
    assert_eq!(names(load()), ["load", "-", "fails"]);
    assert_eq!(format!("{:?}", load().unwrap_err()).matches("    at ").count(), 2);
}

#[test]
fn a_poll_is_traced() {
    #[traced]
    fn once(text: &str) -> Poll<Maybe<u32>> {
        let _: u32 = text.parse()?;
        Poll::Ready(fails())
    }
    #[traced]
    fn stream(text: &str) -> Poll<Option<Maybe<u32>>> {
        once(text)?.map(|n| Some(Ok(n)))
    }
    let ready = |poll| if let Poll::Ready(Some(result)) = poll { names(result) } else { vec![] };
    assert_eq!(ready(stream("x")), ["stream", "once"]);
    assert_eq!(ready(stream("1")), ["stream", "once", "fails"]);
}

#[test]
fn another_error_type_gets_the_frame_before_its_conversion() {
    #[traced]
    fn handler() -> Result<u32, Response> {
        Ok(fails()? + 1)
    }
    #[traced]
    fn opaque() -> Result<u32, impl std::fmt::Debug> {
        fails()?;
        Err(Response(format_err!("late")))
    }
    assert_eq!(names(handler().map_err(|it| it.0)), ["handler", "fails"]);
    assert!(format!("{:?}", opaque()).contains("::opaque ("));
}

#[test]
fn a_conversion_is_told_of_the_question_mark_and_not_of_the_attribute() {
    fn plain(text: &str) -> Result<u32, Response> {
        Ok(text.parse()?)
    }
    #[traced]
    fn all(text: &str) -> Result<u32, Response> {
        Ok(text.parse()?)
    }
    let positions = [plain("x"), all("x")].map(|result| {
        let error = result.unwrap_err().0;
        error.frames().map(|frame| (frame.line(), frame.column())).collect::<Vec<_>>()
    });
    assert_eq!(positions, [[(line!() - 10, 12)], [(line!() - 6, 12)]]);
}

#[test]
fn the_tail_is_the_last_statement_that_cfg_leaves() {
    #[traced]
    fn platform() -> Maybe<u32> {
        #[cfg(test)]
        {
            drop(fails())
        }
        #[cfg(test)]
        {
            fails()
        }
        #[cfg(not(test))]
        {
            Ok(1)
        }
    }
    #[traced]
    fn bare() -> Maybe<u32> {
        #[cfg(not(test))]
        return Ok(1);
        #[cfg(test)]
        fails()
    }
    #[traced]
    #[rustfmt::skip]
    fn one_line() -> Maybe<u32> {
        #[cfg(test)] { fails() }
        #[cfg(not(test))] { Ok(1) }
    }
    assert_eq!(names(platform()), ["platform", "fails"]);
    assert_eq!(names(one_line()), ["one_line", "fails"]);
    assert_eq!(codes(bare()), ["fails()", "-"]);
}

#[test]
fn each_question_mark_of_a_chain_has_its_own_place() {
    const FIRST: u32 = line!() + 4;
    #[traced]
    #[rustfmt::skip]
    fn read(bytes: &[u8]) -> Maybe<u32> {
        Ok(std::str::from_utf8(bytes)?
            .trim()
            .parse::<u32>()? + 1)
    }
    assert_eq!([b"\xff", b"x"].map(|it| outermost_line(read(it))), [FIRST, FIRST + 2]);
    assert_eq!(codes(read(b"x")), ["parse::<u32>()"]);
}

#[test]
#[allow(unused_parens, clippy::double_parens, reason = "they are under test")]
fn each_arm_gets_its_own_frame_inside_unsafe_parentheses_or_a_fragment() {
    unsafe fn unchecked() -> Maybe<u32> {
        fails()
    }
    macro_rules! define {
        ($fragment:expr, $new:expr) => {
            #[traced]
            fn leave(way: u32) -> Maybe<u32> {
                match way {
                    // SAFETY: it only fails.
                    0 => unsafe { unchecked() },
                    1 => (if way > 0 { fails() } else { Ok(1) }),
                    2 => $fragment,
                    3 => Err($new),
                    _ => Err((format_err!("no"))),
                }
            }
        };
    }
    define!(if line!() > 0 { fails() } else { Ok(1) }, format_err!("no"));
    let outermost = [0, 1, 2].map(|way| codes(leave(way)).remove(0));
    assert_eq!(outermost, ["unchecked()", "fails()", "fails()"]);
    assert_eq!([names(leave(3)), names(leave(4))], [["leave"]; 2]);
}

#[test]
fn a_break_belongs_to_the_loop_or_the_block_that_it_leaves() {
    #[traced]
    fn leave(mut way: u32) -> Maybe<u32> {
        loop {
            while way > 2 {
                way -= 1;
                if way == 2 {
                    break;
                }
            }
            let count = 'count: {
                if way > 0 {
                    break 'count way;
                }
                0
            };
            if count < 3 {
                break match way {
                    0 => Maybe::Ok(if count > 0 { continue } else { 1 }).and(fails()),
                    1 => Maybe::Ok(if count == 1 { break fails() } else { 1 }),
                    _ => fails(),
                };
            }
        }
    }
    assert_eq!([0, 1, 5].map(|way| names(leave(way))), [["leave", "fails"]; 3]);
}

#[test]
fn a_macro_statement_at_the_end_of_a_body_is_not_its_tail() {
    macro_rules! give_up {
        () => {
            let failure = fails();
            return failure;
        };
    }
    #[traced]
    fn leave() -> Maybe<u32> {
        give_up!();
    }
    assert_eq!(codes(leave()), ["give_up!()", "-"]);
}

#[test]
fn a_return_type_may_be_a_macro() {
    macro_rules! answer {
        () => { Maybe<u32> };
    }
    #[traced]
    fn leave() -> answer!() {
        fails()
    }
    assert_eq!(names(leave()), ["leave", "fails"]);
}

#[test]
fn a_later_question_mark_of_a_chain_shows_its_own_call() {
    struct Client([Step; 1]);
    struct Step;
    impl Step {
        fn send(&self) -> Maybe<u32> {
            fails()
        }
        async fn later(&self) -> Maybe<u32> {
            fails()
        }
    }
    #[traced]
    async fn leave(way: u32) -> Maybe<u32> {
        let client = || Maybe::<Client>::Ok(Client([Step]));
        let step = || Maybe::<_>::Ok(std::future::ready(Step));
        Ok(match way {
            0 => client()?.0[0].send()?,
            1 => step()?.await.later().await?,
            _ => fails().context("sending").with_help("try again")?,
        } + 1)
    }
    let outermost = [0, 1, 2].map(|way| codes(futures::executor::block_on(leave(way))).remove(0));
    assert_eq!(outermost, ["send()", "later().await", "fails()"]);
}

#[test]
#[allow(clippy::boxed_local, reason = "the dereference needs the parentheses")]
fn an_operand_in_parentheses_or_braces_raises_no_warning() {
    #[traced]
    fn leave(result: Box<Maybe<u32>>) -> Maybe<u32> {
        let first = { Maybe::<u32>::Ok(1) }?;
        Ok(first + (*result)?)
    }
    assert_eq!(codes(leave(Box::new(fails()))), ["(*result)", "-"]);
}

#[test]
fn an_exit_inside_a_while_loop_may_hold_a_continue() {
    #[traced]
    fn leave(mut tries: u32) -> Maybe<u32> {
        while tries > 0 {
            tries -= 1;
            return match tries {
                0 => fails(),
                _ => Maybe::Ok(if tries > 0 { continue } else { 1 }).and(fails()),
            };
        }
        Ok(0)
    }
    assert_eq!(names(leave(2)), ["leave", "fails"]);
}

#[test]
#[forbid(unreachable_code)]
fn an_exit_needs_no_allowed_lint_unless_it_may_leave_a_loop() {
    #[traced]
    fn leave(stop: bool) -> Maybe<u32> {
        for _ in 0..2 {
            if stop {
                return if line!() > 0 { fails() } else { Ok(1) };
            }
        }
        fails().map(|number| number + line!())
    }
    assert_eq!([true, false].map(|stop| names(leave(stop))), [["leave", "fails"]; 2]);
}

#[test]
fn an_item_of_an_iterator_or_a_stream_gets_a_frame() {
    struct Rows(Option<u32>);
    #[traced]
    impl Iterator for Rows {
        type Item = Maybe<u32>;

        fn next(&mut self) -> Option<Self::Item> {
            // This `?` takes the failure out of the `Option`, and does not return it.
            let stored = self.0.take().map(|_| fails())?;
            Some(stored)
        }
    }
    #[traced]
    fn poll_next(rows: &mut Rows) -> Poll<Option<Maybe<u32>>> {
        Poll::Ready(rows.next())
    }
    let mut rows = Rows(Some(1));
    let Poll::Ready(Some(item)) = poll_next(&mut rows) else { panic!("there is one row") };
    assert_eq!(names(item), ["poll_next", "next", "fails"]);
    assert!(rows.next().is_none());
}

#[test]
fn a_frame_does_not_keep_a_string_literal() {
    fn connect(_: impl Sized) -> Maybe<u32> {
        fails()
    }
    #[traced]
    fn open(way: u32) -> Maybe<u32> {
        match way {
            0 => Ok(connect("postgres://admin:secret@db")? + 1),
            1 => connect((b"secret", c"secret", r#"secret"#, br"secret", 'x', b'"', 7)),
            _ => Ok(just!(connect(format!("{way} secret")))),
        }
    }
    assert_eq!(
        [0, 1, 2].map(|way| codes(open(way)).remove(0)),
        [
            r#"connect("…")"#,
            r#"connect(("…", "…", "…", "…", 'x', b'"', 7))"#,
            r#"connect(format!("…"))"#
        ]
    );
}
