//! How a crate reaches errframe, and so how the attribute is spelled in it.

use cargo_metadata::{DependencyKind, Package};

pub const FACADE: &str = "errframe-anyhow";

/// rustfmt breaks an attribute's arguments into lines when they are wider than this.
const RUSTFMT_ARGUMENTS_WIDTH: usize = 70;

#[derive(Clone, PartialEq)]
pub struct Dependency {
    /// What the code calls it.
    pub name: String,
    /// The `cfg` predicate under which it is there, if it is optional or for some targets only.
    pub condition: Option<String>,
}

impl Dependency {
    pub fn always(name: &str) -> Self {
        Self { name: name.to_owned(), condition: None }
    }

    /// Lists a package's dependencies of the given kinds on one of `providers`, best first.
    pub fn list(package: &Package, kinds: &[DependencyKind], providers: &[&str]) -> Vec<Self> {
        // One name can be declared several times, as for each of two targets.
        let mut names: Vec<(&str, Vec<Option<String>>)> = Vec::new();
        for declared in &package.dependencies {
            if !kinds.contains(&declared.kind) || !providers.contains(&declared.name.as_str()) {
                continue;
            }
            let name = declared.rename.as_ref().unwrap_or(&declared.name);
            let mut needs = Vec::new();
            if let Some(target) = &declared.target {
                // No `cfg` stands for a target that is given by its full name.
                let target = target.to_string();
                let predicate = target.strip_prefix("cfg(").and_then(|rest| rest.strip_suffix(')'));
                let Some(predicate) = predicate else { continue };
                needs.push(predicate.to_owned());
            }
            if declared.optional {
                needs.extend(combine("any", enabling_features(package, name)));
            }
            let condition = combine("all", needs);
            match names.iter_mut().find(|(known, _)| known == name) {
                Some((_, conditions)) => conditions.push(condition),
                None => names.push((name, vec![condition])),
            }
        }
        let mut found: Vec<Self> = (names.into_iter())
            .map(|(name, conditions)| Self {
                name: name.replace('-', "_"),
                condition: (conditions.into_iter().collect::<Option<_>>())
                    .and_then(|conditions| combine("any", conditions)),
            })
            .collect();
        found.sort_by_key(|found| (found.condition.is_some(), found.name != "errframe"));
        found
    }

    /// Returns whether this one is there under the same name wherever `other` is.
    pub fn covers(&self, other: &Self) -> bool {
        self.name == other.name && (self.condition.is_none() || self.condition == other.condition)
    }

    /// Spells the attribute. An `absolute` path finds the crate even where its name is shadowed.
    pub fn attribute(&self, absolute: bool) -> String {
        self.spell(absolute, false)
    }

    /// Returns every spelling that `--remove` takes off. `all` changes nothing of its meaning.
    pub fn spellings(&self) -> [String; 4] {
        [(false, false), (false, true), (true, false), (true, true)]
            .map(|(absolute, with_all)| self.spell(absolute, with_all))
    }

    fn spell(&self, absolute: bool, with_all: bool) -> String {
        let path = format!("{}{}", if absolute { "::" } else { "" }, self.name);
        let (alone, first) = if with_all { ("(all)", "all, ") } else { ("", "") };
        let short = format!("{path}::traced{alone}");
        let long = format!("{path}::traced({first}crate = {path})");
        let call = if self.name == "errframe" { &short } else { &long };
        let Some(condition) = &self.condition else {
            return format!("#[{call}]");
        };
        // rustfmt does not touch an attribute that has a path after `=`, so that one stays a line.
        let fits = condition.len() + ", ".len() + call.len() <= RUSTFMT_ARGUMENTS_WIDTH;
        format!("#[cfg_attr({condition}, {})]", if fits { call } else { &long })
    }
}

/// Returns a package's ordinary dependency on one of `names`.
pub fn declared<'a>(
    package: &'a Package,
    names: &[&str],
) -> Option<&'a cargo_metadata::Dependency> {
    (package.dependencies.iter())
        .find(|one| one.kind == DependencyKind::Normal && names.contains(&one.name.as_str()))
}

/// Returns a predicate for each feature that turns an optional dependency on.
fn enabling_features(package: &Package, name: &str) -> Vec<String> {
    let explicit = format!("dep:{name}");
    let has_own_feature = package.features.get(name).is_some_and(|list| list.contains(&explicit));
    // `name/feature` turns it on too, and with it a feature of its own name if there is one.
    let enables = |entry: &String| {
        *entry == explicit
            || !has_own_feature && entry.split_once('/').is_some_and(|(first, _)| first == name)
    };
    (package.features.iter())
        .filter(|(_, entries)| entries.iter().any(enables))
        .map(|(feature, _)| format!("feature = \"{feature}\""))
        .collect()
}

fn combine(operator: &str, mut predicates: Vec<String>) -> Option<String> {
    match predicates.len() {
        0 | 1 => predicates.pop(),
        _ => Some(format!("{operator}({})", predicates.join(", "))),
    }
}
