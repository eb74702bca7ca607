//! `system.rs` for Windows, where a new stack is a fiber.

use core::cell::Cell;
use core::ffi::c_void;
use core::ops::Range;
use core::ptr;

type Fiber = *mut c_void;

/// Has a switch save the state of floating-point arithmetic, which 32-bit x86 otherwise does not.
const FLOAT_SWITCH: u32 = 1;

// SAFETY: these are the system's signatures, and the safe one only writes a word through each pointer.
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentThreadStackLimits(lowest: &mut usize, end: &mut usize);
    fn ConvertThreadToFiberEx(data: *mut c_void, flags: u32) -> Fiber;
    fn ConvertFiberToThread() -> i32;
    fn CreateFiberEx(
        committed: usize,
        reserved: usize,
        flags: u32,
        start: unsafe extern "system" fn(*mut c_void),
        data: *mut c_void,
    ) -> Fiber;
    fn SwitchToFiber(fiber: Fiber);
    fn DeleteFiber(fiber: Fiber);
}

std::thread_local! {
    /// The newest fiber that was made here, and the end of its stack.
    static NEWEST: Cell<(Fiber, usize)> = const { Cell::new((ptr::null_mut(), 0)) };
}

pub(super) fn bounds(_here: usize) -> Range<usize> {
    let mut bounds = 0..0;
    GetCurrentThreadStackLimits(&mut bounds.start, &mut bounds.end);
    bounds
}

pub(super) fn address_space() -> usize {
    usize::MAX
}

struct Call<'a> {
    f: &'a mut dyn FnMut(),
    from: Fiber,
    on: Fiber,
}

/// # Safety
///
/// `call` points to a `Call` that nothing else uses until this has switched back.
unsafe extern "system" fn start(call: *mut c_void) {
    // SAFETY: the caller promises so.
    let call = unsafe { &mut *call.cast::<Call<'_>>() };
    let previous = NEWEST.try_with(|newest| newest.replace((call.on, bounds(0).end)));
    (call.f)();
    _ = previous.map(|previous| NEWEST.try_with(|newest| newest.set(previous)));
    // SAFETY: that fiber is waiting in `try_on_new_stack`, on this thread.
    unsafe { SwitchToFiber(call.from) };
}

pub(super) fn try_on_new_stack(bytes: usize, f: &mut dyn FnMut()) {
    let own = NEWEST.try_with(Cell::get).ok().filter(|&(_, end)| end == bounds(0).end);
    // SAFETY: `from` is the running fiber, and `call` outlives the new one, which is deleted only once
    // it has switched back. On a fiber that the program made the conversion fails, and nothing is done.
    unsafe {
        let from =
            own.map_or_else(|| ConvertThreadToFiberEx(ptr::null_mut(), FLOAT_SWITCH), |it| it.0);
        if from.is_null() {
            return;
        }
        let mut call = Call { f, from, on: ptr::null_mut() };
        let call = &raw mut call;
        let fiber = CreateFiberEx(0, bytes, FLOAT_SWITCH, start, call.cast());
        if !fiber.is_null() {
            (*call).on = fiber;
            SwitchToFiber(fiber);
            DeleteFiber(fiber);
        }
        if own.is_none() {
            ConvertFiberToThread();
        }
    }
}
