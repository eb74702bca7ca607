//! Which crates can have errframe's errors pass through them. In any other the attribute compiles
//! and records nothing, since only those errors have room for frames.

use cargo_metadata::{DependencyKind, Package};

use super::advice::NO_EDIT;
use super::dependency::FACADE;
use super::sources::Sources;
use super::workspace::{Crate, Kind, Workspace};
use super::{Outcome, note};

/// Returns the selected crates that may record something. It fails if there is none.
pub fn crates_to_trace<'a>(
    workspace: &'a Workspace,
    sources: &Sources<'_>,
) -> Outcome<Vec<&'a Crate>> {
    let (mut recording, mut silent) = (Vec::new(), Vec::new());
    for krate in workspace.crates.iter().filter(|krate| krate.is_selected) {
        let can_record = meets_errors(krate, workspace, sources, &mut Vec::new())?;
        if can_record { &mut recording } else { &mut silent }.push(krate);
    }
    let complaint = |krate: &Crate| {
        format!("{} uses none of errframe's errors, so nothing will be recorded", krate.title)
    };
    if !recording.is_empty() {
        silent.iter().for_each(|krate| note(format!("{} there: left alone", complaint(krate))));
        return Ok(recording);
    }
    let Some(first) = silent.first() else {
        return Err("there is no library or program to trace".to_owned());
    };
    let package = &workspace.metadata[&first.package];
    if workspace.has_real_anyhow(package)? {
        return Err(workspace.how_to_get_errframe(package)?);
    }
    Err(format!("{}. {NO_EDIT}", complaint(first)))
}

/// Returns whether the crate names errframe's errors, or may be handed them by a library.
fn meets_errors<'a>(
    krate: &'a Crate,
    workspace: &'a Workspace,
    sources: &Sources<'_>,
    asked: &mut Vec<&'a Crate>,
) -> Outcome<bool> {
    if asked.iter().any(|other| std::ptr::eq(*other, krate)) {
        return Ok(false);
    }
    asked.push(krate);
    if sources.crates.iter().any(|one| std::ptr::eq(one.krate, krate) && one.names_errors) {
        return Ok(true);
    }

    let package = &workspace.metadata[&krate.package];
    let (mut members, mut foreign) = (vec![package], Vec::new());
    for declared in package.dependencies.iter().filter(|one| one.kind == DependencyKind::Normal) {
        let is_it = |member: &&Package| member.manifest_path.parent() == declared.path.as_deref();
        if !["errframe", FACADE, "anyhow"].contains(&&*declared.name) {
            match workspace.metadata.packages.iter().find(is_it) {
                Some(member) => members.push(member),
                None => foreign.push(&declared.name),
            }
        }
    }
    for library in workspace.crates.iter().filter(|other| other.kind == Kind::Library) {
        if members.iter().any(|member| member.id == library.package)
            && meets_errors(library, workspace, sources, asked)?
        {
            return Ok(true);
        }
    }
    // Their sources are not read, so one that has errframe at all may pass its errors on.
    for name in foreign {
        let lock = workspace.lock_file()?;
        if lock.dependency(package, name).is_some_and(|locked| lock.leads_to_errframe(locked)) {
            return Ok(true);
        }
    }
    Ok(false)
}
