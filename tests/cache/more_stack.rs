//! The laps of a cycle on a pool, which move to a new stack before they use much of the worker's own.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use errframe::{Cache, ErrorKind, Maybe};

const STACK_BYTES: usize = 1 << 20;

fn worker() -> rayon::ThreadPool {
    crate::support::pool_with_stack(STACK_BYTES)
}

/// Goes round a ring whose lap takes most of the stack. Calls `visit` with the number of each step.
#[inline(never)]
fn ring(cache: &Cache<u32, ()>, step: u32, visit: &dyn Fn(u32)) -> Maybe {
    cache.get_or_run(&(step % 20), || {
        let room = [0_u8; STACK_BYTES / 30];
        black_box(&room);
        visit(step);
        let result = crate::support::like_a_job(|| ring(cache, step + 1, visit));
        black_box(&room);
        result
    })
}

#[test]
fn a_cycle_ends_although_its_laps_would_overflow_the_stack() {
    let error = worker().install(|| ring(&Cache::new(), 0, &|_| ())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cycle);
}

#[test]
fn a_panic_in_a_later_lap_reaches_the_caller_and_leaves_the_cache_whole() {
    worker().install(|| {
        let cache = Cache::new();
        let visit = |step| _ = (step == 50).then(|| resume_unwind(Box::new("in the third lap")));
        let panic = catch_unwind(AssertUnwindSafe(|| ring(&cache, 0, &visit))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"in the third lap"));
        assert_eq!(ring(&cache, 0, &|_| ()).unwrap_err().kind(), ErrorKind::Cycle);
    });
}

// On Windows a backtrace ends where its fiber begins.
#[cfg(unix)]
#[test]
fn a_backtrace_in_a_later_lap_shows_the_earlier_ones() {
    let visit = |step| {
        if step == 50 {
            let backtrace = std::backtrace::Backtrace::force_capture().to_string();
            assert!(backtrace.matches("more_stack::ring").count() > 50, "{backtrace}");
        }
    };
    assert!(worker().install(|| ring(&Cache::new(), 0, &visit)).is_err());
}

#[cfg(target_os = "linux")]
#[test]
fn a_new_stack_is_given_back() {
    // Each is a gigabyte, less the guard.
    let new_stacks = || {
        let mappings = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let sizes = mappings.lines().filter_map(|it| it.strip_prefix("Size:")?.strip_suffix("kB"));
        sizes.filter(|size| size.trim().parse::<u64>().unwrap() > 1_000_000).count()
    };
    let visit = |step| assert!(step != 50 || new_stacks() > 0);
    worker().install(|| {
        assert!(ring(&Cache::new(), 0, &visit).is_err());
        (0..300).for_each(|_| _ = ring(&Cache::new(), 0, &|_| ()));
    });
    // Other tests may hold a few.
    assert!(new_stacks() < 100);
}

#[cfg(target_os = "linux")]
#[test]
fn a_new_stack_leaves_room_for_the_heap_in_a_limited_address_space() {
    const NAME: &str =
        "more_stack::a_new_stack_leaves_room_for_the_heap_in_a_limited_address_space";
    if std::env::var_os("ADDRESS_SPACE_IS_SET").is_some() {
        let visit = |step| _ = (step == 50).then(|| black_box(Vec::<u8>::with_capacity(1 << 30)));
        return assert!(worker().install(|| ring(&Cache::new(), 0, &visit)).is_err());
    }
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -v 2000000 && ADDRESS_SPACE_IS_SET=1 "$0" --exact "$1""#]);
    let output = shell.arg(std::env::current_exe().unwrap()).arg(NAME).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}

#[test]
fn a_body_on_top_of_a_pile_may_use_most_of_the_stack() {
    #[inline(never)]
    fn use_most() {
        black_box(&[black_box(0_u8); STACK_BYTES * 3 / 4]);
    }
    let cache = Cache::new();
    let body = || {
        let room = [0_u8; STACK_BYTES / 100];
        black_box(&room);
        rayon::broadcast(|_| ());
        use_most();
        Ok(())
    };
    worker()
        .scope(|scope| (0..60).for_each(|_| scope.spawn(|_| cache.get_or_run(&0, body).unwrap())));
}

/// Calls `f` on a worker, on a stack that the system does not know, as `stacker` does.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn on_own_stack(bytes: usize, f: extern "C" fn()) {
    worker().install(|| {
        let mut stack = vec![0_u8; bytes];
        // SAFETY: both contexts and the stack outlive the call, which returns by `uc_link`.
        unsafe {
            let [mut here, mut there]: [libc::ucontext_t; 2] = std::mem::zeroed();
            libc::getcontext(&mut there);
            (there.uc_stack.ss_sp, there.uc_stack.ss_size) = (stack.as_mut_ptr().cast(), bytes);
            there.uc_link = &mut here;
            libc::makecontext(&mut there, f, 0);
            libc::swapcontext(there.uc_link, &there);
        }
    });
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_cycle_ends_on_a_small_stack_that_the_program_made() {
    static HAS_ENDED: std::sync::Once = std::sync::Once::new();
    extern "C" fn go_round() {
        assert_eq!(ring(&Cache::new(), 0, &|_| ()).unwrap_err().kind(), ErrorKind::Cycle);
        HAS_ENDED.call_once(|| ());
    }
    // Less than three laps. An optimized build may take room for a body twice in each later step.
    on_own_stack(STACK_BYTES * 19 / 10, go_round);
    assert!(HAS_ENDED.is_completed());
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_later_lap_has_the_room_of_a_large_stack_that_the_program_made() {
    static HAS_RECURSED: std::sync::Once = std::sync::Once::new();
    fn recurse(megabytes: u32) {
        let room = [0_u8; 1 << 20];
        (megabytes > 1).then(|| recurse(megabytes - 1));
        black_box(&room);
    }
    extern "C" fn go_round() {
        let visit = |step| _ = (step == 50).then(|| HAS_RECURSED.call_once(|| recurse(32)));
        assert!(ring(&Cache::new(), 0, &visit).is_err());
    }
    on_own_stack(64 << 20, go_round);
    assert!(HAS_RECURSED.is_completed());
}
