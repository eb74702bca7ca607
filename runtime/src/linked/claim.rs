//! Decides which path belongs to a failure that a function has just been given.

use super::journal::{self, Journal};
use super::returned::{self, Record};
use super::site::{self, ANYBODY, ASYNC, CLOSURE, NEXT, NEXT_BACK, POLL, UNSURE};
use super::site::{INDIRECT, INSIDE, OR_CLOSURE, STORED, UNMIXED};
use super::source::{LOST, Source};
use super::type_names::{error_in, result_in};
use super::{derived, mixers};

/// How many of the last failures are searched for a guess.
const GUESSES: u32 = 64;

/// Returns the path of a value that is a failure. `result` is the name of its type, if that is known.
pub fn path_of(journal: &Journal, source: Source, site: u64, result: &'static str) -> Source {
    if source.is_path() {
        return source;
    }
    let mut guess = None;
    let began = || journal.first_step(journal::BEGAN, 0, result);
    if let Some(height) = source.height().filter(|_| source.has_records()) {
        let mut records = returned::pop_to(height);
        if let Some(newest) = records.clone().next() {
            if is_of_callee(&newest, height, site, result)
                || is_through_derived(&newest, height, site, result)
            {
                return newest.path;
            }
            if let Some(path) = returned::take_blocking(site::callee(site)) {
                return path;
            }
            // Untraced code stands between. It may have passed one of these on, or handled it.
            let error = journal.error_hash(began());
            let is_alike = |it: &Record| error == 0 || journal.error_hash(it.path.step()) == error;
            let named = records.clone().find(|it| is_of_callee(it, height, site, result));
            guess = named.or_else(|| records.find(is_alike)).map(|it| it.path.step());
        } else {
            // They have been overwritten.
            guess = Some(0);
        }
    }
    if guess.is_none() && (source.is_lost() || site & STORED != 0) {
        let error = journal.error_hash(began());
        // An argument seldom comes from another thread.
        let mut alike = (journal.last_entries(GUESSES))
            .filter(|it| !source.is_argument() || it.thread == returned::thread())
            .filter(|it| !it.is_handled && error != 0 && journal.error_hash(it.step) == error);
        guess = Some(alike.next().map_or(0, |it| it.step));
    }
    let lost = |guess| journal.first_step(journal::LOST, guess, result);
    Source::path(guess.map_or_else(began, lost), 0)
}

/// Returns `passed` if the callee has failed with its `argument`, and else `call`.
#[cold]
#[inline(never)]
pub extern "C" fn given_back(call: Source, argument: Source, passed: Source, site: u64) -> Source {
    let Some(journal) = Journal::own() else { return call };
    // A `downcast` may take its error apart and put it together again, which cannot be followed.
    let is_argument = |it: &Record| {
        it.source == argument
            || it.function.key == site::DOWNCAST && journal.was_lost(it.path.step())
    };
    let is_given_back = |height| {
        returned::only_above(height).filter(|it| is_argument(it) && is_called(it, height, site))
    };
    let Some(record) = call.height().and_then(is_given_back) else { return call };
    // The callee did not know the path, and has announced one that begins with a loss.
    returned::pop();
    journal.withdraw(record.path.entry());
    passed
}

/// Returns the path of a value that may hold a failure, if the callee recorded one.
pub fn recorded_path(source: Source, site: u64, result: &'static str) -> Option<Source> {
    let Some(height) = source.height() else { return Some(source).filter(|it| it.is_path()) };
    let newest = returned::pop_to(height).next()?;
    is_of_callee(&newest, height, site, result).then_some(newest.path)
}

/// Returns the source of what a `timeout` of unknown make gave, whose key is `key`. `failed` names its
/// type, if it is an `Err`.
///
/// Such a function may have handled the failure of its future, so only its own can be followed.
#[cold]
#[inline(never)]
pub extern "C" fn after_timeout(before: Source, key: u32, failed: Option<&'static str>) -> Source {
    let own = failed.and_then(|result| recorded_path(before, site::calling(key, 0), result));
    own.unwrap_or(LOST)
}

/// Tells whether `record` is of the function that `site` called when the stack had this `height`.
fn is_of_callee(record: &Record, height: u32, site: u64, result: &str) -> bool {
    let is_same_type = |returns: &str| {
        if returns == result || returns.is_empty() {
            return site & INSIDE == 0;
        }
        result_in(returns) == result_in(result)
    };
    // An untraced function in a `map` may fail after the iterator beneath it has dropped a failure.
    let is_other_error = || {
        let errors = error_in(record.returns()).zip(error_in(result));
        site::callee(site) == NEXT && errors.is_some_and(|(given, taken)| given != taken)
    };
    is_called(record, height, site)
        && if site & INDIRECT != 0 {
            !is_other_error()
        } else {
            result.is_empty() || is_same_type(record.returns())
        }
}

/// Tells whether `record` is of a function whose failure the callee, which is derived, has passed on.
fn is_through_derived(record: &Record, height: u32, site: u64, result: &str) -> bool {
    let (callee, inner) = (site::callee(site), record.function.key);
    derived::gives_back(callee, inner) && record.entered_at == height && record.returns() == result
        || derived::passes_on(callee, inner) && error_in(record.returns()) == error_in(result)
}

/// As [`is_of_callee`], but for the type.
#[inline(always)]
pub fn is_called(record: &Record, height: u32, site: u64) -> bool {
    let (callee, key) = (site::callee(site), record.function.key);
    let is_named = key == callee
        || callee & !ASYNC == ANYBODY && key & ASYNC == callee & ASYNC && key != UNSURE
        || callee & ASYNC != 0 && key == POLL
        || callee == NEXT | ASYNC && key == site::POLL_NEXT
        || callee == POLL && key & ASYNC != 0
        || site & OR_CLOSURE != 0 && key == CLOSURE;
    // The callee is entered before anything else can fail. A future is entered at its first poll.
    is_named
        && !record.is_passed_over
        && !(takes_items(site) && site & UNMIXED == 0 && mixers::may_swap(record.function))
        && (record.entered_at == height || key & ASYNC != 0 || site & INDIRECT != 0)
}

/// Tells whether `site` takes items from an iterator whose make it does not know.
#[inline(always)]
fn takes_items(site: u64) -> bool {
    matches!(site::callee(site), NEXT | NEXT_BACK)
        || site & (INDIRECT | OR_CLOSURE) == INDIRECT | OR_CLOSURE
}
