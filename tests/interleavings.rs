//! The shared cache's own source, under a scheduler that tries seeded interleavings of its threads.
#![cfg(feature = "cache")]
#![allow(dead_code, reason = "the cache's modules have parts that only the attributes use")]

#[path = "../src/cache"]
mod cache {
    mod config;
    mod control;
    mod cycles;
    mod delay;
    mod job;
    mod key_in_use;
    mod key_set;
    mod loan;
    mod map;
    mod options;
    mod pool;
    mod proof;
    mod run;
    mod shard;
    mod stack;
    mod stats;
    mod table;
    mod time;

    /// The scenarios' results hold no `Error`, whose copy is private to the library.
    mod failure {
        pub(super) fn copy_for_store<V>(result: &mut V, clone: fn(&V) -> V) -> V {
            clone(result)
        }
    }

    mod shared {
        mod handoff;
        mod lock;
        pub(super) mod miss;
        pub(super) mod store;
        mod waits;
        mod watchdog;
    }

    #[path = "../../tests/interleavings/gate.rs"]
    mod gate;
    #[path = "../../tests/interleavings/scenarios.rs"]
    mod scenarios;
    #[path = "../../tests/interleavings/threads.rs"]
    mod threads;
}
