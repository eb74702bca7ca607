//! Finds the files that a source file names, from its text alone.
//!
//! This is a quick guess. It may name too much, as in a comment, which is harmless. Where it names too
//! little, as with a name that a macro makes, the compiler fails and is asked for the true list.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub enum Mention<'a> {
    /// A module, or a file for `include!`.
    Code(PathBuf),
    /// A file for `include_str!` or `include_bytes!`.
    Data(PathBuf),
    /// `include!(concat!(env!("OUT_DIR"), "/name.rs"))`, with the text of that `env!(…)`.
    Generated { folder: PathBuf, file: PathBuf, env_call: &'a str, include_call: &'a str },
}

/// `cfgs` are the conditions that cargo has turned on, as `test` or `feature="std"`.
pub fn mentions<'a>(file: &Path, text: &'a str, cfgs: &[String]) -> Vec<Mention<'a>> {
    let beside = file.parent().unwrap_or(file);
    // Where a module's file is depends on how this one was reached, so each place is tried.
    let mut folders = vec![beside.to_owned(), file.with_extension("")];
    let mut found = Vec::new();
    let words = ["mod", "path", "include"].into_iter().flat_map(|word| text.match_indices(word));
    let mut starts: Vec<_> = words.map(|(start, _)| start).collect();
    let unused = turned_off(text, cfgs);
    starts.retain(|start| !unused.iter().any(|bytes| bytes.contains(start)));
    starts.sort_unstable();
    for at in starts.into_iter().map(|start| Cursor(&text[start..])) {
        if let Some((name, after)) = at.skip("mod").and_then(Cursor::name) {
            let inner = folders.iter().map(|folder| folder.join(name));
            if after.skip(";").is_some() {
                let files = inner.flat_map(|it| [it.with_extension("rs"), it.join("mod.rs")]);
                found.extend(files.map(Mention::Code));
            } else if after.skip("{").is_some() {
                folders.extend(inner.filter(|it| it.is_dir()).collect::<Vec<_>>());
            }
        } else if let Some((name, _)) = at.skip("path =").and_then(Cursor::string) {
            let files = folders.iter().map(|folder| folder.join(name));
            found.extend(files.filter(|_| name.ends_with(".rs")).map(Mention::Code));
        } else if let Some(argument) = at.skip("include ! (") {
            let literal = argument.string().map(|(name, _)| Mention::Code(beside.join(name)));
            found.extend(literal.or_else(|| generated(at, argument)));
        } else if let Some(argument) = at.skip("include_str ! (").or(at.skip("include_bytes ! (")) {
            found.extend(argument.string().map(|(name, _)| Mention::Data(beside.join(name))));
            if argument.0.split(';').next().is_some_and(|call| call.contains("file!()")) {
                found.push(Mention::Data(file.to_owned()));
            }
        }
    }
    found
}

/// Returns the bytes of each `mod name;` whose attributes begin with a plain condition that is off.
fn turned_off(text: &str, cfgs: &[String]) -> Vec<Range<usize>> {
    let declaration = |(start, opening): (usize, &str)| {
        let (condition, rest) = text[start + opening.len()..].split_once(")]")?;
        let condition = condition.replace(' ', "");
        let is_cargos =
            ["docsrs", "test"].contains(&&*condition) || condition.starts_with("feature=");
        let end = text.len() - rest.len() + rest.find([';', '{'])?;
        (is_cargos && !cfgs.contains(&condition) && text[end..].starts_with(';'))
            .then_some(start..end)
    };
    text.match_indices("\n#[cfg(").filter_map(declaration).collect()
}

/// Tells whether `root` and the code that it may lead to come to more than so many bytes.
pub fn has_more_code_than(root: &Path, cfgs: &[String], bytes: usize) -> bool {
    let (mut unread, mut seen, mut total) = (vec![root.to_owned()], BTreeSet::new(), 0);
    while let Some(file) = unread.pop().filter(|_| total <= bytes) {
        if fs::canonicalize(&file).is_ok_and(|real| seen.insert(real))
            && let Ok(text) = fs::read_to_string(&file)
        {
            total += text.len();
            unread.extend(mentions(&file, &text, cfgs).into_iter().filter_map(|it| match it {
                Mention::Code(file) | Mention::Generated { file, .. } => Some(file),
                Mention::Data(_) => None,
            }));
        }
    }
    total > bytes
}

fn generated<'a>(include: Cursor<'a>, argument: Cursor<'a>) -> Option<Mention<'a>> {
    let env_call = argument.skip("concat ! (")?;
    let (variable, after) = env_call.skip("env ! (")?.string()?;
    let after_env_call = after.skip(")")?;
    let (name, end) = after_env_call.skip(",")?.string()?;
    let folder = env::var(variable).ok()?;
    Some(Mention::Generated {
        file: format!("{folder}{name}").into(),
        folder: folder.into(),
        env_call: env_call.until(after_env_call).trim_start(),
        include_call: include.until(end),
    })
}

/// The text from some place on.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    /// Steps over `tokens`, which are given with spaces between them.
    fn skip(self, tokens: &str) -> Option<Self> {
        tokens.split(' ').try_fold(self.0, |rest, it| rest.trim_start().strip_prefix(it)).map(Self)
    }

    fn name(self) -> Option<(&'a str, Self)> {
        let rest = self.0.strip_prefix(char::is_whitespace)?.trim_start().trim_start_matches("r#");
        let (name, rest) = rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_')?);
        (!name.is_empty()).then_some((name, Self(rest)))
    }

    fn string(self) -> Option<(&'a str, Self)> {
        let (string, rest) = self.skip("\"")?.0.split_once('"')?;
        Some((string, Self(rest)))
    }

    fn until(self, end: Self) -> &'a str {
        &self.0[..self.0.len() - end.0.len()]
    }
}
