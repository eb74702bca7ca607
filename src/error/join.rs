//! Several failures as one.

use alloc::vec::Vec;
use core::fmt;

use super::node::{Draft, Node, Step};
use super::{Error, Maybe, outermost_in_each};
use crate::kind::ErrorKind;
use crate::payload::AsContext;

const FEW_BRANCHES: usize = 16;

/// The message of a join.
struct Count(usize);

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} errors", self.0)
    }
}

impl Error {
    /// Makes one error of several. No errors give `None`, and a single one stays itself.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::join([Error::msg("no name"), Error::msg("no port")]).unwrap();
    /// assert_eq!(error.to_string(), "2 errors");
    /// assert_eq!(error.branches()[1].to_string(), "no port");
    /// ```
    ///
    /// A join is a new origin, with one frame. Its kind is the one that all its branches have, or else
    /// [`Other`](ErrorKind::Other).
    /// [`frames`](Self::frames), [`chain`](Self::chain) and the downcasts stop at it;
    /// [`find`](Self::find) and the report go on into the branches.
    #[must_use]
    #[track_caller]
    pub fn join(errors: impl IntoIterator<Item = Error>) -> Option<Error> {
        join_at(errors.into_iter().collect(), Step::caller())
    }

    /// Returns the errors that were [joined](Self::join), seen through any context, or else none.
    #[must_use]
    pub fn branches(&self) -> &[Error] {
        self.head().last().branches()
    }
}

fn join_at(mut errors: Vec<Error>, step: Step) -> Option<Error> {
    if errors.len() < 2 {
        return errors.pop();
    }
    let mut draft = Draft::at(step).holding::<_, AsContext>(Count(errors.len()));
    draft.label().kind = shared_kind(&errors);
    draft.label().rare.get_or_insert_default().branches = errors;
    Some(draft.originate())
}

/// Returns the kind that all of `errors` have, unless that is `Other`.
fn shared_kind(errors: &[Error]) -> Option<ErrorKind> {
    let first = errors.first().map(Error::kind).filter(|kind| *kind != ErrorKind::Other)?;
    // Asking each in turn allocates nothing, but reads a tail again for each one that shares it.
    let all_have_it = if errors.len() <= FEW_BRANCHES {
        errors.iter().all(|error| error.kind() == first)
    } else {
        let mut setters = outermost_in_each(errors, |node| node.kind().is_some());
        setters.all(|node| node.and_then(Node::kind) == Some(first))
    };
    all_have_it.then_some(first)
}

/// Collects every value, or else [joins](Error::join) every failure.
///
/// ```
/// use errframe::{Maybe, collect_all, try_};
///
/// let ports: Maybe<Vec<u16>> = collect_all(["80", "http", "-1"].map(|text| try_!(text.parse())));
/// assert_eq!(ports.unwrap_err().branches().len(), 2);
/// ```
///
/// # Errors
///
/// Fails if any item does. Unlike `collect`, it always reads `results` to the end.
#[track_caller]
pub fn collect_all<T, C: FromIterator<T>>(results: impl IntoIterator<Item = Maybe<T>>) -> Maybe<C> {
    let mut errors = Vec::new();
    let mut values = results
        .into_iter()
        .filter_map(|result| result.map_err(|error| errors.push(error)).ok())
        .fuse();
    let collected = values.by_ref().collect();
    // A collection may stop early, as an `Option` does, and leave failures unread.
    values.for_each(drop);
    join_at(errors, Step::caller()).map_or(Ok(collected), Err)
}
