//! A `?` in the arguments of other crates' macros.

use std::future::{pending, ready};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{env, io};

use errframe::{Maybe, traced};
use futures::executor::block_on;

use crate::{codes, fails};

#[test]
fn each_arm_of_a_select_has_its_own_frame() {
    #[traced]
    async fn wait(way: u32) -> Maybe<u32> {
        let value = tokio::select! {
            biased;
            first @ 0..=9 = ready(way), if way == 0 => fails()? + first,
            second = ready(fails()), if way == 1 => { second? }
            _ = ready(()), if way == 2 => return fails().map(|n| n + 1),
            () = pending(), if way == 3 => 0,
            else => "x".parse()?,
        };
        Ok(value)
    }
    assert_eq!(
        [0, 1, 2, 4].map(|way| codes(block_on(wait(way))).remove(0)),
        ["fails()", "second", "fails().map(|n| n + 1)", "\"…\".parse()"]
    );
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_logging_macro_records_the_same_event() {
    #[traced]
    fn note(name: &str, field: Maybe<u32>, argument: Maybe<u32>) -> Maybe {
        tracing::info!(target: "shop", ?name, user.id = %field?, "got {}", argument?);
        Ok(())
    }
    let (log, subscriber) = (Log::default(), tracing_subscriber::fmt().without_time());
    let writer = log.clone();
    tracing::subscriber::with_default(
        subscriber.with_writer(move || writer.clone()).finish(),
        || {
            assert_eq!(codes(note("ada", fails(), Ok(2))), ["field", "-"]);
            assert_eq!(codes(note("ada", Ok(1), fails())), ["argument", "-"]);
            note("ada", Ok(1), Ok(2)).unwrap();
        },
    );
    assert_eq!(*log.0.lock().unwrap(), b" INFO shop: got 2 name=\"ada\" user.id=1\n");
}

#[test]
fn dbg_prints_what_it_would_without_the_attribute() {
    const FIRST: u32 = line!() + 2;
    fn plain(one: Maybe<u32>) -> Maybe<(u32, u32)> {
        Ok(dbg!(dbg!(one.clone()? + 1), [one?][0]))
    }
    #[traced]
    fn with_frames(one: Maybe<u32>) -> Maybe<(u32, u32)> {
        Ok(dbg!(dbg!(one.clone()? + 1), [one?][0]))
    }
    const IN_CHILD: &str = "ERRFRAME_TEST_DBG";
    if env::var_os(IN_CHILD).is_some() {
        return assert_eq!(plain(Ok(1)).unwrap(), with_frames(Ok(1)).unwrap());
    }
    assert_eq!(codes(with_frames(fails())), ["one.clone()", "-"]);
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.args(["dbg_prints", "--nocapture"]).env(IN_CHILD, "1").output().unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    let [plain, with_frames] = [FIRST, FIRST + 4].map(|line| format!(":{line}:"));
    let lines: Vec<_> = printed.replace(&with_frames, &plain).lines().map(String::from).collect();
    assert_eq!((lines.len(), &lines[..3]), (6, &lines[3..]));
}

#[test]
fn the_real_anyhows_ensure_prints_its_condition_as_written() {
    #[traced]
    fn check(text: &str) -> anyhow::Result<()> {
        anyhow::ensure!(text.parse::<bool>()?);
        Ok(())
    }
    assert_eq!(
        check("false").unwrap_err().to_string(),
        "Condition failed: `text.parse::<bool>()?`"
    );
}
