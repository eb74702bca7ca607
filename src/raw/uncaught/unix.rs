//! `system.rs` for Linux and macOS, on x86-64 and AArch64. It reads the tables that a panic would.

use core::ffi::{c_int, c_void};
use core::ops::Range;

/// The unwinder's view of one frame.
type Frame = *mut c_void;

// The standard library links these, for its own panics.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: extern "C" fn(Frame, &mut Walk) -> c_int, walk: &mut Walk)
    -> c_int;
    /// Gives the frame's stack pointer.
    fn _Unwind_GetCFA(frame: Frame) -> usize;
    fn _Unwind_GetIP(frame: Frame) -> usize;
    fn _Unwind_GetRegionStart(frame: Frame) -> usize;
    fn _Unwind_GetLanguageSpecificData(frame: Frame) -> *const u8;
}

const GO_ON: c_int = 0;
const STOP: c_int = 4;

/// Two of DWARF's encodings of a number.
const OMITTED: usize = 0xff;
const LEB128: usize = 0x01;

#[repr(C)]
struct Walk {
    /// The stack pointer of the frame that was visited last.
    end: usize,
    last: usize,
}

pub(crate) fn uncaught_frames(last: usize) -> Range<usize> {
    let here = crate::raw::stack_pointer();
    let mut walk = Walk { end: here, last };
    // SAFETY: it only reads this thread's stack, and passes `walk` on to `visit`.
    unsafe { _Unwind_Backtrace(visit, &mut walk) };
    here..walk.end
}

extern "C" fn visit(frame: Frame, walk: &mut Walk) -> c_int {
    // SAFETY: the unwinder has just given this frame, and a function's table lasts as long as its code.
    unsafe {
        let holds_last = (walk.end.._Unwind_GetCFA(frame)).contains(&walk.last);
        walk.end = _Unwind_GetCFA(frame);
        let table = _Unwind_GetLanguageSpecificData(frame);
        // The address is that of the instruction after the call.
        let call = || _Unwind_GetIP(frame).wrapping_sub(_Unwind_GetRegionStart(frame) + 1);
        if holds_last || !table.is_null() && may_catch(Table(table), call()) { STOP } else { GO_ON }
    }
}

/// Tells whether a function does more than run destructors, or may, if the call at this `offset` panics.
///
/// # Safety
///
/// `table` must be at the start of the function's exception table.
unsafe fn may_catch(mut table: Table, offset: usize) -> bool {
    // SAFETY: each read is of a field that the header so far says is there, in that encoding.
    unsafe {
        if table.byte() != OMITTED {
            return true;
        }
        if table.byte() != OMITTED {
            // The offset of the types that it catches.
            table.number();
        }
        if table.byte() != LEB128 {
            return true;
        }
        let length = table.number();
        let end = table.0.wrapping_add(length);
        while table.0 < end {
            let [start, length, _landing_pad, action] = [(); 4].map(|()| table.number());
            if offset.wrapping_sub(start) < length {
                return action != 0;
            }
        }
        true
    }
}

/// A place in an exception table. To read, it must be at a field of that kind.
struct Table(*const u8);

impl Table {
    unsafe fn byte(&mut self) -> usize {
        // SAFETY: the caller says that there is one.
        let byte = unsafe { self.0.read() };
        self.0 = self.0.wrapping_add(1);
        byte.into()
    }

    unsafe fn number(&mut self) -> usize {
        let (mut number, mut shift) = (0, 0);
        loop {
            // SAFETY: the top bit of each byte says that another follows.
            let byte = unsafe { self.byte() };
            number |= (byte & 0x7f).wrapping_shl(shift);
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }
}
