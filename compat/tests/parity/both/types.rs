use std::panic::{RefUnwindSafe, UnwindSafe};

use super::anyhow::{Error, Result};

#[test]
fn an_error_crosses_threads_and_unwinding() {
    fn movable<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>(value: T) -> T {
        value
    }
    let error = std::thread::spawn(|| movable(super::layered())).join().unwrap();
    assert_eq!(error.chain().len(), 4);
}

#[test]
fn an_error_is_one_word_with_a_niche() {
    let sizes = [size_of::<Error>(), size_of::<Option<Error>>(), size_of::<Result<()>>()];
    assert_eq!(sizes, [size_of::<usize>(); 3]);
}

#[test]
fn a_program_can_convert_its_own_types_both_ways() {
    struct Code(u8);
    impl From<Code> for Error {
        fn from(code: Code) -> Self {
            Self::msg(code.0)
        }
    }
    impl<E: Into<Error>> From<E> for Reply {
        fn from(error: E) -> Self {
            Self(error.into())
        }
    }
    struct Reply(Error);

    assert_eq!(Reply::from(Code(7)).0.downcast_ref(), Some(&7_u8));
    assert_eq!(super::anyhow::anyhow!(Code(8)).downcast_ref(), Some(&8_u8));
}
