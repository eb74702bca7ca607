//! `system.rs` for Linux and macOS, on x86-64 and AArch64.

use core::ffi::{c_int, c_void};

use super::CallFrame;

/// The unwinder's view of one frame.
type Context = *mut c_void;
type Visitor<'a> = &'a mut dyn FnMut(CallFrame) -> bool;

// The standard library links these, for its own panics.
unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: extern "C" fn(Context, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
    /// Gives the frame's stack pointer.
    fn _Unwind_GetCFA(frame: Context) -> usize;
    fn _Unwind_GetIP(frame: Context) -> usize;
    fn _Unwind_GetRegionStart(frame: Context) -> usize;
    fn _Unwind_GetLanguageSpecificData(frame: Context) -> *const u8;
}

const GO_ON: c_int = 0;
const STOP: c_int = 4;

/// Two of DWARF's encodings of a number.
const OMITTED: usize = 0xff;
const LEB128: usize = 0x01;

#[inline(never)]
pub(crate) fn walk_callers(goes_on: Visitor<'_>) {
    let mut is_own_frame = true;
    let mut visitor: Visitor<'_> =
        &mut |frame| core::mem::take(&mut is_own_frame) || goes_on(frame);
    // SAFETY: it only reads this thread's stack, and passes the pointer on to `visit`.
    unsafe { _Unwind_Backtrace(visit, (&raw mut visitor).cast()) };
}

extern "C" fn visit(frame: Context, visitor: *mut c_void) -> c_int {
    // SAFETY: the unwinder has just given this frame, and a function's table lasts as long as its code. The
    // visitor is the one that `walk_callers` has lent.
    let goes_on = unsafe {
        let (function, table) =
            (_Unwind_GetRegionStart(frame), _Unwind_GetLanguageSpecificData(frame));
        // The address is that of the instruction after the call.
        let call = _Unwind_GetIP(frame).wrapping_sub(function).wrapping_sub(1);
        let may_catch = !table.is_null() && may_catch(Table(table), call);
        (*visitor.cast::<Visitor<'_>>())(CallFrame {
            stack_pointer: _Unwind_GetCFA(frame),
            function,
            may_catch,
        })
    };
    if goes_on { GO_ON } else { STOP }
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
