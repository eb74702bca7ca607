//! Other error libraries, each in its cheapest ordinary use that records a site at every hop, and
//! the other forms of ours.

use std::sync::Arc;

use crate::designs::{Design, Failure, Rethrow};

/// Defines a design from its name, its error type, how it fails, and how a hop gets its value.
macro_rules! design {
    ($(#[$hop_attribute:meta])* $design:ident, $name:literal, $error:ty, |$failure:pat_param| $origin:expr, |$result:ident| $hop:expr) => {
        pub enum $design {}

        impl Design for $design {
            const NAME: &str = $name;
            type Error = $error;

            #[inline(always)]
            fn origin($failure: Failure) -> $error {
                $origin
            }

            $(#[$hop_attribute])*
            #[inline(always)]
            fn hop($result: Result<u64, $error>) -> Result<u64, $error> {
                Ok($hop + 1)
            }
        }
    };
}
pub(crate) use design;

design!(Bare, "Result<T, u32>", u32, |failure| failure.0, |result| result?);

design!(Anyhow, "anyhow", anyhow::Error, |failure| failure.into(), |result| result?);

// Callers pass the `Arc` itself up, so none of them can add to the error.
design!(
    AnyhowInArc,
    "Arc<anyhow::Error>, cloned",
    Arc<anyhow::Error>,
    |failure| Arc::new(failure.into()),
    |result| result?
);

design!(AnyhowContext, "anyhow, context", anyhow::Error, |failure| failure.into(), |result| {
    anyhow::Context::context(result, "passing")?
});

design!(
    #[errframe::traced]
    Attribute,
    "errframe, #[traced]",
    errframe::Error,
    |failure| failure.into(),
    |result| result?
);

// A function with more than two sites records them through a call, to keep its code small.
design!(
    #[errframe::traced]
    ManySites,
    "errframe, #[traced] with three sites",
    errframe::Error,
    |failure| failure.into(),
    |result| errframe::Maybe::<u64>::Ok(errframe::Maybe::<u64>::Ok(result?)?)?
);

design!(
    #[errframe::traced]
    Typed,
    "errframe, Traced<E>",
    errframe::Traced<Failure>,
    |failure| failure.into(),
    |result| result?
);

// The peers' hops record nothing here, so that only the attachments are compared.
design!(
    Attached,
    "errframe",
    errframe::Error,
    |failure| errframe::Error::new(failure).attach(failure.0).attach(404_u16).attach("users"),
    |result| errframe::just!(result)
);

design!(
    ErrorStackAttached,
    "error-stack",
    error_stack::Report<Failure>,
    |failure| {
        let report = error_stack::Report::new(failure);
        report.attach_opaque(failure.0).attach_opaque(404_u16).attach_opaque("users")
    },
    |result| result?
);

design!(
    RootcauseAttached,
    "rootcause",
    rootcause::Report<Failure>,
    |failure| rootcause::Report::<Failure>::new(failure)
        .attach(failure.0)
        .attach(404_u16)
        .attach("users"),
    |result| result?
);

design!(
    Message,
    "errframe, just! with a message",
    errframe::Error,
    |failure| failure.into(),
    |result| { errframe::just!(result, "passing") }
);

design!(Context, "errframe, context", errframe::Error, |failure| failure.into(), |result| {
    errframe::Context::context(result, "passing")?
});

design!(Whereat, "whereat", whereat::At<Failure>, |failure| whereat::at(failure), |result| {
    whereat::ResultAtExt::at(result)?
});

design!(Tracerr, "tracerr", tracerr::Traced<Failure>, |failure| tracerr::new!(failure), |result| {
    result.map_err(tracerr::wrap!())?
});

design!(
    ErrorStack,
    "error-stack",
    error_stack::Report<Failure>,
    |failure| failure.into(),
    |result| { error_stack::ResultExt::change_context(result, Failure(0))? }
);

design!(Exn, "exn", exn::Exn<Failure>, |failure| failure.into(), |result| {
    exn::ResultExt::or_raise(result, || Failure(0))?
});

design!(Rootcause, "rootcause", rootcause::Report<Failure>, |failure| failure.into(), |result| {
    rootcause::prelude::ResultExt::context(result, Failure(0))?
});

/// A boxed layer per hop, with snafu's implicit location.
#[derive(Debug, snafu::Snafu)]
pub enum Layer {
    Origin {
        source: Failure,
        #[snafu(implicit)]
        location: snafu::Location,
    },
    Passed {
        #[snafu(source(from(Layer, Box::new)))]
        source: Box<Layer>,
        #[snafu(implicit)]
        location: snafu::Location,
    },
}

design!(
    Snafu,
    "snafu",
    Layer,
    |failure| snafu::IntoError::into_error(OriginSnafu, failure),
    |result| { snafu::ResultExt::context(result, PassedSnafu)? }
);

macro_rules! rethrow {
    ($design:ident, $stored:ty, $store:expr, $rethrow:expr) => {
        impl Rethrow for $design {
            type Stored = $stored;

            fn store(error: Self::Error) -> $stored {
                $store(error)
            }

            #[inline(always)]
            fn rethrow(stored: &$stored) -> Self::Error {
                $rethrow(stored.clone())
            }
        }
    };
}

rethrow!(Anyhow, Arc<anyhow::Error>, Arc::new, anyhow::Error::msg);
rethrow!(AnyhowInArc, Arc<anyhow::Error>, std::convert::identity, std::convert::identity);
rethrow!(Tracerr, tracerr::Traced<Failure>, std::convert::identity, std::convert::identity);

// `At` is not `Clone`, so the stored trace stays behind and a new one starts.
rethrow!(Whereat, Arc<whereat::At<Failure>>, Arc::new, |stored: Arc<whereat::At<Failure>>| {
    whereat::at(*stored.error())
});

rethrow!(
    Rootcause,
    rootcause::Report<Failure, rootcause::markers::Cloneable>,
    rootcause::Report::into_cloneable,
    |stored| rootcause::Report::context(stored, Failure(0))
);
