//! Each other attribute, above and below ours.

use async_trait::async_trait;
use errframe::{Maybe, traced};
use futures::executor::block_on;
use tracing::instrument;

use crate::{codes, fails};

/// Defines `above` and `below`, with ours on that side of `$other`, and checks both ways out of each.
macro_rules! both_orders {
    ($test:ident, #[$($other:tt)*] $($qualifier:ident)?, $run:path) => {
        #[test]
        fn $test() {
            #[traced]
            #[$($other)*]
            $($qualifier)? fn above(text: &'static str) -> Maybe<u32> {
                let _: u32 = text.parse()?;
                fails()
            }
            #[$($other)*]
            #[traced]
            $($qualifier)? fn below(text: &'static str) -> Maybe<u32> {
                let _: u32 = text.parse()?;
                fails()
            }
            for _ in 0..2 {
                assert_eq!([codes($run(above("x"))), codes($run(below("x")))], [["text.parse()"]; 2]);
                assert_eq!([codes($run(above("1"))), codes($run(below("1")))], [["fails()", "-"]; 2]);
            }
        }
    };
}

use std::convert::identity;
both_orders!(with_instrument, #[instrument], identity);
both_orders!(with_instrument_that_logs, #[instrument(err, ret)], identity);
both_orders!(with_async_instrument, #[instrument] async, block_on);
both_orders!(with_async_instrument_err, #[instrument(err)] async, block_on);
both_orders!(with_async_instrument_ret, #[instrument(ret)] async, block_on);
both_orders!(with_async_instrument_both, #[instrument(err, ret)] async, block_on);
both_orders!(with_tokio_main, #[tokio::main(flavor = "current_thread")] async, identity);
#[cfg(feature = "cache")]
both_orders!(with_a_local_cache, #[errframe::thread_local_cached], identity);
#[cfg(feature = "cache")]
both_orders!(with_a_shared_cache, #[errframe::shared_cached] async, block_on);

#[test]
fn tokio_main_keeps_another_error_type() {
    #[traced]
    #[tokio::main(flavor = "current_thread")]
    async fn boxed() -> Result<u32, Box<dyn std::error::Error>> {
        Ok("x".parse()?)
    }
    assert!(boxed().unwrap_err().is::<std::num::ParseIntError>());
}

#[async_trait]
trait Source {
    async fn read(&self, text: &str) -> Maybe<u32>;
}

#[test]
fn with_async_trait() {
    macro_rules! source {
        ($(#[$outer:meta])* impl $(#[$($inner:tt)*])*) => {{
            struct Own;
            $(#[$outer])*
            impl Source for Own {
                $(#[$($inner)*])*
                async fn read(&self, text: &str) -> Maybe<u32> {
                    let _: u32 = text.parse()?;
                    fails()
                }
            }
            &Own as &dyn Source
        }};
    }
    let sources = [
        source!(#[traced] #[async_trait] impl),
        source!(#[async_trait] #[traced] impl),
        source!(#[async_trait] impl #[traced]),
        source!(#[async_trait] impl #[traced] #[instrument(skip_all)]),
        source!(#[async_trait] impl #[instrument(skip_all)] #[traced]),
        source!(#[async_trait] impl #[instrument(skip_all, err)] #[traced]),
        source!(#[async_trait] impl #[instrument(skip_all, ret)] #[traced]),
        source!(#[async_trait] impl #[instrument(skip_all, err, ret)] #[traced]),
        #[cfg(feature = "cache")]
        source!(#[async_trait] impl #[errframe::shared_cached(skip(self))] #[traced]),
        #[cfg(feature = "cache")]
        source!(#[async_trait] impl #[traced] #[errframe::shared_cached(skip(self))]),
    ];
    for (index, source) in sources.into_iter().enumerate() {
        assert_eq!(codes(block_on(source.read("x"))), ["text.parse()"], "source {index}");
        assert_eq!(codes(block_on(source.read("1"))), ["fails()", "-"], "source {index}");
    }
}
