//! Programs import the facade by glob, so the names at its root never change.
#![deny(ambiguous_glob_imports)]

use errframe_anyhow as anyhow;

/// A program's own items, named as some of errframe's are.
mod program {
    pub enum Backtrace {}
    pub enum Cache {}
    pub enum CacheBuilder {}
    pub enum CacheHandle {}
    pub enum CacheStats {}
    pub enum LogRecord {}
    pub struct Traced;

    pub trait Annotate {}

    impl Annotate for Traced {}

    pub fn exit_code() -> u8 {
        7
    }
}

#[test]
fn a_later_name_of_errframe_does_not_clash_with_a_programs_own() {
    use anyhow::*;
    use program::*;

    // A name that both globs gave would be ambiguous, and would not compile.
    let _: (Backtrace, Cache, CacheBuilder, CacheHandle, CacheStats, LogRecord, Traced);
    let _: &dyn Annotate = &Traced;
    assert_eq!(Ok(exit_code()).unwrap(), 7);
}

#[test]
fn a_later_name_is_reached_through_errframe() {
    let error = anyhow::with_backtraces(true, || anyhow::anyhow!("no"));
    let backtrace: Option<&anyhow::errframe::Backtrace> = error.backtrace();
    assert!(backtrace.is_some());
}

#[expect(unused_imports, reason = "that each name resolves is the test")]
mod first_release {
    use errframe_anyhow::{
        Chain, Context, Error, ErrorFrame, ErrorKind, Frames, Maybe, Ok, Report, Result, anyhow,
        bail, collect_all, ensure, format_err, just, shared_cached, thread_local_cached, traced,
        try_, with_backtraces,
    };
}

#[test]
fn attributes_work_by_either_path() {
    #[anyhow::thread_local_cached(crate = anyhow)]
    fn read() -> anyhow::Result<u8> {
        anyhow::bail!("no")
    }
    #[anyhow::traced(crate = anyhow)]
    fn by_root() -> anyhow::Result<u8> {
        Ok(read()? + 1)
    }
    #[anyhow::errframe::shared_cached(crate = anyhow::errframe)]
    #[anyhow::errframe::traced(crate = anyhow::errframe)]
    fn by_errframe() -> anyhow::Result<u8> {
        Ok(by_root()? + 1)
    }

    let error = by_errframe().unwrap_err();
    assert_eq!(error.frames().len(), 3);
    assert!(error.same_origin(&read().unwrap_err()));
}
