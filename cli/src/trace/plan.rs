//! Which attributes to put on or take off, and what to say about the rest.

use std::path::Path;
use std::rc::Rc;

use cargo_metadata::Edition;
use errframe_syntax::fallible::ResultNames;

use super::dependency::Dependency;
use super::outline::{ItemPlace, SyntaxError};
use super::own_files::OwnFiles;
use super::sources::{CrateFacts, Source, Sources};
use super::text::{self, Edit};
use super::workspace::Crate;
use super::{Outcome, place, shown};

const SKIP_ADVICE: &str = "or write `// errframe: skip` above its `mod`. No file was changed.";

#[derive(Default)]
pub struct Plan<'a> {
    pub changes: Vec<Change<'a>>,
    pub notes: Vec<String>,
    /// How many of the notes are of code that may fail and is left untraced.
    pub gaps: usize,
    pub has_traced_items: bool,
}

pub struct Change<'a> {
    pub path: &'a Path,
    /// The file as it will be.
    pub text: String,
    /// The line of each changed item, in the file as it is.
    pub lines: Vec<usize>,
}

pub fn add<'a>(
    sources: &'a Sources<'_>,
    crates: &[&Crate],
    own: &OwnFiles<'_>,
) -> Outcome<Plan<'a>> {
    let results = result_names(sources);
    let mut plan = Plan::default();
    for (path, source) in &sources.files {
        let mut compilers = source.compiled_by.iter();
        if !compilers.any(|one| crates.iter().any(|krate| std::ptr::eq(*krate, one.krate))) {
            continue;
        }
        plan.has_traced_items |= source.outline.has_traced_items;
        let items = items_to_trace(source, &results);
        if plan.leaves_file(path, source, own, !items.is_empty())? {
            continue;
        }
        plan.note_gaps(path, source, &results);
        plan.note_idle_comments(path, source, &items);
        match attribute_for(&source.compiled_by) {
            Ok(attribute) => {
                let insert = |at| text::insertion(&source.text, at, &attribute);
                plan.edit(path, source, items.iter().map(|it| (it.line, insert(it.insert_at))));
            }
            Err(_) if items.is_empty() => {}
            Err(reason) => plan.gap(format!("{}: left alone: {reason}", shown(path))),
        }
    }
    Ok(plan)
}

pub fn remove<'a>(sources: &'a Sources<'_>, own: &OwnFiles<'_>) -> Outcome<Plan<'a>> {
    // These two are tried in any case, since the dependency may be gone already.
    let usual = ["errframe", "anyhow"].map(Dependency::always);
    let mut plan = Plan::default();
    for (path, source) in &sources.files {
        let dependencies = source.compiled_by.iter().flat_map(|one| &one.krate.dependencies);
        let spellings: Vec<_> =
            dependencies.chain(&usual).flat_map(Dependency::spellings).collect();
        let edits: Vec<_> = (source.outline.attributes.iter())
            .filter(|(range, _)| spellings.iter().any(|ours| *ours == source.text[range.clone()]))
            .map(|(range, line)| (*line, text::removal(&source.text, range.clone())))
            .collect();
        if source.compiled_by.iter().any(|one| one.krate.is_selected)
            && !plan.leaves_file(path, source, own, !edits.is_empty())?
        {
            plan.edit(path, source, edits.into_iter());
        }
    }
    Ok(plan)
}

impl<'a> Plan<'a> {
    fn edit(
        &mut self,
        path: &'a Path,
        source: &Source<'_>,
        edits: impl Iterator<Item = (usize, Edit)>,
    ) {
        let (mut lines, edits): (Vec<_>, Vec<_>) = edits.unzip();
        lines.sort_unstable();
        if !edits.is_empty() {
            self.changes.push(Change { path, text: text::apply(&source.text, edits), lines });
        }
    }

    fn gap(&mut self, note: String) {
        self.notes.push(note);
        self.gaps += 1;
    }

    /// Returns whether the whole file is left alone. It fails if the user has to mend it first.
    fn leaves_file(
        &mut self,
        path: &Path,
        source: &Source<'_>,
        own: &OwnFiles<'_>,
        has_edits: bool,
    ) -> Outcome<bool> {
        let syntax_error = source.outline.syntax_error.as_ref();
        if let Some(reason) = own.reason_to_leave(path, &source.text) {
            if has_edits || syntax_error.is_some() || source.read_error.is_some() {
                self.gap(format!("{}: left alone: {reason}", shown(path)));
            }
            return Ok(true);
        }
        if let Some(error) = &source.read_error {
            return Err(format!(
                "cannot read {}: {error}\nPut that right, {SKIP_ADVICE}",
                shown(path)
            ));
        }
        let Some(SyntaxError { line, column, message }) = syntax_error else { return Ok(false) };
        let place = format!("{}:{column}", place(path, *line));
        // The attribute has the same parser, which refuses `async` as a name, or a bare `Fn()` type.
        match source.compiled_by.iter().map(|one| one.krate.edition).min() {
            Some(edition) if edition < Edition::E2021 => self.gap(format!(
                "{place}: left alone: the attribute cannot read this syntax of edition {edition} \
                 ({message}); run `cargo fix --edition`, and then `cargo fix --allow-dirty`",
            )),
            _ => {
                return Err(format!(
                    "cannot parse {place}: {message}\nFix the file (`cargo check` says more), \
                     {SKIP_ADVICE}"
                ));
            }
        }
        Ok(true)
    }

    fn note_gaps(&mut self, path: &Path, source: &Source<'_>, results: &ResultNames) {
        let outline = &source.outline;
        let mut gaps = Vec::new();
        for function in outline.untraced.iter().flat_map(|group| &group.functions) {
            if function.is_const && results.can_fail(&function.signs) {
                let why = "left alone: a `const fn` cannot be traced";
                gaps.push((function.place.line, why.to_owned()));
            }
        }
        for call in &outline.macro_calls {
            let hidden = if call.hides_file {
                "not seen: the files that are named by"
            } else if call.returned_names.iter().any(|name| results.contains(name)) {
                "left alone: the functions inside"
            } else {
                continue;
            };
            let advice = "trace those by hand, and write `// errframe: skip` above the macro";
            gaps.push((call.line, format!("{hidden} `{}!`; {advice}", call.name)));
        }
        for line in &outline.unknown_includes {
            gaps.push((
                *line,
                "not seen: only a build can tell the file of this `include!`".into(),
            ));
        }
        for (line, tried) in &source.missing_files {
            gaps.push((*line, format!("not seen: cannot find {tried}")));
        }
        gaps.sort();
        gaps.iter().for_each(|(line, why)| self.gap(format!("{}: {why}", place(path, *line))));
    }

    fn note_idle_comments(&mut self, path: &Path, source: &Source<'_>, items: &[ItemPlace]) {
        for line in &source.outline.idle_comments {
            self.notes.push(format!(
                "{}: this comment skips nothing: write `// errframe: skip` on a line of its own, \
                 above a function, an `impl`, a trait or a `mod`",
                place(path, *line),
            ));
        }
        for skipped in &source.outline.skipped {
            if skipped.is_inside_traced || items.iter().any(|item| item.covers(&skipped.place)) {
                self.notes.push(format!(
                    "{}: the comment does not skip this item, which is traced with the one around it",
                    place(path, skipped.place.line),
                ));
            }
        }
    }
}

/// Learns from the whole workspace, so that `-p` does not change what can fail.
fn result_names(sources: &Sources<'_>) -> ResultNames {
    let outlines = (sources.files.values())
        .filter(|source| source.compiled_by.iter().any(|one| one.krate.kind.is_shipped()))
        .map(|source| &source.outline);
    let functions = outlines.clone().flat_map(|one| &one.untraced).flat_map(|one| &one.functions);
    ResultNames::learn(
        outlines.clone().flat_map(|one| &one.names.types),
        outlines.flat_map(|one| &one.names.aliases),
        functions.map(|function| &function.signs),
    )
}

fn items_to_trace(source: &Source<'_>, results: &ResultNames) -> Vec<ItemPlace> {
    let mut items = Vec::new();
    for group in &source.outline.untraced {
        let mut fallible = (group.functions.iter())
            .filter(|function| !function.is_const && results.can_fail(&function.signs))
            .peekable();
        match group.whole {
            Some(whole) if fallible.peek().is_some() => items.push(whole),
            _ => items.extend(fallible.map(|function| function.place)),
        }
    }
    items.sort_by_key(|item| (item.inside_macro, item.insert_at));
    items.dedup_by(|item, earlier| earlier.covers(item));
    items
}

/// Spells the attribute so that it compiles in every crate that has the file, or says why none does.
fn attribute_for(crates: &[Rc<CrateFacts<'_>>]) -> Result<String, String> {
    if let Some(one) = crates.iter().find(|one| one.krate.dependencies.is_empty()) {
        return Err(format!("{} has it too, and does not depend on errframe", one.krate.title));
    }
    let is_everywhere = |wanted: &&Dependency| {
        crates.iter().all(|one| one.krate.dependencies.iter().any(|it| it.covers(wanted)))
    };
    let Some(shared) = crates.iter().flat_map(|one| &one.krate.dependencies).find(is_everywhere)
    else {
        let titles: Vec<_> = crates.iter().map(|one| one.krate.title.as_str()).collect();
        let titles = titles.join(" and ");
        return Err(format!("{titles} share it; make them depend on errframe in the same way"));
    };
    let name = &shared.name;
    let absolute = crates.iter().any(|one| one.shadowed.contains(&name.as_str()));
    // In edition 2015, a leading `::` starts at the crate's own root.
    let out_of_reach = (crates.iter())
        .find(|one| one.krate.edition == Edition::E2015 && !one.extern_crates.contains(name));
    match out_of_reach {
        Some(one) if absolute => Err(format!(
            "the name `{name}` is shadowed; add `extern crate {name};` to {}, or rename the \
             dependency",
            shown(&one.krate.root),
        )),
        _ => Ok(shared.attribute(absolute)),
    }
}
