//! The roles that a user's value can play in an error.

use alloc::boxed::Box;
use core::error::Error as StdError;
use core::fmt::{Debug, Display};

pub(crate) type BoxedError = Box<dyn StdError + Send + Sync + 'static>;

/// A stored message, seen through the traits that its role promises.
#[derive(Clone, Copy)]
pub(crate) enum Payload<'a> {
    /// Says what was being done when the failure beneath it happened.
    Context(&'a (dyn Display + Send + Sync)),
    /// Is the failure, and has no sources.
    Message(&'a dyn Message),
    /// Is the failure, and may have sources.
    Error(&'a (dyn StdError + Send + Sync + 'static)),
}

impl<'a> Payload<'a> {
    pub(crate) fn text(self) -> &'a (dyn Display + Send + Sync) {
        match self {
            Self::Context(context) => context,
            Self::Message(message) => message,
            Self::Error(error) => error,
        }
    }
}

/// What can be an error's message.
pub(crate) trait Message: Display + Debug + Send + Sync {}

impl<M: Display + Debug + Send + Sync> Message for M {}

/// A way to see a `V` as a payload, chosen when the value is stored.
pub(crate) trait Role<V> {
    /// Boxes the value, if it is a standard error.
    const INTO_ERROR: Option<fn(V) -> BoxedError> = None;

    /// Names the value's type, if it is a standard error.
    const TYPE_NAME: Option<fn() -> &'static str> = None;

    /// The role of an error of anyhow's that the value has moved into. It gives no payload if it cannot
    /// show that value alone.
    #[cfg(feature = "anyhow")]
    type InAnyhow: Role<anyhow::Error>;

    /// Returns `None` if the value is a detail, which is not a message.
    fn payload(value: &V) -> Option<Payload<'_>>;

    /// Gives the value the same role in an error of anyhow's, over the messages `beneath` it. Returns
    /// `None` if anyhow has no such role.
    #[cfg(feature = "anyhow")]
    fn into_anyhow(_value: V, _beneath: Option<anyhow::Error>) -> Option<anyhow::Error> {
        None
    }
}

pub(crate) enum AsContext {}

impl<C: Display + Send + Sync + 'static> Role<C> for AsContext {
    #[cfg(feature = "anyhow")]
    type InAnyhow = AsDetail;

    fn payload(context: &C) -> Option<Payload<'_>> {
        Some(Payload::Context(context))
    }

    #[cfg(feature = "anyhow")]
    fn into_anyhow(context: C, beneath: Option<anyhow::Error>) -> Option<anyhow::Error> {
        match beneath {
            Some(error) => Some(error.context(context)),
            None => anyhow::Context::context(None::<()>, context).err(),
        }
    }
}

pub(crate) enum AsMessage {}

impl<M: Message + 'static> Role<M> for AsMessage {
    #[cfg(feature = "anyhow")]
    type InAnyhow = AsDetail;

    fn payload(message: &M) -> Option<Payload<'_>> {
        Some(Payload::Message(message))
    }

    #[cfg(feature = "anyhow")]
    fn into_anyhow(message: M, _: Option<anyhow::Error>) -> Option<anyhow::Error> {
        Some(anyhow::Error::msg(message))
    }
}

pub(crate) enum AsError {}

impl<E: StdError + Send + Sync + 'static> Role<E> for AsError {
    #[cfg(feature = "anyhow")]
    type InAnyhow = AsInner<E>;

    const INTO_ERROR: Option<fn(E) -> BoxedError> = Some(|error| Box::new(error));
    const TYPE_NAME: Option<fn() -> &'static str> = Some(core::any::type_name::<E>);

    fn payload(error: &E) -> Option<Payload<'_>> {
        Some(Payload::Error(error))
    }

    #[cfg(feature = "anyhow")]
    fn into_anyhow(error: E, _: Option<anyhow::Error>) -> Option<anyhow::Error> {
        Some(anyhow::Error::new(error))
    }
}

/// For an `anyhow::Error` that an `E` has moved into. It stands for that `E` alone, without its contexts.
#[cfg(feature = "anyhow")]
pub(crate) struct AsInner<E>(core::marker::PhantomData<E>);

#[cfg(feature = "anyhow")]
impl<E: StdError + Send + Sync + 'static> Role<anyhow::Error> for AsInner<E> {
    const INTO_ERROR: Option<fn(anyhow::Error) -> BoxedError> =
        Some(|error| error.downcast::<E>().map_or_else(BoxedError::from, BoxedError::from));
    const TYPE_NAME: Option<fn() -> &'static str> = Some(core::any::type_name::<E>);

    type InAnyhow = Self;

    fn payload(error: &anyhow::Error) -> Option<Payload<'_>> {
        Some(Payload::Error(error.downcast_ref::<E>()?))
    }

    fn into_anyhow(error: anyhow::Error, _: Option<anyhow::Error>) -> Option<anyhow::Error> {
        Some(error)
    }
}

/// For a box or an `anyhow::Error`, which point to an error without being one.
pub(crate) enum AsPointee {}

impl<P: AsRef<dyn StdError + Send + Sync> + Into<BoxedError> + 'static> Role<P> for AsPointee {
    #[cfg(feature = "anyhow")]
    type InAnyhow = AsDetail;

    const INTO_ERROR: Option<fn(P) -> BoxedError> = Some(P::into);

    fn payload(pointer: &P) -> Option<Payload<'_>> {
        Some(Payload::Error(pointer.as_ref()))
    }

    #[cfg(feature = "anyhow")]
    fn into_anyhow(pointer: P, _: Option<anyhow::Error>) -> Option<anyhow::Error> {
        let mut pointer = Some(pointer);
        let their_own =
            (&mut pointer as &mut dyn core::any::Any).downcast_mut().and_then(Option::take);
        their_own.or_else(|| pointer.map(|boxed| anyhow::Error::from_boxed(boxed.into())))
    }
}

/// For an attachment, a field or a line of help.
pub(crate) enum AsDetail {}

impl<D> Role<D> for AsDetail {
    #[cfg(feature = "anyhow")]
    type InAnyhow = AsDetail;

    fn payload(_: &D) -> Option<Payload<'_>> {
        None
    }
}
