//! The shared cache's own source, under a scheduler that tries seeded interleavings of its threads.
#![cfg(feature = "cache")]
#![allow(dead_code, reason = "the cache's modules have parts that only the attributes use")]

#[path = "../src/cache"]
mod cache {
    mod config;
    mod control;
    mod cycles;
    mod key_in_use;
    mod key_set;
    mod map;
    mod options;
    mod run;
    mod shard;
    mod stack;
    mod stats;
    mod table;
    mod time;

    mod shared {
        mod handoff;
        mod lock;
        pub(super) mod miss;
        pub(super) mod store;
        mod waits;
        mod watchdog;
    }

    #[path = "../../tests/interleavings/scenarios.rs"]
    mod scenarios;
    #[path = "../../tests/interleavings/threads.rs"]
    mod threads;
}
