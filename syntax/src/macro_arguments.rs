//! Reaches the expressions in the arguments of the macros whose syntax is known.
//!
//! Any other macro may read its tokens in its own way, or print them.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, LitStr, Macro, Path, Result, Token};

use crate::tokens::last_segment;

/// A group of macros that treat their arguments alike. None but `Ours` returns a failure by itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// The standard macros that take a list of expressions. An `assert!` with no message prints it.
    Standard,
    /// `dbg!`, which takes such a list, and prints it.
    Dbg,
    /// Those of errframe, which anyhow's share their names with.
    Ours,
    /// Those of `log` and `tracing`.
    Logging,
    /// The `select!` of tokio, futures or crossbeam.
    Select,
    /// Those that run none of their tokens.
    Quoting,
}

/// Each family, the crates that a path to its macros may start with, and their names.
const FAMILIES: [(Family, &str, &str); 6] = [
    (
        Family::Standard,
        "alloc core std",
        "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne eprint eprintln format \
         format_args matches panic pin print println ready todo unimplemented unreachable vec write writeln",
    ),
    (Family::Dbg, "std", "dbg"),
    (Family::Ours, "anyhow errframe", "anyhow bail ensure format_err just try_"),
    (
        Family::Logging,
        "log tracing",
        "debug debug_span error error_span event info info_span log span trace trace_span warn warn_span",
    ),
    (
        Family::Select,
        "crossbeam crossbeam_channel futures futures_util tokio",
        "select select_biased",
    ),
    (
        Family::Quoting,
        "core quote std syn",
        "cfg column compile_error concat env file include_bytes include_str line module_path option_env \
         parse_quote quote quote_spanned stringify",
    ),
];

impl Family {
    /// Returns the family of the macro at `path`, if its name is known.
    pub fn of(path: &Path) -> Option<Self> {
        let (first, name) = (path.segments.first()?.ident.to_string(), last_segment(path));
        let has = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let found = FAMILIES.iter().find(|(_, crates, names)| {
            has(names, &name) && (path.segments.len() == 1 || has(crates, &first))
        });
        found.map(|(family, ..)| *family)
    }
}

/// The arguments of a macro call: expressions, and the tokens between them.
pub struct Arguments {
    /// Each expression, after the tokens that come before it.
    parts: Vec<(TokenStream, Expr)>,
    rest: TokenStream,
}

impl Arguments {
    /// Reads the arguments of `call`, unless they lack the syntax of its family.
    pub fn of(call: &Macro, family: Family) -> Option<Self> {
        let read = |input: ParseStream<'_>| {
            let mut arguments = Self { parts: Vec::new(), rest: TokenStream::new() };
            let is_known = match family {
                Family::Quoting => false,
                Family::Select => arguments.read_select(input)?,
                Family::Logging => arguments.read_list(input, usize::MAX, true)?,
                _ => {
                    let most = if last_segment(&call.path) == "matches" { 1 } else { usize::MAX };
                    arguments.read_list(input, most, false)?
                }
            };
            arguments.copy::<TokenStream>(input)?;
            Ok(is_known.then_some(arguments))
        };
        call.parse_body_with(read).ok()?
    }

    /// Returns the expressions, in the order in which they are written.
    pub fn expressions(&mut self) -> impl ExactSizeIterator<Item = &mut Expr> {
        self.parts.iter_mut().map(|(_, expression)| expression)
    }

    /// Reads at most `most` arguments. A logging macro must show a format string or a named field, since
    /// one that takes a bare expression is likely to print it.
    fn read_list(&mut self, input: ParseStream<'_>, most: usize, is_logging: bool) -> Result<bool> {
        let mut is_known = !is_logging;
        while !input.is_empty() && self.parts.len() < most {
            if is_logging && starts_with_field_name(input) {
                while !input.peek(Token![=]) {
                    self.copy::<TokenTree>(input)?;
                }
                self.copy::<Token![=]>(input)?;
                is_known = true;
            } else if input.peek(Ident) && input.peek2(Token![:]) && !input.peek2(Token![::]) {
                // A label, such as `kind:` or `target:`.
                self.copy::<Ident>(input)?;
                self.copy::<Token![:]>(input)?;
            }
            if is_logging && (input.peek(Token![?]) || input.peek(Token![%])) {
                self.copy::<TokenTree>(input)?;
            }
            is_known |= input.peek(LitStr);
            self.add(input.parse()?);
            if input.peek(Token![;]) {
                self.copy::<Token![;]>(input)?;
            } else if !input.is_empty() {
                self.copy::<Token![,]>(input)?;
            }
        }
        Ok(is_known)
    }

    /// Reads branches such as `pattern = future, if condition => handler`.
    fn read_select(&mut self, input: ParseStream<'_>) -> Result<bool> {
        let mut has_handler = false;
        while !input.is_empty() {
            if input.peek(Token![=>]) {
                self.copy::<Token![=>]>(input)?;
                self.add(Expr::parse_with_earlier_boundary_rule(input)?);
                has_handler = true;
            } else if input.peek(Token![..=]) {
                self.copy::<Token![..=]>(input)?;
            } else if input.peek(Token![=]) || input.peek(Token![if]) {
                self.copy::<TokenTree>(input)?;
                self.add(input.parse()?);
            } else {
                self.copy::<TokenTree>(input)?;
            }
        }
        Ok(has_handler)
    }

    fn copy<T: Parse + ToTokens>(&mut self, input: ParseStream<'_>) -> Result<()> {
        input.parse::<T>().map(|tokens| tokens.to_tokens(&mut self.rest))
    }

    fn add(&mut self, expression: Expr) {
        self.parts.push((std::mem::take(&mut self.rest), expression));
    }
}

impl ToTokens for Arguments {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for (before, expression) in &self.parts {
            before.to_tokens(tokens);
            expression.to_tokens(tokens);
        }
        self.rest.to_tokens(tokens);
    }
}

/// Tells whether `input` starts as `user.id = `, `"user id" = ` or `user:? = ` do.
fn starts_with_field_name(input: ParseStream<'_>) -> bool {
    let ahead = input.fork();
    loop {
        if ahead.peek(Token![=]) {
            return !ahead.peek(Token![==]);
        }
        match ahead.parse() {
            Ok(TokenTree::Ident(_) | TokenTree::Literal(_)) => {}
            Ok(TokenTree::Punct(mark)) if ".:?%".contains(mark.as_char()) => {}
            _ => return false,
        }
    }
}

/// Calls `visit` with a copy of each argument. It passes over `dbg!`, which would print any change.
pub fn visit_arguments(call: &Macro, visit: &mut dyn FnMut(&mut Expr)) {
    let family = Family::of(&call.path).filter(|family| *family != Family::Dbg);
    if let Some(mut arguments) = family.and_then(|family| Arguments::of(call, family)) {
        arguments.expressions().for_each(visit);
    }
}
