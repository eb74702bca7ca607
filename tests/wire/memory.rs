//! Decoding, and printing what was decoded, take memory in proportion to the input and leak none.

use std::alloc::System;

use errframe::Error;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Frame = (&'static str, u32, u32, Option<()>, Option<()>);

/// The fields of a node, in postcard's order.
type Node = (Option<String>, Option<()>, Vec<Frame>, Option<u32>, Vec<u32>, bool, Option<()>);

fn node(message: &str, frames: u32, tail: Option<u32>, branches: Vec<u32>) -> Node {
    let frames = (0..frames).map(|line| ("", line % 100, 0, None, None)).collect();
    (Some(message.to_owned()), None, frames, tail, branches, false, None)
}

fn encode(nodes: impl IntoIterator<Item = Node>) -> Vec<u8> {
    postcard::to_stdvec(&(1u32, Vec::from_iter(nodes))).unwrap()
}

/// Returns the bytes that `work` allocated in all, and those that it did not free.
fn measure(work: impl Fn()) -> (usize, isize) {
    // The first run fills the thread's spare nodes.
    work();
    let region = Region::new(ALLOCATOR);
    work();
    let change = region.change();
    (change.bytes_allocated, change.bytes_allocated as isize - change.bytes_deallocated as isize)
}

/// Encodes an origin and `count` nodes with an empty field, an empty help, or both.
fn encode_details(count: u32, field: bool, help: bool) -> Vec<u8> {
    let details = |tail| {
        let blank: Node = (None, None, vec![], Some(tail), vec![], false, None);
        (blank, field.then_some(("", "")), help.then_some(""))
    };
    let nodes =
        [(node("", 0, None, vec![]), None, None)].into_iter().chain((0..count).map(details));
    postcard::to_stdvec(&(2u32, 1u32, Vec::from_iter(nodes))).unwrap()
}

#[test]
fn memory_is_in_proportion_to_the_input() {
    const N: u32 = 10_000;
    let chain = |frames| (0..N).map(move |index| node("", frames, index.checked_sub(1), vec![]));
    let long = "x".repeat(N as usize);
    let densest = [
        ("nodes", encode(chain(0))),
        ("nodes with a frame", encode(chain(1))),
        ("help", encode_details(N, false, true)),
        ("fields and help", encode_details(N, true, true)),
        ("frames", encode([node("", N, None, vec![])])),
        ("branches", encode([node(&long, 0, None, vec![]), node("", 0, None, vec![0; 100_000])])),
    ];
    for (shape, bytes) in &densest {
        let (allocated, kept) = measure(|| drop(postcard::from_bytes::<Error>(bytes).unwrap()));
        assert!(allocated <= 64 * bytes.len(), "{shape}: {allocated} for {}", bytes.len());
        assert_eq!(kept, 0, "{shape}");

        let error: Error = postcard::from_bytes(bytes).unwrap();
        assert!(format!("{error:?}").len() <= 64 * bytes.len(), "{shape}");
        assert!(format!("{error:#}").len() <= 256 * bytes.len(), "{shape}");

        let cut_short = &bytes[..bytes.len() - 1];
        let (_, kept) = measure(|| assert!(postcard::from_bytes::<Error>(cut_short).is_err()));
        assert_eq!(kept, 0, "{shape}, cut short");
    }

    // Each of these stands for three nodes. Were they within the limit, the input would end early.
    let full =
        postcard::to_stdvec(&(node("", 0, Some(0), vec![]), Some(("", "")), Some(""))).unwrap();
    let origin = postcard::to_stdvec(&(node("", 0, None, vec![]), None::<()>, None::<()>)).unwrap();
    let start = postcard::to_stdvec(&(2u32, 1u32, 4_000_000u32)).unwrap();
    let bytes = [start, origin, full.repeat(1_400_000)].concat();
    let region = Region::new(ALLOCATOR);
    assert_eq!(postcard::from_bytes::<Error>(&bytes).err(), Some(postcard::Error::SerdeDeCustom));
    assert!(region.change().bytes_allocated < 200 << 20, "refused only once it was built");

    // Four million nodes, frames, branches and bytes of text are promised, and none is there.
    let promise = [0x80, 0x92, 0xf4, 0x01];
    for start in [&[1][..], &[1, 1, 0, 0], &[1, 1, 0, 0, 0, 0], &[1, 1, 1]] {
        let bytes = [start, &promise].concat();
        let (allocated, _) = measure(|| assert!(postcard::from_bytes::<Error>(&bytes).is_err()));
        assert!(allocated < 1024, "{start:?}: {allocated}");
    }
}
