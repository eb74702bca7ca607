//! Which attributes to put on or take off, and what to say about the rest.

use std::path::Path;

use super::dependency::Dependency;
use super::fallible::ResultNames;
use super::outline::Spot;
use super::sources::{Source, Sources, User};
use super::text::{self, Edit};
use super::{place, shown};

#[derive(Default)]
pub struct Plan<'a> {
    pub changes: Vec<Change<'a>>,
    /// What is left alone although it can fail.
    pub notes: Vec<String>,
}

pub struct Change<'a> {
    pub path: &'a Path,
    /// The file as it will be.
    pub text: String,
    /// The line of each changed item, in the file as it is.
    pub lines: Vec<usize>,
}

impl<'a> Plan<'a> {
    fn edit(&mut self, path: &'a Path, source: &Source<'_>, edits: Vec<(usize, Edit)>) {
        let (mut lines, edits): (Vec<_>, Vec<_>) = edits.into_iter().unzip();
        lines.sort_unstable();
        if !edits.is_empty() {
            self.changes.push(Change { path, text: text::apply(&source.text, edits), lines });
        }
    }
}

fn selected<'a, 'c>(sources: &'a Sources<'c>) -> impl Iterator<Item = (&'a Path, &'a Source<'c>)> {
    (sources.files.iter())
        .filter(|(_, source)| source.users.iter().any(|user| user.krate.is_selected))
        .map(|(path, source)| (path.as_path(), source))
}

pub fn add<'a>(sources: &'a Sources<'_>) -> Plan<'a> {
    // Names are learnt from the whole workspace, so that `-p` does not change what can fail.
    let outlines = (sources.files.values())
        .filter(|source| source.users.iter().any(|user| user.krate.is_product))
        .map(|source| &source.outline);
    let functions = outlines.clone().flat_map(|one| &one.groups).flat_map(|one| &one.functions);
    let results = ResultNames::learn(
        outlines.clone().flat_map(|one| &one.names.types),
        outlines.flat_map(|one| &one.names.aliases),
        functions.map(|function| &function.signs),
    );

    let mut plan = Plan::default();
    for (path, source) in selected(sources) {
        let mut spots: Vec<Spot> = Vec::new();
        for group in &source.outline.groups {
            let fallible = group.functions.iter().filter(|one| results.can_fail(&one.signs));
            let (constant, traceable): (Vec<_>, Vec<_>) = fallible.partition(|one| one.is_const);
            for function in constant {
                let place = place(path, function.spot.line);
                plan.notes.push(format!("{place}: left alone: a `const fn` cannot be traced"));
            }
            match group.whole {
                Some(whole) if !traceable.is_empty() => spots.push(whole),
                _ => spots.extend(traceable.iter().map(|function| function.spot)),
            }
        }
        keep_outermost(&mut spots);
        for call in &source.outline.macro_calls {
            let hidden = if call.hides_module {
                "the modules that are declared by"
            } else if call.returned_names.iter().any(|name| results.contains(name)) {
                "the functions inside"
            } else {
                continue;
            };
            plan.notes.push(format!(
                "{}: left alone: {hidden} `{}!`; trace those by hand, and write \
                 `// errframe: skip` above the macro",
                place(path, call.line),
                call.name,
            ));
        }
        match attribute_for(&source.users) {
            Ok(attribute) => {
                let insert = |spot: &Spot| text::insertion(&source.text, spot.offset, &attribute);
                plan.edit(path, source, spots.iter().map(|at| (at.line, insert(at))).collect());
            }
            Err(_) if spots.is_empty() => {}
            Err(reason) => plan.notes.push(format!("{}: left alone: {reason}", shown(path))),
        }
    }
    plan
}

/// An attribute also traces the functions that are nested in its item.
fn keep_outermost(spots: &mut Vec<Spot>) {
    spots.sort_by_key(|spot| spot.offset);
    spots.dedup_by(|spot, earlier| spot.offset < earlier.end);
}

/// Spells the attribute so that it compiles in every crate that has the file, or says why none does.
fn attribute_for(users: &[User<'_>]) -> Result<String, String> {
    if let Some(user) = users.iter().find(|user| user.krate.dependencies.is_empty()) {
        return Err(format!("{} has it too, and does not depend on errframe", user.krate.title));
    }
    let is_everywhere = |wanted: &&Dependency| {
        users.iter().all(|user| user.krate.dependencies.iter().any(|one| one.covers(wanted)))
    };
    let Some(shared) = users.iter().flat_map(|user| &user.krate.dependencies).find(is_everywhere)
    else {
        let titles: Vec<_> = users.iter().map(|user| user.krate.title.as_str()).collect();
        let titles = titles.join(" and ");
        return Err(format!("{titles} share it; make them depend on errframe in the same way"));
    };
    let name = &shared.name;
    let absolute = users.iter().any(|user| user.hidden.contains(&name.as_str()));
    // In edition 2015, a leading `::` starts at the crate's own root.
    let is_out_of_reach =
        |user: &&User<'_>| user.krate.is_edition_2015 && !user.extern_crates.contains(name);
    match users.iter().find(is_out_of_reach) {
        Some(User { krate, .. }) if absolute => Err(format!(
            "the name `{name}` is shadowed; add `extern crate {name};` to {}, or rename the \
             dependency",
            shown(&krate.root),
        )),
        _ => Ok(shared.attribute(absolute)),
    }
}

pub fn remove<'a>(sources: &'a Sources<'_>) -> Plan<'a> {
    // These two are tried in any case, since the dependency may be gone already.
    let usual = ["errframe", "anyhow"].map(Dependency::always);
    let mut plan = Plan::default();
    for (path, source) in selected(sources) {
        let spellings: Vec<_> = (source.users.iter())
            .flat_map(|user| &user.krate.dependencies)
            .chain(&usual)
            .flat_map(|dependency| [false, true].map(|absolute| dependency.attribute(absolute)))
            .collect();
        let edits = (source.outline.attributes.iter())
            .filter(|(range, _)| spellings.iter().any(|ours| *ours == source.text[range.clone()]))
            .map(|(range, line)| (*line, text::removal(&source.text, range.clone())));
        plan.edit(path, source, edits.collect());
    }
    plan
}
