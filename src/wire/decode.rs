//! From a list of nodes that has been checked to an error.

use alloc::sync::Arc;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, de};

use super::document;
use super::read::NodeList;
use crate::error::{Detail, Error};

/// Reads an error that prints the same report as the one that was written, and takes new frames
/// like any other. It has no typed cause to downcast to, and no attachments.
///
/// ```
/// use errframe::{Error, ErrorKind, format_err};
///
/// let sent = format_err!(kind: ErrorKind::TimedOut, "no reply");
/// let received: Error = serde_json::from_str(&serde_json::to_string(&sent).unwrap()).unwrap();
///
/// assert_eq!(received.kind(), ErrorKind::TimedOut);
/// assert_eq!(format!("{received:?}"), format!("{sent:?}"));
/// assert_eq!(received.context("asking the worker").frames().len(), 2);
/// ```
///
/// Input is refused if it has an unknown version, a bad reference, over 4,000,000 nodes, frames or
/// branches, or over 512 MiB of text. errframe's own time and memory are linear in its length.
///
/// When input comes from a stream, cap the bytes that you read too: the format buffers each string
/// before errframe sees it.
impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let list = document::read(deserializer)?;
        list.check_all_used()?;
        build(list).ok_or_else(|| de::Error::custom("the error has no nodes"))
    }
}

/// Returns the error that starts at the last node.
fn build(list: NodeList) -> Option<Error> {
    let NodeList { mut document, pending, branches, .. } = list;
    document.text.shrink_to_fit();
    document.nodes.shrink_to_fit();
    document.sites.shrink_to_fit();
    let document = Arc::new(document);
    let is_blank = |index: usize| {
        let own = &pending[index];
        own.adds_only_details(&document.nodes[index]) && own.field[0].or(own.help).is_none()
    };

    let mut errors: Vec<Error> = Vec::with_capacity(pending.len());
    for (index, own) in pending.iter().enumerate() {
        let error_at = |index: &u32| errors[*index as usize].clone();
        let mut error = match &own.tail {
            Some(tail) if is_blank(index) && is_blank(*tail as usize) => {
                error_at(tail).with_cache_mark()
            }
            Some(tail) if own.adds_only_details(&document.nodes[index]) => error_at(tail),
            tail => {
                let joined = &branches[own.branches.start as usize..own.branches.end as usize];
                let (tail, joined) = (tail.as_ref().map(error_at), joined.iter().map(error_at));
                Error::decoded(document.clone(), index, own.kind, tail, joined.collect())
            }
        };
        if let [Some(name), Some(value)] = own.field.map(|span| document.text_at(span)) {
            error = error.with_detail(Detail::Field { name, value });
        }
        if let Some(help) = document.text_at(own.help) {
            error = error.with_detail(Detail::Help(help));
        }
        errors.push(error);
    }
    errors.pop()
}
