//! What the package's source files say that a function's own tokens cannot.
//!
//! An attribute sees neither the definition of a macro nor that of an alias. It could assume the worst of
//! each, but then every function that calls a macro would run as a closure. So this searches the text.
//! That need not be exact: a body runs as well in a closure as outside one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

use proc_macro2::Span;

#[derive(Default)]
pub struct Package {
    /// The text of the rules of each `macro_rules!`, without comments and strings.
    macros: HashMap<String, String>,
    /// Some type of the package could be an alias of a `Traced`.
    pub may_use_traced: bool,
}

impl Package {
    /// Returns the package that `token` is written in.
    pub fn around(token: Span) -> Rc<Self> {
        thread_local! {
            static READ: RefCell<HashMap<Vec<PathBuf>, Rc<Package>>> = RefCell::default();
        }
        let Some(file) = token.unwrap().local_file().and_then(|file| file.canonicalize().ok())
        else {
            return Rc::new(Self { may_use_traced: true, ..Self::default() });
        };
        READ.with_borrow_mut(|read| {
            let package = read.entry(roots(file)).or_insert_with_key(|roots| {
                let mut package = Self::default();
                roots.iter().for_each(|root| package.read(root));
                Rc::new(package)
            });
            Rc::clone(package)
        })
    }

    pub fn defines(&self, name: &str) -> bool {
        self.macros.contains_key(name)
    }

    /// Tells whether the package's macro `name`, or one that it calls, has a `?` or a `return`.
    pub fn may_return(&self, name: &str) -> bool {
        let (mut names, mut next) = (vec![name], 0);
        while let Some(name) = names.get(next) {
            next += 1;
            let Some(rules) = self.macros.get(*name) else { continue };
            for word in rules.split(|it| !is_in_name(it)) {
                if word == "return" || word == "try" {
                    return true;
                } else if self.defines(word) && !names.contains(&word) {
                    names.push(word);
                }
            }
            if rules.contains('?') {
                return true;
            }
        }
        false
    }

    fn read(&mut self, path: &Path) {
        if let Ok(entries) = fs::read_dir(path) {
            let entries = entries.flatten().map(|entry| entry.path());
            // A link to a folder could lead in a circle.
            for path in entries.filter(|path| !(path.is_symlink() && path.is_dir())) {
                if path.is_dir() || path.extension().is_some_and(|extension| extension == "rs") {
                    self.read(&path);
                }
            }
        } else if let Ok(text) = fs::read_to_string(path) {
            self.may_use_traced |= text.contains("Traced");
            for definition in text.split("macro_rules!").skip(1).map(str::trim_start) {
                let (name, rest) =
                    definition.split_at(definition.find(|it| !is_in_name(it)).unwrap_or(0));
                let rules = rules(rest);
                // In errframe's own tests, its macros are the package's.
                if !name.is_empty() && !rules.contains("__private_0_1_2") {
                    self.macros.entry(name.to_owned()).or_default().push_str(&rules);
                }
            }
        }
    }
}

/// Returns `src`, and the folder beside it that holds `file`. Outside a package there is only the file.
fn roots(file: PathBuf) -> Vec<PathBuf> {
    let package =
        env::var_os("CARGO_MANIFEST_DIR").and_then(|it| Path::new(&it).canonicalize().ok());
    let top = file.ancestors().find(|path| path.parent() == package.as_deref());
    // A generated file lies among all that cargo has built.
    let top = top.filter(|top| !top.join("CACHEDIR.TAG").exists());
    let (Some(package), Some(top)) = (&package, top) else { return vec![file] };
    let mut roots = vec![package.join("src"), top.to_owned()];
    roots.dedup();
    roots
}

/// Returns the bracketed text that `text` starts with, without comments, strings, and the `?` of `$(…)?`.
fn rules(text: &str) -> String {
    let (mut rules, mut rest) = (String::new(), text.chars());
    // For each open bracket, whether it is that of a repetition.
    let mut open = Vec::new();
    while let Some(character) = rest.next() {
        match character {
            '"' => {
                while let Some(inner) = rest.next().filter(|inner| *inner != '"') {
                    if inner == '\\' {
                        rest.next();
                    }
                }
            }
            '\'' if rest.clone().nth(1) == Some('\'') => _ = rest.nth(1),
            '/' if rest.as_str().starts_with('/') => _ = rest.find(|inner| *inner == '\n'),
            '(' | '[' | '{' => open.push(rules.ends_with('$')),
            ')' | ']' | '}' => {
                if open.pop() == Some(true) && rest.as_str().starts_with('?') {
                    rest.next();
                }
                if open.is_empty() {
                    break;
                }
            }
            // Not the operator, but `?Sized`, or the `?value` of a logging macro.
            '?' if rules.trim_end().ends_with([':', '+', '=', ',', '(']) => continue,
            _ => {}
        }
        rules.push(character);
    }
    rules
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
