//! One cache of each design, for the benchmark of time and for the count of bytes.

/// A function pointer keeps each design's code out of the timing loop, as a real call would.
pub type Design = (&'static str, fn(u64) -> u64);

pub fn compute(n: u64) -> u64 {
    n ^ 0x55
}

/// Defines a module with one cache of each design, all with one capacity.
macro_rules! designs {
    ($module:ident, $capacity:tt) => {
        #[allow(dead_code, reason = "each use takes a part of this")]
        mod $module {
            use std::sync::LazyLock;

            use errframe::{Cache, shared_cached, thread_local_cached};

            use crate::designs::{Design, compute};

            pub const CAPACITY: u64 = $capacity;
            pub const ALL: [Design; 7] = [LOCAL, MEMOIZE, CACHED, SHARED, VALUE, QUICK_CACHE, MOKA];

            pub const LOCAL: Design = ("errframe, thread-local", local);
            pub const SHARED: Design = ("errframe, shared", shared);
            pub const VALUE: Design = ("errframe, `Cache`", value);
            pub const MEMOIZE: Design = ("memoize", by_memoize);
            pub const CACHED: Design = ("cached", by_cached);
            pub const QUICK_CACHE: Design = ("quick_cache", by_quick_cache);
            pub const MOKA: Design = ("moka", by_moka);

            #[thread_local_cached(capacity = $capacity)]
            fn local(n: u64) -> u64 {
                compute(n)
            }

            #[shared_cached(capacity = $capacity)]
            fn shared(n: u64) -> u64 {
                compute(n)
            }

            fn value(n: u64) -> u64 {
                static CACHE: LazyLock<Cache<u64, u64>> =
                    LazyLock::new(|| Cache::builder().capacity($capacity).build());
                CACHE.get_or_run(&n, || Ok(compute(n))).unwrap_or_default()
            }

            #[memoize::memoize(Capacity: $capacity)]
            fn by_memoize(n: u64) -> u64 {
                compute(n)
            }

            #[cached::macros::cached(max_size = $capacity)]
            fn by_cached(n: u64) -> u64 {
                compute(n)
            }

            fn by_quick_cache(n: u64) -> u64 {
                static CACHE: LazyLock<quick_cache::sync::Cache<u64, u64>> =
                    LazyLock::new(|| quick_cache::sync::Cache::new(CAPACITY as usize));
                CACHE.get(&n).unwrap_or_else(|| {
                    CACHE.get_or_insert_with(&n, || Ok::<_, ()>(compute(n))).unwrap_or_default()
                })
            }

            fn by_moka(n: u64) -> u64 {
                static CACHE: LazyLock<moka::sync::Cache<u64, u64>> =
                    LazyLock::new(|| moka::sync::Cache::new(CAPACITY));
                CACHE.get(&n).unwrap_or_else(|| CACHE.get_with(n, || compute(n)))
            }
        }
    };
}
pub(crate) use designs;
