//! Parses the attribute's options.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Path, Result, Token, Type, parenthesized, token};

use super::Scope;

const KNOWN: &str = "`capacity`, `unbounded`, `ttl`, `error_ttl`, `ttl_from`, \
                     `stale_if_error`, `clock`, `cache_if`, `single_flight`, `skip`, `key`, \
                     `handle` and `crate`";

#[derive(Default)]
pub struct Options {
    /// The options that are methods of the library's `Options`, with their arguments.
    pub builder_calls: Vec<(Ident, Option<Expr>)>,
    pub skip: Vec<Ident>,
    pub key: Option<(Type, Expr)>,
    pub handle: Option<Ident>,
    pub krate: Option<Path>,
}

impl Options {
    /// Refuses an option that could have no effect.
    pub fn check(&self, scope: Scope) -> Result<()> {
        let find = |wanted: &str| self.builder_calls.iter().find(|(name, _)| name == wanted);
        let needs = |option, needed: &[&str], advice| match find(option) {
            Some((name, _)) if needed.iter().all(|other| find(other).is_none()) => {
                Err(Error::new(name.span(), advice))
            }
            _ => Ok(()),
        };
        needs(
            "stale_if_error",
            &["ttl", "ttl_from"],
            "`stale_if_error` needs `ttl` or `ttl_from`, since without them no success expires",
        )?;
        match scope {
            // Its failures have a time limit by default.
            Scope::Shared => Ok(()),
            Scope::ThreadLocal => needs(
                "clock",
                &["ttl", "error_ttl", "ttl_from"],
                "`clock` is read only for `ttl`, `error_ttl` or `ttl_from`; give one, or remove it",
            ),
        }
    }

    fn parse_one(&mut self, name: Ident, input: ParseStream<'_>) -> Result<()> {
        let usage = |form: &str| Error::new(name.span(), format!("write this option as `{form}`"));
        let equals = |form: &str| match input.parse::<Token![=]>() {
            Ok(_) if !at_end(input) => Ok(()),
            _ => Err(usage(form)),
        };
        let value = |form: &str| equals(form).and_then(|()| input.parse().map(Some));
        let argument = match name.to_string().as_str() {
            "capacity" => value("capacity = 1000")?,
            "ttl" => value("ttl = Duration::from_secs(60)")?,
            "error_ttl" => value("error_ttl = Duration::from_secs(1)")?,
            "ttl_from" => value("ttl_from = |result| Some(Duration::from_secs(60))")?,
            "stale_if_error" => value("stale_if_error = Duration::from_secs(600)")?,
            "clock" => value("clock = function")?,
            "single_flight" => value("single_flight = false")?,
            "cache_if" => value("cache_if = Result::is_ok")?,
            "unbounded" if at_end(input) => None,
            "unbounded" => return Err(usage("unbounded")),
            "skip" if input.peek(token::Paren) => {
                let names;
                parenthesized!(names in input);
                self.skip.extend(names.parse_terminated(Ident::parse_any, Token![,])?);
                return Ok(());
            }
            "skip" => return Err(usage("skip(argument, …)")),
            "key" => {
                const FORM: &str = "key: Type = expression";
                input.parse::<Token![:]>().map_err(|_| usage(FORM))?;
                let ty = input.parse()?;
                equals(FORM)?;
                self.key = Some((ty, input.parse()?));
                return Ok(());
            }
            "handle" => {
                const FORM: &str = "handle = name";
                equals(FORM)?;
                self.handle = Some(input.parse().map_err(|_| usage(FORM))?);
                return Ok(());
            }
            "crate" => {
                const FORM: &str = "crate = path";
                equals(FORM)?;
                self.krate = Some(input.call(Path::parse_mod_style).map_err(|_| usage(FORM))?);
                return Ok(());
            }
            _ => {
                let advice = format!("unknown option `{name}`; the options are {KNOWN}");
                return Err(Error::new(name.span(), advice));
            }
        };
        self.builder_calls.push((name, argument));
        Ok(())
    }
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Options::default();
        let mut seen = Vec::new();
        while !input.is_empty() {
            let name = Ident::parse_any(input).map_err(|error| {
                Error::new(error.span(), format!("expected an option; the options are {KNOWN}"))
            })?;
            check_not_repeated(&name, &seen)?;
            seen.push(name.clone());
            options.parse_one(name, input)?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

fn at_end(input: ParseStream<'_>) -> bool {
    input.is_empty() || input.peek(Token![,])
}

fn check_not_repeated(name: &Ident, seen: &[Ident]) -> Result<()> {
    let is_size = |name: &Ident| name == "capacity" || name == "unbounded";
    if seen.contains(name) {
        Err(Error::new(name.span(), format!("`{name}` is given twice; keep one")))
    } else if is_size(name) && seen.iter().any(is_size) {
        Err(Error::new(name.span(), "give either `capacity` or `unbounded`, not both"))
    } else {
        Ok(())
    }
}
