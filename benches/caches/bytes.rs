//! The bytes that each cache holds. Counting slows every allocation, so nothing is timed here.

mod designs;

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

designs::designs!(small, 128);
designs::designs!(large, 65_536);

fn main() {
    println!(
        "| capacity | design | after one call | an entry, when just full | after 16 times the keys |"
    );
    println!("|--:|---|--:|--:|--:|");
    for (capacity, designs) in [(small::CAPACITY, small::ALL), (large::CAPACITY, large::ALL)] {
        for (name, function) in designs {
            let region = Region::new(HEAP);
            let [first, full, later] = [0..1, 1..capacity, capacity..16 * capacity].map(|keys| {
                keys.for_each(|key| _ = function(key));
                (region.change().bytes_allocated - region.change().bytes_deallocated) as u64
            });
            println!(
                "| {capacity} | {name} | {first} | {} | {} |",
                full / capacity,
                later / capacity
            );
        }
    }
}
