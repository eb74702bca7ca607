//! An error's messages and frames, as Sentry's list of exceptions.

use std::path::Path;
use std::slice;

use errframe::{Error, ErrorFrame};
use sentry_core::protocol::{Exception, Frame, Map, Mechanism, Stacktrace, Value};

use crate::details::Details;
use crate::limits::{Limits, MAX_EXCEPTIONS, MAX_FRAMES, MAX_NAME, MAX_TEXT};

/// The most messages of one chain, which leaves room for the branches of a join at its end.
const MAX_CHAIN: usize = MAX_EXCEPTIONS / 2;

/// How many joins may lie around one that is shown. Deeper ones would crowd out their failures.
const MAX_DEPTH: usize = 8;

/// Returns the exceptions, origins first, and whether the failure came from a cache's store.
pub fn of(error: &Error, limits: &mut Limits) -> (Vec<Exception>, bool) {
    // Each comes before its causes, so its index is its id, and the outermost has 0.
    let mut listed: Vec<(Exception, Vec<ErrorFrame<'_>>)> = Vec::new();
    let mut is_cached = false;
    // For each join around the next error, its remaining branches and the id of their parent.
    let mut joins = vec![(slice::from_ref(error).iter(), None)];
    while let Some((branches, parent)) = joins.last_mut() {
        let (Some(error), mut parent) = (branches.next(), *parent) else {
            joins.pop();
            continue;
        };
        let room = MAX_CHAIN.min(MAX_EXCEPTIONS - listed.len());
        let is_join = !error.branches().is_empty();
        if room == 0 {
            limits.has_cut = true;
            break;
        } else if is_join && joins.len() > MAX_DEPTH {
            limits.has_cut = true;
        } else {
            let mut headings = error.__headings();
            let has_cached_part = headings.iter().any(|heading| heading.is_cached);
            is_cached |= parent.is_none() && has_cached_part;
            // A join keeps few messages, since its failures are still to come.
            limits.list(&mut headings, if is_join { room.min(4) } else { room });
            let last = listed.len() + headings.len().saturating_sub(1);
            let mut data = parent.map(|_| branch_data(error, has_cached_part, limits));
            for heading in headings {
                let (id, data) = (listed.len(), data.take().unwrap_or_default());
                let is_group = is_join && id == last;
                let ty = heading.type_name.unwrap_or(if is_group { "ErrorGroup" } else { "Error" });
                let exception = Exception {
                    ty: limits.text(ty, MAX_NAME),
                    value: Some(limits.text(heading.message, MAX_TEXT)),
                    mechanism: Some(mechanism(id, parent.replace(id), is_group, data)),
                    ..Exception::default()
                };
                listed.push((exception, heading.frames));
            }
        }
        joins.push((error.branches().iter(), parent));
    }

    let all_fit = listed.iter().map(|(_, frames)| frames.len()).sum::<usize>() <= MAX_FRAMES;
    let max_frames = if all_fit { MAX_FRAMES } else { MAX_FRAMES / listed.len() };
    let exceptions = listed.into_iter().rev().map(|(exception, frames)| Exception {
        stacktrace: stacktrace(frames, max_frames, limits),
        ..exception
    });
    (exceptions.collect(), is_cached)
}

/// The details of a branch cannot be tags of the event, since other branches have other values.
fn branch_data(branch: &Error, is_cached: bool, limits: &mut Limits) -> Map<String, Value> {
    let Details { kind, fields, help } = Details::of(branch, limits);
    let fields = fields.into_iter().map(|(name, value)| (format!("field.{name}"), value.into()));
    let help = (!help.is_empty()).then(|| ("help".into(), help.join("\n").into()));
    let cached = is_cached.then(|| ("cached".into(), true.into()));
    fields.chain(help).chain(cached).chain([("kind".into(), kind.into())]).collect()
}

/// The protocol has these keys beside `data`, but `Mechanism` has no fields for them.
fn mechanism(
    id: usize,
    parent: Option<usize>,
    is_group: bool,
    mut data: Map<String, Value>,
) -> Mechanism {
    data.insert("exception_id".into(), id.into());
    data.extend(parent.map(|parent| ("parent_id".into(), parent.into())));
    data.extend(is_group.then(|| ("is_exception_group".into(), true.into())));
    let ty = if parent.is_some() { "chained" } else { "errframe" };
    Mechanism { ty: ty.into(), handled: Some(true), data, ..Mechanism::default() }
}

fn stacktrace(
    mut path: Vec<ErrorFrame<'_>>,
    max: usize,
    limits: &mut Limits,
) -> Option<Stacktrace> {
    let frames_omitted = limits.list(&mut path, max).map(|(start, end)| (start as u64, end as u64));
    let frames = path.iter().map(|frame| Frame {
        function: frame.function().map(|function| limits.text(function, MAX_NAME)),
        filename: Some(limits.text(frame.file(), MAX_NAME)),
        lineno: Some(frame.line().into()),
        colno: Some(frame.column().into()),
        context_line: frame.code().map(|code| limits.text(code, MAX_NAME)),
        // Cargo gives the files of a workspace relative paths, and those of a dependency absolute
        // ones. The client's `in_app_include` decides about those.
        in_app: Path::new(frame.file()).is_relative().then_some(true),
        ..Frame::default()
    });
    let frames: Vec<_> = frames.collect();
    (!frames.is_empty()).then(|| Stacktrace { frames, frames_omitted, ..Stacktrace::default() })
}
