//! What the calls around expressions do when a value is a failure.

use super::call::Call;
use super::claim::{is_called, path_of, recorded_path};
use super::endings;
use super::function::Function;
use super::journal::{self, Journal, Link, PASSED, RECEIVED};
use super::returned::{self, Record};
use super::site::{ASYNC, CONVERTS, ENDS_BLOCKING, ENDS_MAIN, ENDS_TEST, GIVES_UP, RECEIVES, ROW};
use super::site::{HANDS_ERROR, HANDS_ITEM, HIDES_ITEM};
use super::source::{LOST, NONE, Source};

impl Call {
    #[inline(always)]
    fn link(self, path: Source, kind: u32, site: u64, result: &'static str) -> Link {
        let function = self.function as *const Function as usize as u64;
        Link {
            before: path.step(),
            place: journal::place(kind, (site & ROW) as u32),
            function,
            result,
        }
    }

    /// Returns a step that shows the type `result`.
    fn step(
        self,
        journal: &Journal,
        path: Source,
        kind: u32,
        site: u64,
        result: &'static str,
    ) -> u32 {
        let link = self.link(path, kind, site, result);
        let function = (self.function.module, self.function.table);
        journal.known_step(link).unwrap_or_else(|| journal.new_step(link, function, result))
    }

    /// Records that a failure leaves. `result` is the name of its type before any conversion.
    #[cold]
    #[inline(never)]
    pub(super) extern "C" fn fail(self, source: Source, site: u64, result: &'static str) {
        let Some(journal) = Journal::own() else { return };
        let (path, step) = match self.pass_again(journal, source, site, result) {
            Some(known) => known,
            None => self.pass(journal, source, site, result),
        };
        let path = Source::path(step, journal.announce(path.entry(), step, returned::thread()));
        self.push(source, path, if site & CONVERTS == 0 { result } else { "" });
        if site & (ENDS_BLOCKING | ENDS_MAIN | ENDS_TEST) != 0 {
            self.end(journal, site, path);
        }
    }

    #[cold]
    fn end(self, journal: &Journal, site: u64, path: Source) {
        let step = path.step();
        if site & ENDS_BLOCKING != 0 {
            returned::set_blocking(self.function.key & !ASYNC, path);
        } else if site & ENDS_TEST != 0 {
            endings::write(journal, endings::LEFT_TEST, &[step]);
        } else if !self.function.module.contains("::") {
            // A `main` in a module is an ordinary function.
            endings::write(journal, endings::LEFT_MAIN, &[step]);
        }
    }

    /// The quick way for a parser that backtracks: if the step is known, its types were compared before.
    #[inline(always)]
    fn pass_again(
        self,
        journal: &Journal,
        source: Source,
        site: u64,
        result: &'static str,
    ) -> Option<(Source, u32)> {
        let path = match source.height() {
            Some(height) => {
                returned::only_above(height).filter(|it| is_called(it, height, site))?.path
            }
            None if source.is_path() => source,
            None => return None,
        };
        let step = journal.known_step(self.link(path, PASSED, site, result))?;
        if !source.is_path() {
            returned::pop();
        }
        Some((path, step))
    }

    /// Returns the path so far, and the step by which it leaves.
    #[inline(never)]
    fn pass(
        self,
        journal: &Journal,
        source: Source,
        site: u64,
        result: &'static str,
    ) -> (Source, u32) {
        let path = path_of(journal, source, site, result);
        let link = self.link(path, PASSED, site, result);
        let step = journal.known_step(link).unwrap_or_else(|| {
            let shown = match (self.function.returns)() {
                "" if site & CONVERTS == 0 => result,
                declared => declared,
            };
            journal.new_step(link, (self.function.module, self.function.table), shown)
        });
        (path, step)
    }

    /// Records the path of what may be a failure. It is announced when a caller sees that it is one.
    #[cold]
    #[inline(never)]
    pub(super) extern "C" fn may_fail(self, source: Source, site: u64) {
        let Some(journal) = Journal::own() else { return };
        let (path, step) = self.pass(journal, source, site, "");
        let path = Source::path(step, path.entry());
        self.push(source, path, "");
        // The status will tell.
        if site & ENDS_MAIN != 0 {
            self.end(journal, site, path);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) extern "C" fn fail_if_recorded(
        self,
        source: Source,
        site: u64,
        result: &'static str,
    ) {
        if let Some(path) = recorded_path(source, site, result) {
            self.may_fail(path, site);
        }
    }

    #[inline(always)]
    fn push(self, source: Source, path: Source, result: &'static str) {
        returned::push(Record {
            entered_at: self.entered_at,
            function: self.function,
            result,
            path,
            source,
            is_passed_over: false,
        });
    }

    #[cold]
    #[inline(never)]
    pub(super) extern "C" fn keep_failure(
        self,
        source: Source,
        site: u64,
        result: &'static str,
    ) -> Source {
        let Some(journal) = Journal::own() else { return NONE };
        let mut path = path_of(journal, source, site, result);
        let has_frames = !journal.has_only_begun(path.step());
        // An error that is matched again, as after a `downcast`, keeps the frame that first received it.
        let was_received = source.is_path()
            && journal.entry(path.entry()).is_some_and(|it| it.step != path.step());
        let shown = if site & RECEIVES != 0 && !was_received && (has_frames || site & GIVES_UP != 0)
        {
            Some(self.step(journal, path, RECEIVED, site, result))
        } else {
            Some(path.step()).filter(|_| has_frames && path.entry() == 0)
        };
        if let Some(shown) = shown {
            path = Source::path(
                path.step(),
                journal.announce(path.entry(), shown, returned::thread()),
            );
        }
        if site & HANDS_ERROR != 0 {
            returned::hand(path);
        }
        path
    }

    #[cold]
    #[inline(never)]
    pub(super) extern "C" fn panic(self, source: Source, site: u64, result: &'static str) {
        let Some(journal) = Journal::own() else { return };
        let path = path_of(journal, source, site, result);
        let step = self.step(journal, path, PASSED, site, result);
        journal.announce(path.entry(), step, returned::thread());
        endings::write(journal, endings::UNWRAPPED, &[step]);
    }
}

#[cold]
#[inline(never)]
pub(super) extern "C" fn forget(before: Source) {
    let newest = before.height().and_then(|height| returned::pop_to(height).next());
    if let Some((record, journal)) = newest.and_then(|it| Some((it, Journal::own()?))) {
        journal.mark_handled(record.path.entry());
    }
}

#[cold]
#[inline(never)]
pub(super) extern "C" fn note_panic(kind: &'static str) {
    if let Some(journal) = Journal::own() {
        endings::write(journal, kind, &[]);
    }
}

#[cold]
#[inline(never)]
pub(super) extern "C" fn keep_inside(source: Source, site: u64, name: &'static str) -> Source {
    let kept = if source.height().is_some() {
        // Something failed during the call, so a failure inside need not have begun here.
        recorded_path(source, site, name).unwrap_or(LOST)
    } else {
        source
    };
    if site & (HANDS_ITEM | HIDES_ITEM) == 0 || !kept.is_path() {
        return kept;
    }
    // The closure may handle the failure, so only its own record can carry the path on.
    if site & HANDS_ITEM != 0 {
        returned::hand(kept);
    }
    LOST
}
