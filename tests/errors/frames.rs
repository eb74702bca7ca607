use std::panic::{RefUnwindSafe, UnwindSafe};

use errframe::{Error, ErrorFrame, ErrorKind, Maybe, try_};

#[test]
fn an_error_and_a_maybe_of_unit_are_one_word() {
    assert_eq!(size_of::<Error>(), size_of::<usize>());
    assert_eq!(size_of::<Maybe>(), size_of::<usize>());
}

#[test]
fn an_error_has_the_auto_traits() {
    fn check<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + 'static>(_: T) {}
    check(Error::msg("text"));
}

/// Makes 64 frames, over full nodes, part-full nodes and a node with no frame.
fn mixed() -> Error {
    let mut result: Maybe = Err(Error::msg(0));
    for step in 1..64 {
        result = match step % 30 {
            0 => Err(result.unwrap_err().context(step)),
            15 => {
                try_!(result.clone().map_err(|error| error.with_kind(ErrorKind::Cycle)), "{step}")
            }
            _ => try_!(result),
        };
    }
    result.unwrap_err()
}

fn message(frame: ErrorFrame<'_>) -> Option<String> {
    frame.message().map(ToString::to_string)
}

#[test]
fn the_two_ends_meet_wherever_they_start() {
    let error = mixed();
    let expected: Vec<_> = (0..64).rev().map(|n| (n % 15 == 0).then(|| n.to_string())).collect();
    for split in 0..=64 {
        let mut frames = error.frames();
        let mut back: Vec<_> = frames.by_ref().rev().take(split / 2).map(message).collect();
        let mut front: Vec<_> = frames.by_ref().take(64 - split).map(message).collect();
        assert_eq!(frames.len(), split - split / 2);
        back.extend(frames.by_ref().rev().map(message));
        assert!(frames.next().is_none() && frames.next_back().is_none());
        front.extend(back.into_iter().rev());
        assert_eq!(front, expected);
    }
}

#[test]
fn what_a_frame_gives_outlives_the_frame_and_its_iterator() {
    let error = mixed();
    let mut frames = error.frames();
    let file = frames.next_back().unwrap().file();
    assert_eq!(file, file!());
    assert_eq!(format!("{frames:?}").matches("frames.rs").count(), 63);
    drop(error);
}
