//! What errors take from the heap, and that they give it all back.

#[path = "support/heap.rs"]
mod heap;

use std::hint::black_box;

use errframe::{Annotate, Context, Error, Maybe, ensure, format_err, just, traced, try_};
use heap::without_leaks;

/// The size of a node on a 64-bit target, as the docs give it.
const NODE: usize = 168;

fn with_frames(frames: usize) -> Error {
    let origin: Maybe = Err(format_err!("origin"));
    (1..frames).fold(origin, |failure, _| try_!(failure)).unwrap_err()
}

#[test]
fn an_error_and_a_maybe_of_nothing_are_one_word() {
    assert_eq!(size_of::<Error>(), size_of::<usize>());
    assert_eq!(size_of::<Maybe>(), size_of::<usize>());
}

#[test]
fn a_success_allocates_nothing() {
    #[traced]
    fn sum(text: &str) -> Maybe<u32> {
        let a: u32 = just!(text.parse(), "reading {text}");
        let b: u32 = try_!(text.parse())?;
        let c: u32 = text.parse().with_context(|| format!("reading {text}"))?;
        ensure!(a == b);
        ensure!(b == c, "{b} is not {c}");
        Ok(a + b + c)
    }

    without_leaks(|account| {
        assert_eq!(account.allocations_in(|| assert_eq!(sum(black_box("2")).unwrap(), 6)), 0);
    });
}

#[test]
#[cfg(target_pointer_width = "64")]
fn eleven_sites_and_a_literal_message_share_one_node() {
    for (frames, nodes) in [(1, 1), (11, 1), (12, 2), (22, 2), (23, 3)] {
        without_leaks(|account| {
            let _held = with_frames(frames);
            assert_eq!(account.live_bytes(), nodes * NODE, "with {frames} frames");
        });
    }
}

#[test]
fn a_value_of_up_to_three_words_lives_in_its_node() {
    #[derive(Debug, thiserror::Error)]
    #[error("words")]
    struct Words<const N: usize>([usize; N]);

    without_leaks(|account| {
        let mut held = Vec::with_capacity(2);
        assert_eq!(account.allocations_in(|| held.push(Error::new(Words([0; 3])))), 1);
        assert_eq!(account.allocations_in(|| held.push(Error::new(Words([0; 4])))), 2);
    });
}

#[test]
fn reading_and_cloning_allocate_nothing() {
    without_leaks(|account| {
        let error = with_frames(100).context("outer");
        let read = || {
            assert_eq!(error.clone().frames().filter(|frame| frame.line() > 0).count(), 101);
            assert!(error.is::<&str>());
        };
        assert_eq!(account.allocations_in(read), 0);
    });
}

#[test]
#[cfg(feature = "std")]
fn a_threads_later_failures_reuse_its_nodes() {
    without_leaks(|account| {
        let fail = || drop(with_frames(30).context("outer"));
        assert_eq!(account.allocations_in(fail), 4);
        assert_eq!(account.allocations_in(fail), 0);
    });
}

#[test]
#[cfg(all(feature = "std", target_pointer_width = "64"))]
fn a_thread_keeps_at_most_sixteen_spare_nodes() {
    without_leaks(|account| {
        drop(with_frames(10_000));
        assert_eq!(account.live_bytes(), 16 * NODE);
    });
}

#[cfg(feature = "std")]
#[derive(Debug, thiserror::Error)]
#[error("bytes")]
struct Bytes<const N: usize>([u8; N]);

#[test]
#[cfg(feature = "std")]
fn a_threads_later_failures_reuse_its_box_and_its_string() {
    without_leaks(|account| {
        let fail = || drop(Error::new(Bytes([7; 48])));
        assert_eq!([(); 2].map(|()| account.allocations_in(fail)), [2, 0]);
        let fail = || drop(format_err!("no user {}", black_box(7)));
        assert_eq!([(); 2].map(|()| account.allocations_in(fail)), [1, 0]);
        assert_eq!(format_err!("{}", black_box(8)).to_string(), "8");
        assert_eq!(Error::new(Bytes([9; 40])).downcast::<Bytes<40>>().unwrap().0, [9; 40]);
    });
}

#[test]
#[cfg(all(feature = "std", target_pointer_width = "64"))]
fn a_thread_keeps_one_small_box_and_one_short_string() {
    without_leaks(|account| {
        drop(Error::new(Bytes([0; 257])));
        drop(format_err!("{:57}", black_box(0)));
        assert_eq!(account.live_bytes(), NODE);
        drop([(); 3].map(|()| Error::new(Bytes([0; 256]))));
        drop([(); 3].map(|()| format_err!("{:56}", black_box(0))));
        assert_eq!(account.live_bytes(), 3 * NODE + 256 + 56);
    });
}

#[test]
fn an_error_made_or_dropped_by_a_thread_local_destructor_is_freed() {
    struct Farewell(Option<Error>);

    impl Drop for Farewell {
        fn drop(&mut self) {
            let error = self.0.take().unwrap_or_else(|| with_frames(1));
            assert_eq!(error.context("leaving").to_string(), "leaving");
        }
    }

    thread_local! {
        static BEFORE: Farewell = const { Farewell(None) };
        static AFTER: Farewell = Farewell(Some(with_frames(40)));
    }

    // One of the two outlives the thread's spare nodes, whichever way the platform goes round.
    without_leaks(|_| {
        BEFORE.with(|_| ());
        drop(with_frames(40));
        AFTER.with(|_| ());
    });
}

#[test]
fn details_on_a_success_neither_allocate_nor_format() {
    struct Untouchable;

    impl std::fmt::Display for Untouchable {
        fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            panic!("formatted on success")
        }
    }

    #[traced(fields(text, secret = Untouchable))]
    fn parse(text: &str) -> Maybe<u32> {
        try_!(text.parse())
            .attach([0_u64; 8])
            .with_field("secret", Untouchable)
            .with_help(format_args!("{Untouchable}"))
    }

    without_leaks(|account| {
        assert_eq!(account.allocations_in(|| assert_eq!(parse(black_box("2")).unwrap(), 2)), 0);
    });
}

#[test]
#[cfg(feature = "cache")]
fn a_million_callers_each_see_only_their_own_details_on_a_cached_failure() {
    #[errframe::thread_local_cached]
    fn setting() -> Maybe {
        Err(format_err!("not set").with_help("set it"))
    }

    #[traced(fields(id))]
    fn request(id: usize) -> Maybe {
        setting().attach(id)
    }

    without_leaks(|account| {
        let check = |id: usize| {
            let error = request(id).unwrap_err();
            assert!(error.attachments::<usize>().eq([&id]));
            assert!(error.fields().map(|(name, value)| (name, value.parse())).eq([("id", Ok(id))]));
            assert!(error.help().eq(["set it"]));
        };
        (0..10).for_each(check);
        let warm = account.live_bytes();
        (10..1_000_000).for_each(check);
        assert_eq!(account.live_bytes(), warm);
        assert_eq!(setting().unwrap_err().fields().count(), 0);
    });
}

#[test]
fn a_value_with_no_size_that_is_too_aligned_for_its_node_leaves_no_block_to_free() {
    #[repr(align(64))]
    struct Aligned;
    heap::without_leaks(|_| drop(errframe::Error::msg("a").attach(Aligned)));
}
