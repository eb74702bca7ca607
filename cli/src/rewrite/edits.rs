//! Text to put around an expression, or between statements.

use std::collections::BTreeSet;
use std::ops::Range;

/// The crate that the edits call.
pub const RUNTIME: &str = "::__errframe_runtime";
/// The local that holds the `Call`.
pub const CALL: &str = "__errframe_call";
/// The local that holds the height of the stack before the latest call.
pub const BEFORE: &str = "__errframe_before";
/// The local that holds the source of a closure's item.
pub const ITEM: &str = "__errframe_item";

/// The order of edits at one place: the first is the earliest statement, or the outermost wrapper.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Prelude,
    AfterStatement,
    AfterLet,
    BeforeStatement,
    ClosureBody,
    BeforeClosure,
    Branch,
    Mark,
    Count,
    Polled,
    Handled,
    Consumer,
    Caught,
    CountFirst,
    Block,
    Guard,
    Made,
    Adapted,
    Braces,
}

/// A local that holds the source of a value. It is named for a place in the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// Of a result that is kept.
    Result(usize),
    /// Of the error in a variable that is assigned to.
    Error(usize),
    /// How many functions had failed, or handed back an error, before a helper was called.
    Failures(usize),
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Result(at) => write!(f, "__errframe_result_{at}"),
            Self::Error(at) => write!(f, "__errframe_error_{at}"),
            Self::Failures(at) => write!(f, "__errframe_failures_{at}"),
        }
    }
}

#[derive(Clone)]
pub struct Edit {
    /// The expression to wrap, or an empty range for a statement to insert.
    pub range: Range<usize>,
    pub rank: Rank,
    pub before: String,
    pub after: String,
    /// The edit is made only if another one reads this slot.
    pub serves: Option<Slot>,
    /// The slots that its text names.
    pub slots: Vec<Slot>,
}

impl Edit {
    pub fn wrap(range: Range<usize>, rank: Rank, before: String, after: String) -> Self {
        Self { range, rank, before, after, serves: None, slots: Vec::new() }
    }

    /// Lets a macro that is wrapped expand to statements, as it could at the end of its block.
    pub fn braces(range: Range<usize>) -> Self {
        Self::wrap(range, Rank::Braces, "{".into(), "}".into())
    }

    pub fn insert(at: usize, rank: Rank, statement: String) -> Self {
        Self::wrap(at..at, rank, statement, String::new())
    }
}

/// Returns the edits that are needed, and the slots that they name. Nothing writes to an `untrusted` slot.
pub fn needed(mut waiting: Vec<Edit>, untrusted: &[Slot]) -> (Vec<Edit>, BTreeSet<Slot>) {
    let (mut made, mut read) = (Vec::new(), BTreeSet::new());
    loop {
        let is_needed = |edit: &mut Edit| {
            edit.serves.is_none_or(|it| read.contains(&it) && !untrusted.contains(&it))
        };
        let found: Vec<_> = waiting.extract_if(.., is_needed).collect();
        if found.is_empty() {
            return (made, read);
        }
        read.extend(found.iter().flat_map(|edit| edit.slots.iter().copied()));
        made.extend(found);
    }
}
