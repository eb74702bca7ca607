//! The rewriter and the runtime together: programs are rewritten, compiled with plain `rustc`, and run.

#[path = "../../src/recovery.rs"]
mod recovery;
#[path = "../../src/rewrite/mod.rs"]
mod rewrite;

mod cases;
mod corpus;
mod doubts;
mod endings;
mod generated;
mod support;
mod unchanged;
