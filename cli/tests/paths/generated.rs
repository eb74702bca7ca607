//! Seeded random programs. Each error carries its true path as a value, which the trace must equal.

use std::fmt::Write;

use crate::support::Program;

const LEVELS: usize = 5;
const FUNCTIONS: usize = 24;
const RUNS: usize = 600;

/// `CALL` is a call of a lower function, and `ME` adds this line to the true path of an error. All
/// functions have one name and one type. `coin` makes each run take other ways.
const WAYS_OUT: [&str; 18] = [
    "CALL.map_err(|e| ME(e))?;",
    "if coin() { return CALL.map_err(|e| ME(e)); }",
    "match CALL { Ok(_) => {} Err(e) if coin() => return Err(ME(e)), Err(_) => {} }",
    "if let Err(e) = CALL { HANDLED let e = ME(e); return Err(e); }",
    "let held = CALL; HANDLED held.map_err(|e| ME(e))?;",
    "let mut held = CALL; if coin() { held = CALL; } held.map_err(|e| ME(e))?;",
    "let held = if coin() { CALL } else { CALL }; if coin() { return held.map_err(|e| ME(e)); }",
    "let mut last = None; for _ in 0..2 { if let Err(e) = CALL { last = Some(e); } } if let Some(e) = last { return Err(ME(e)); }",
    "CALL.and_then(|_| CALL.map_err(|e| ME(e))).map_err(|e| ME(e))?;",
    "CALL.or_else(|e| if coin() { Err(ME(e)) } else { CALL.map_err(|e| ME(e)) }).map_err(|e| ME(e))?;",
    "(0..2).map(|_| CALL.map_err(|e| ME(e))).collect::<Result<Vec<_>, _>>().map_err(|e| ME(e))?;",
    "(0..2).try_for_each(|_| { HANDLED CALL.map_err(|e| ME(e))?; Ok(()) }).map_err(|e| ME(e))?;",
    "for item in (0..2).map(|_| CALL.map_err(|e| ME(e))) { item.map_err(|e| ME(e))?; }",
    "block_on(async { let held = CALL; pause().await; held.map_err(|e| ME(e)) }).map_err(|e| ME(e))?;",
    "if coin() { HANDLED return Err(ME(Vec::new())); }",
    "if CALL.is_err() && coin() { return Err(ME(Vec::new())); }",
    "untraced::run(CALL.is_ok() as u8).map_err(|e| ME(e))?;",
    "let _closer = Closer(|| { HANDLED });",
];

const HANDLED: [&str; 5] = [
    "",
    "let _ = CALL;",
    "let _unread = CALL;",
    "drop(CALL);",
    "if let Err(e) = CALL { drop(e); }",
];

const COMMON: &str = "
use std::{cell::Cell, future::Future, task::{Context, Poll, Waker}};
pub type R = Result<u8, Vec<u32>>;
thread_local!(static STATE: Cell<u64> = Cell::new(0));
fn coin() -> bool {
    STATE.set(STATE.get().wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    STATE.get() >> 62 == 0
}
fn add(line: u32, mut path: Vec<u32>) -> Vec<u32> { path.insert(0, line); path }
struct Closer(fn());
impl Drop for Closer { fn drop(&mut self) { let run = self.0; run() } }
async fn pause() {
    let mut is_over = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut is_over, true) { Poll::Ready(()) } else { Poll::Pending }).await
}
fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) { return output }
        drop(m0_0::run(0));
    }
}
mod untraced { pub const fn run(fails: u8) -> super::R { if fails == 0 { Err(Vec::new()) } else { Ok(0) } } }
";

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    fn statement(&mut self, level: usize) -> String {
        if level == 0 {
            return "if coin() { return Err(add(line!(), Vec::new())); }".into();
        }
        let mut text = WAYS_OUT[self.below(WAYS_OUT.len())].replace("ME(", "add(line!(), ");
        while text.contains("HANDLED") {
            text = text.replacen("HANDLED", HANDLED[self.below(HANDLED.len())], 1);
        }
        while text.contains("CALL") {
            let argument = if self.below(4) == 0 { "m0_0::run(0).map_or(0, |it| it)" } else { "0" };
            let call = format!("m{}_{}::run({argument})", level - 1, self.below(FUNCTIONS));
            text = text.replacen("CALL", &call, 1);
        }
        text
    }
}

fn program(seed: u64) -> String {
    let (mut random, mut text) = (Random(seed), String::from(COMMON));
    for level in 0..LEVELS {
        for number in 0..FUNCTIONS {
            _ = writeln!(text, "mod m{level}_{number} {{ use super::*;\npub fn run(_: u8) -> R {{");
            for _ in 0..if level == 0 { 1 } else { 2 } {
                _ = writeln!(text, "{}", random.statement(level));
            }
            text += "Ok(0)\n}}\n";
        }
    }
    let tops: Vec<_> = (0..FUNCTIONS).map(|it| format!("m{}_{it}::run", LEVELS - 1)).collect();
    _ = writeln!(
        text,
        "fn main() {{
            std::panic::set_hook(Box::new(|_| ()));
            for number in 0..{RUNS} {{
                STATE.set(number as u64 * 7919);
                let top = [{}][number % {FUNCTIONS}];
                // Under its own name, this would take back the report of the `unwrap`.
                use std::panic::catch_unwind as survive;
                let _ = survive(|| top(0).inspect_err(|path| println!(\"{{path:?}}\")).unwrap());
            }}
        }}",
        tops.join(", ")
    );
    text
}

/// `ERRFRAME_SEED` tries another program.
#[test]
fn each_trace_is_the_true_path() {
    let seed = std::env::var("ERRFRAME_SEED").map_or(1, |seed| seed.parse().unwrap());
    let text = program(seed);
    let program = Program::traced(&text, 2021, &[]);
    let (truths, traces) =
        (String::from_utf8(program.run(&[]).0.stdout).unwrap(), program.unwrapped());
    assert!(traces.len() == truths.lines().count() && traces.len() > RUNS / 4);
    for (truth, (_, failure)) in truths.lines().zip(traces) {
        let lines: Vec<_> = failure.frames[1..].iter().map(|frame| frame.line).collect();
        let code = |line: &u32| text.lines().nth(*line as usize - 1).unwrap();
        let shown: Vec<_> = lines.iter().map(code).collect();
        assert_eq!(format!("{lines:?}"), truth, "seed {seed}: {shown:#?}");
        assert!(
            matches!(failure.origin, errframe_runtime::read::Origin::Here { .. }),
            "{shown:#?}"
        );
    }
}
