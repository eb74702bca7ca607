//! A path as the tool shows it.

use crate::linked::journal::{BEGAN, Journal, LOST, PASSED, Step};
use crate::linked::type_names::error_in;

/// How many guesses may follow one another.
const MOST_GUESSES: usize = 6;

/// The path of one failure.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The outermost first. There is at least one.
    pub frames: Vec<Frame>,
    /// What is known of the time before the last frame.
    pub origin: Origin,
    /// The number that the rewriter gave the program in which it happened, or 0 if that is not known.
    pub program: u32,
}

/// How a path begins.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The failure began at the last frame.
    Here {
        /// The type that the error had there.
        error_type: Option<String>,
    },
    /// The error came out of something that cannot be followed.
    Lost {
        /// The likeliest earlier path.
        guess: Option<Box<Failure>>,
    },
    /// The earlier frames have been overwritten.
    Forgotten,
}

/// A site that a failure passed.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The function, with its module.
    pub function: String,
    /// The last name of the trait whose method that is.
    pub trait_name: Option<String>,
    /// Its return type names its `Self`, so no other type's method of that trait can return the same.
    pub gives_self: bool,
    /// The file, as the tool named it to the rewriter.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// The source text, with no string literal's contents.
    pub code: String,
    /// The file is one of the workspace.
    pub in_workspace: bool,
    /// The type as which the error left this function.
    pub error_type: Option<String>,
}

impl Failure {
    pub(super) fn decode(journal: &Journal, steps: &[Step]) -> Option<Self> {
        Self::with_guesses(journal, steps, MOST_GUESSES)
    }

    fn with_guesses(journal: &Journal, steps: &[Step], guesses: usize) -> Option<Self> {
        let mut frames = Vec::new();
        let mut origin = Origin::Forgotten;
        for (index, step) in steps.iter().enumerate() {
            if step.kind == BEGAN {
                origin = Origin::Here { error_type: error_type(journal, step) };
            } else if step.kind == LOST {
                let earlier = |left| Self::with_guesses(journal, &steps[index + 1..], left);
                origin =
                    Origin::Lost { guess: guesses.checked_sub(1).and_then(earlier).map(Box::new) };
            } else if let Some(frame) = frame(journal, step) {
                frames.push(frame);
                continue;
            }
            break;
        }
        (!frames.is_empty()).then_some(Self { frames, origin, program: journal.program() })
    }

    pub(super) fn guess(&self) -> Option<&Self> {
        if let Origin::Lost { guess } = &self.origin { guess.as_deref() } else { None }
    }
}

/// Tells whether the failure left a function of the workspace since it began or was lost.
pub(super) fn has_passed_workspace(journal: &Journal, steps: &[Step]) -> bool {
    let sure = steps.iter().take_while(|step| step.kind != LOST);
    sure.filter(|step| step.kind == PASSED)
        .any(|step| frame(journal, step).is_some_and(|it| it.in_workspace))
}

fn error_type(journal: &Journal, step: &Step) -> Option<String> {
    error_in(&journal.text(step.result)?).map(String::from)
}

fn frame(journal: &Journal, step: &Step) -> Option<Frame> {
    let table = journal.text(step.table)?;
    let mut lines = table.split('\n');
    let (module, name, file, place) = (lines.next()?, lines.next()?, lines.next()?, lines.next()?);
    let mut words = place.split(' ');
    let (place, trait_name, gives_self) = (words.next()?, words.next()?, words.next().is_some());
    let mut row = lines.nth(step.row as usize)?.splitn(3, ':');
    Some(Frame {
        function: format!("{module}::{name}"),
        trait_name: Some(trait_name.to_owned()).filter(|name| !name.is_empty()),
        gives_self,
        file: file.into(),
        line: row.next()?.parse().ok()?,
        column: row.next()?.parse().ok()?,
        code: row.next()?.into(),
        in_workspace: !place.is_empty(),
        error_type: error_type(journal, step),
    })
}
