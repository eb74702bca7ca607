//! Random operations on many handles, compared after each step with plain vectors.

#[path = "support/heap.rs"]
mod heap;

use std::rc::Rc;

use errframe::{Error, ErrorKind, Maybe, Traced, format_err, try_};
use heap::without_leaks;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// A typed value that owns memory, so that a missed or a second drop shows.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Note(Box<u32>);

/// What an error should be.
#[derive(Clone)]
struct Model {
    /// Innermost first: each frame's code, and its message.
    frames: Vec<(Option<&'static str>, Option<String>)>,
    kind: ErrorKind,
    /// The `Note`s, innermost first, each with its frame's index. A count above one means that
    /// another handle can see it.
    notes: Vec<Rc<usize>>,
    origin: Rc<Vec<Model>>,
    /// Innermost first.
    details: Vec<Detail>,
}

#[derive(Clone, Copy, Debug)]
enum Detail {
    Attachment(u32),
    Field(u32),
    Help(u32),
}

/// Adds a `Detail` to an `Error` or a `Traced`, which have no trait in common.
macro_rules! with_detail {
    ($error:expr, $detail:expr) => {
        match $detail {
            Detail::Attachment(number) => $error.attach(Note(number.into())),
            Detail::Field(number) => $error.with_field("number", number),
            Detail::Help(number) => $error.with_help(number),
        }
    };
}

impl Model {
    fn new(message: String, branches: Vec<Model>) -> Self {
        let frames = vec![(None, Some(message))];
        let (notes, details) = (Vec::new(), Vec::new());
        Model { frames, kind: ErrorKind::Other, notes, origin: Rc::new(branches), details }
    }

    /// Marks the outermost frame as holding a `Note`.
    fn noted(mut self) -> Self {
        self.notes.push(Rc::new(self.frames.len() - 1));
        self
    }

    fn note(&self) -> Option<&str> {
        self.frames[**self.notes.last()?].1.as_deref()
    }

    fn owns_note(&self) -> bool {
        self.notes.last().is_some_and(|note| Rc::strong_count(note) == 1)
    }

    /// Returns the `Note` that the error was made from, which is that of its first frame.
    fn first_note(&self) -> Option<&Rc<usize>> {
        self.notes.first().filter(|frame| ***frame == 0)
    }

    fn check_details(&self, error: &Error) {
        let (mut attachments, mut fields, mut help) = (Vec::new(), Vec::new(), Vec::new());
        for detail in self.details.iter().rev() {
            match *detail {
                Detail::Attachment(number) => attachments.push(number),
                Detail::Field(number) => fields.push(number.to_string()),
                Detail::Help(number) => help.push(number.to_string()),
            }
        }
        assert!(error.attachments().map(|Note(number)| **number).eq(attachments));
        assert!(error.fields().eq(fields.iter().map(|value| ("number", &**value))));
        assert!(error.help().eq(&help));
    }

    fn find_note(&self) -> Option<&str> {
        self.note().or_else(|| self.origin.iter().find_map(Model::find_note))
    }

    fn check(&self, error: &Error) {
        let seen = |frame: errframe::ErrorFrame<'_>| {
            (frame.code().map(str::to_owned), frame.message().map(ToString::to_string))
        };
        let owned = |(code, message): &(Option<&str>, Option<String>)| {
            (code.map(str::to_owned), message.clone())
        };
        let expected: Vec<_> = self.frames.iter().map(owned).collect();
        assert_eq!(error.frames().len(), expected.len());
        assert_eq!(error.frames().rev().map(seen).collect::<Vec<_>>(), expected);
        assert!(error.frames().map(seen).eq(expected.into_iter().rev()));

        let messages = self.frames.iter().rev().filter_map(|(_, message)| message.clone());
        assert!(error.chain().map(ToString::to_string).eq(messages));
        assert_eq!(error.kind(), self.kind);
        assert_eq!(error.downcast_ref().map(Note::to_string).as_deref(), self.note());
        assert_eq!(error.find().map(Note::to_string).as_deref(), self.find_note());
        self.check_details(error);

        assert_eq!(error.branches().len(), self.origin.len());
        self.origin.iter().zip(error.branches()).for_each(|(model, branch)| model.check(branch));
    }
}

#[derive(Clone, Debug)]
enum Step {
    New(u32),
    Clone,
    Drop,
    /// Passes through one of two sites for each item.
    Push(Vec<bool>),
    Context(u32),
    Message(u32),
    Kind(ErrorKind),
    Join(Index),
    Boxed,
    Rewrite(u32),
    Downcast,
    Detail(Detail),
    /// Becomes a `Traced`, takes a detail, and becomes an `Error` again.
    Typed(Detail),
    /// Becomes a `Traced`, and gives up its value.
    IntoInner,
}

fn steps() -> impl Strategy<Value = Vec<(Index, Step)>> {
    let kinds = prop::sample::select(&[ErrorKind::Other, ErrorKind::NotFound, ErrorKind::Cycle]);
    let details = prop_oneof![
        any::<u32>().prop_map(Detail::Attachment),
        any::<u32>().prop_map(Detail::Field),
        any::<u32>().prop_map(Detail::Help),
    ];
    let step = prop_oneof![
        1 => any::<u32>().prop_map(Step::New),
        4 => Just(Step::Clone),
        3 => Just(Step::Drop),
        5 => prop::collection::vec(any::<bool>(), 1..14).prop_map(Step::Push),
        2 => any::<u32>().prop_map(Step::Context),
        1 => any::<u32>().prop_map(Step::Message),
        2 => kinds.prop_map(Step::Kind),
        1 => any::<Index>().prop_map(Step::Join),
        1 => Just(Step::Boxed),
        2 => any::<u32>().prop_map(Step::Rewrite),
        1 => Just(Step::Downcast),
        3 => details.clone().prop_map(Step::Detail),
        2 => details.prop_map(Step::Typed),
        1 => Just(Step::IntoInner),
    ];
    prop::collection::vec((any::<Index>(), step), 1..60)
}

fn fresh(number: u32) -> (Error, Model) {
    (format_err!(Note(number.into())), Model::new(number.to_string(), Vec::new()).noted())
}

fn push(error: Error, model: &mut Model, is_left: bool) -> Error {
    model.frames.push((Some(if is_left { "left" } else { "right" }), None));
    if is_left {
        let left: Maybe = Err(error);
        try_!(left).unwrap_err()
    } else {
        let right: Maybe = Err(error);
        try_!(right).unwrap_err()
    }
}

fn typed(error: Error, model: &Model) -> Result<Traced<Note>, Error> {
    let outcome = error.into_traced::<Note>();
    let expected = model.first_note().and_then(|_| model.frames[0].1.clone());
    assert_eq!(outcome.as_ref().ok().map(|typed| typed.get().to_string()), expected);
    outcome
}

fn apply(handles: &mut Vec<(Error, Model)>, target: Index, step: &Step) {
    let (mut error, mut model) = match handles.len() {
        0 => fresh(0),
        len => handles.swap_remove(target.index(len)),
    };
    match *step {
        Step::New(number) => handles.push(fresh(number)),
        Step::Clone => handles.push((error.clone(), model.clone())),
        Step::Drop => return,
        Step::Push(ref sides) => {
            error = sides.iter().fold(error, |error, &side| push(error, &mut model, side));
        }
        Step::Context(number) => {
            error = error.context(Note(number.into()));
            model.frames.push((None, Some(number.to_string())));
            model = model.noted();
        }
        Step::Message(number) => {
            let failure: Maybe = Err(error);
            error = try_!(failure, "step {number}").unwrap_err();
            model.frames.push((Some("failure"), Some(format!("step {number}"))));
        }
        Step::Kind(kind) => (error, model.kind) = (error.with_kind(kind), kind),
        Step::Join(other) => {
            handles.push((error.clone(), model.clone()));
            let (other, other_model) = other.get(handles).clone();
            error = Error::join([error, other]).unwrap();
            let kind = if model.kind == other_model.kind { model.kind } else { ErrorKind::Other };
            model = Model { kind, ..Model::new("2 errors".to_owned(), vec![model, other_model]) };
        }
        Step::Boxed => {
            error = Error::from_boxed(error.into());
            model.frames.push((None, None));
        }
        Step::Rewrite(number) => {
            let note = error.downcast_mut::<Note>();
            assert_eq!(note.is_some(), model.owns_note());
            if let Some(note) = note {
                *note.0 = number;
                model.frames[**model.notes.last().unwrap()].1 = Some(number.to_string());
            }
        }
        Step::Downcast => {
            let outcome = error.downcast::<Note>();
            assert_eq!(outcome.is_ok(), model.owns_note());
            match outcome {
                Ok(note) => return assert_eq!(Some(&*note.to_string()), model.note()),
                Err(unchanged) => error = unchanged,
            }
        }
        Step::Detail(detail) => {
            error = with_detail!(error, detail);
            model.details.push(detail);
        }
        Step::Typed(detail) => match typed(error, &model) {
            Ok(typed) => {
                error = with_detail!(typed, detail).into();
                model.details.push(detail);
                model.frames.push((None, None));
            }
            Err(unchanged) => error = unchanged,
        },
        Step::IntoInner => {
            let is_owned = model.first_note().is_some_and(|note| Rc::strong_count(note) == 1);
            let outcome = typed(error, &model)
                .and_then(|typed| typed.into_inner().map_err(|shared| Error::clone(&shared)));
            assert_eq!(outcome.is_ok(), is_owned);
            match outcome {
                Ok(note) => return assert_eq!(Some(note.to_string()), model.frames[0].1),
                Err(unchanged) => error = unchanged,
            }
        }
    }
    handles.push((error, model));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(8674),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_step_shows_through_another_handle_and_no_byte_is_left(steps in steps()) {
        // The first `Traced` of each type takes a few bytes for good.
        drop(Traced::new(Note(Box::new(0))));
        without_leaks(|_| {
            let mut handles = Vec::new();
            for (target, step) in &steps {
                apply(&mut handles, *target, step);
                for (error, model) in &handles {
                    model.check(error);
                    for (other, other_model) in &handles {
                        let same_origin = Rc::ptr_eq(&model.origin, &other_model.origin);
                        assert_eq!(error.same_origin(other), same_origin);
                    }
                }
            }
        });
    }
}
