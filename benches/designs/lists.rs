//! The rival ways to keep frames, each in its best form: one word wide, `Send + Sync`, with a cold
//! call per hop, and with the failure stored unboxed in the first allocation.

use std::cell::Cell;
use std::panic::Location;
use std::sync::Mutex;

use smallvec::{SmallVec, smallvec};
use triomphe::Arc;

use super::{Design, Failure, Rethrow};

type Frame = &'static Location<'static>;
type Frames = SmallVec<[Frame; 16]>;

/// Frames in a vector that all clones share. This is the design with the fault.
#[derive(Clone)]
pub struct SharedVector(Arc<(Failure, Mutex<Frames>)>);

impl SharedVector {
    #[cold]
    #[inline(never)]
    fn new(failure: Failure, frame: Frame) -> Self {
        Self(Arc::new((failure, Mutex::new(smallvec![frame]))))
    }

    #[cold]
    #[inline(never)]
    fn push(mut self, frame: Frame) -> Self {
        match Arc::get_mut(&mut self.0) {
            Some((_, frames)) => frames.get_mut().unwrap().push(frame),
            None => self.0.1.lock().unwrap().push(frame),
        }
        self
    }

    /// Reads every frame.
    pub fn sum_of_lines(&self) -> u64 {
        self.0.1.lock().unwrap().iter().map(|frame| u64::from(frame.line())).sum()
    }
}

/// Frames in a vector that each clone copies.
#[derive(Clone)]
pub struct CopiedVector(Box<(Failure, CopiedFrames)>);

struct CopiedFrames(Frames);

impl Clone for CopiedFrames {
    /// Leaves room for the hops to come, so that they do not copy the frames again.
    fn clone(&self) -> Self {
        let mut frames = Frames::with_capacity(self.0.len() + 4);
        frames.extend_from_slice(&self.0);
        Self(frames)
    }
}

impl CopiedVector {
    #[cold]
    #[inline(never)]
    fn new(failure: Failure, frame: Frame) -> Self {
        Self(Box::new((failure, CopiedFrames(smallvec![frame]))))
    }

    #[cold]
    #[inline(never)]
    fn push(mut self, frame: Frame) -> Self {
        self.0.1.0.push(frame);
        self
    }
}

/// A persistent list with one allocation per frame.
#[derive(Clone)]
pub struct ArcPerFrame(Arc<(Frame, Result<ArcPerFrame, Failure>)>);

impl ArcPerFrame {
    #[cold]
    #[inline(never)]
    fn new(failure: Failure, frame: Frame) -> Self {
        Self(Arc::new((frame, Err(failure))))
    }

    #[cold]
    #[inline(never)]
    fn push(self, frame: Frame) -> Self {
        Self(Arc::new((frame, Ok(self))))
    }
}

/// Our unrolled list as well as it goes without `unsafe`. The failure has to be boxed, and a
/// destructor cannot take its handle, so keeping a spare node costs a clone.
#[derive(Clone)]
pub struct SafeUnrolled(Arc<SafeNode>);

struct SafeNode {
    failure: Option<Box<dyn std::error::Error + Send + Sync>>,
    tail: Option<SafeUnrolled>,
    len: usize,
    frames: [Frame; 11],
}

thread_local!(static SPARE: Cell<Option<Arc<SafeNode>>> = const { Cell::new(None) });

impl SafeUnrolled {
    #[inline(always)]
    fn node(frame: Frame, fill: impl FnOnce(&mut SafeNode)) -> Self {
        let empty =
            || Arc::new(SafeNode { failure: None, tail: None, len: 0, frames: [frame; 11] });
        let mut handle = SPARE.take().unwrap_or_else(empty);
        let node = Arc::get_mut(&mut handle).unwrap();
        (node.frames[0], node.len) = (frame, 1);
        fill(node);
        Self(handle)
    }

    #[cold]
    #[inline(never)]
    fn new(failure: Failure, frame: Frame) -> Self {
        Self::node(frame, |node| node.failure = Some(Box::new(failure)))
    }

    #[cold]
    #[inline(never)]
    fn push(mut self, frame: Frame) -> Self {
        match Arc::get_mut(&mut self.0) {
            Some(node) if node.len < node.frames.len() => {
                node.frames[node.len] = frame;
                node.len += 1;
                self
            }
            _ => self.push_node(frame),
        }
    }

    #[inline(never)]
    fn push_node(self, frame: Frame) -> Self {
        Self::node(frame, |node| node.tail = Some(self))
    }
}

impl Drop for SafeUnrolled {
    fn drop(&mut self) {
        if let Some(node) = Arc::get_mut(&mut self.0) {
            (node.failure, node.tail) = (None, None);
            SPARE.set(Some(self.0.clone()));
        }
    }
}

macro_rules! design {
    ($list:ident, $name:literal) => {
        impl Design for $list {
            const NAME: &str = $name;
            type Error = Self;

            #[inline(always)]
            fn origin(failure: Failure) -> Self {
                Self::new(failure, Location::caller())
            }

            #[inline(always)]
            fn hop(result: Result<u64, Self>) -> Result<u64, Self> {
                match result {
                    Ok(value) => Ok(value + 1),
                    Err(error) => Err(error.push(Location::caller())),
                }
            }
        }

        impl Rethrow for $list {
            type Stored = Self;

            fn store(error: Self) -> Self {
                error
            }

            #[inline(always)]
            fn rethrow(stored: &Self) -> Self {
                stored.clone()
            }
        }
    };
}

design!(SharedVector, "shared vector");
design!(CopiedVector, "copied vector");
design!(ArcPerFrame, "Arc per frame");
design!(SafeUnrolled, "unrolled, no unsafe");
