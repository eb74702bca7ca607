use errframe::{Context, Error, ErrorKind, Maybe};

use crate::{Request, Status, messages};

fn only_line(error: &Error) -> u32 {
    let frames: Vec<_> = error.frames().collect();
    assert_eq!(frames.len(), 1);
    assert_eq!((frames[0].file(), frames[0].function(), frames[0].code()), (file!(), None, None));
    assert_eq!(frames[0].message().unwrap().to_string(), error.to_string());
    frames[0].line()
}

#[test]
fn each_constructor_adds_one_frame_for_its_caller() {
    assert_eq!(only_line(&Error::new(Status(1))), line!());
    assert_eq!(only_line(&Error::msg("text")), line!());
    assert_eq!(only_line(&Error::from_boxed("boxed".into())), line!());
    assert_eq!(only_line(&Status(1).into()), line!());
    let converts = || -> Maybe { Err(Status(1))? };
    assert_eq!(only_line(&converts().unwrap_err()), line!() - 1);
}

#[test]
fn context_on_a_foreign_error_or_none_adds_one_frame() {
    let foreign = || Err::<(), _>(Status(1));
    assert_eq!(only_line(&foreign().context("why").unwrap_err()), line!());
    assert_eq!(only_line(&foreign().with_context(|| "why").unwrap_err()), line!());
    assert_eq!(only_line(&None::<u8>.context("why").unwrap_err()), line!());
    assert_eq!(only_line(&None::<u8>.with_context(|| "why").unwrap_err()), line!());
}

#[test]
fn context_on_a_maybe_adds_one_frame() {
    let result: Maybe = Err(Error::msg("no"));
    let error = result.context("first").with_context(|| "second").unwrap_err();
    let lines: Vec<_> = error.frames().map(|frame| line!() - frame.line()).collect();
    assert_eq!(lines, [1, 1, 2]);
}

#[test]
fn a_success_does_not_run_the_closure() {
    let never = || -> &'static str { panic!("the message was made") };
    assert_eq!(Ok::<_, Status>(1).with_context(never).unwrap(), 1);
    assert_eq!(Some(1).with_context(never).unwrap(), 1);
}

#[test]
fn the_chain_has_each_message_once_from_either_end() {
    let error = Error::new(Request(Status(503))).context("one").context("two").context("three");
    let mut expected = ["three", "two", "one", "request failed", "status 503"];
    assert_eq!(messages(&error), expected);
    assert_eq!(format!("{error:#}"), expected.join(": "));
    assert_eq!(error.chain().len(), 5);
    assert_eq!(error.root_cause().downcast_ref(), Some(&Status(503)));

    let by_source = std::iter::successors(Some(&*error as &dyn std::error::Error), |e| e.source());
    assert_eq!(by_source.map(ToString::to_string).collect::<Vec<_>>(), expected);

    expected.reverse();
    assert_eq!(error.chain().rev().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn links_of_the_chain_can_be_debugged() {
    let error = Error::msg(7).context("why");
    assert_eq!(format!("{:?}", error.chain()), r#"["why", 7]"#);
}

#[test]
fn the_kind_is_the_last_one_set_and_survives_context() {
    let error = Error::new(std::io::Error::from(std::io::ErrorKind::NotFound));
    assert_eq!(error.kind(), ErrorKind::Other);
    let error = error.with_kind(ErrorKind::TimedOut).context("why");
    assert_eq!((error.kind(), error.frames().len()), (ErrorKind::TimedOut, 2));
    assert_eq!(error.with_kind(ErrorKind::Other).kind(), ErrorKind::Other);
    assert_eq!(None::<u8>.context("why").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn sources_that_loop_or_never_end_are_cut() {
    #[derive(Debug)]
    struct Ring(usize);
    static RING: [Ring; 2000] = {
        let mut ring = [const { Ring(0) }; 2000];
        let mut index = 0;
        while index < 1999 {
            ring[index] = Ring(index + 1);
            index += 1;
        }
        ring[1999] = Ring(1998);
        ring
    };
    impl std::fmt::Display for Ring {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            self.0.fmt(f)
        }
    }
    impl std::error::Error for Ring {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&RING[self.0])
        }
    }
    let looping = Error::new(Ring(1998));
    assert_eq!(messages(&looping), ["1998", "1999", "1998"]);
    assert!(looping.find::<Status>().is_none());
    assert_eq!(Error::new(Ring(0)).chain().len(), 1024);
}
