use std::future::Future;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

#[derive(Clone, Debug)]
pub struct Fault(u8);
#[derive(Debug)]
pub struct Wrapped(Fault);
pub type R<T = u8> = Result<T, Fault>;

impl From<Fault> for Wrapped {
    fn from(fault: Fault) -> Self {
        // What a conversion handles is not what it converts.
        drop(leaf());
        Self(fault)
    }
}

macro_rules! bail {
    ($($text:tt)*) => { return Err(Fault(format!($($text)*).len() as u8)) };
}

fn leaf() -> R {
    Err(Fault(0))
}

fn other() -> R {
    Err(Fault(1))
}

fn fine() -> R {
    Ok(2)
}

fn on_thread(name: &str, run: fn()) {
    let _ = std::thread::Builder::new().name(name.into()).spawn(run).unwrap().join();
}

struct Pause(bool);

impl Future for Pause {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.0, true) { Poll::Ready(()) } else { Poll::Pending }
    }
}

async fn slow_leaf() -> R {
    Pause(false).await;
    Err(Fault(3))
}

fn step<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = step(future.as_mut()) {
            return output;
        }
    }
}

/// Gives one success, and then failures.
struct Rows(u8);

impl Iterator for Rows {
    type Item = R;

    fn next(&mut self) -> Option<Self::Item> {
        self.0 += 1;
        if self.0 == 1 { Some(fine()) } else { Some(leaf()) }
    }
}

