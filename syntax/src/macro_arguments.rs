//! Reaches the expressions in the arguments of the macros whose syntax is known.
//!
//! Any other macro may read its tokens in its own way, or print them as `dbg!` does.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Expr, Macro, Path, Result, Token};

use crate::tokens::is_punct;

const STANDARD: [&str; 22] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "matches",
    "panic",
    "pin",
    "print",
    "println",
    "ready",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

/// Ours, under errframe's names and anyhow's. Those that show an argument's text leave the call out.
const OURS: [&str; 6] = ["anyhow", "bail", "ensure", "format_err", "just", "try_"];

/// Calls `rewrite` on each argument, and changes `call` only if it returns `true` for one.
pub fn visit_arguments(call: &mut Macro, rewrite: &mut dyn FnMut(&mut Expr) -> bool) {
    let Some(name) = known_name(&call.path) else { return };
    let most = if name == "matches" { 1 } else { usize::MAX };
    let Ok((mut arguments, rest)) =
        call.parse_body_with(|input: ParseStream<'_>| split(input, most))
    else {
        return;
    };
    if arguments.iter_mut().fold(false, |changed, it| rewrite(&mut it.expression) | changed) {
        call.tokens = quote!(#(#arguments)* #rest);
    }
}

fn known_name(path: &Path) -> Option<String> {
    let name = path.segments.last()?.ident.to_string();
    let is_in = |crates: &[&str]| {
        path.segments.len() == 1 || crates.iter().any(|krate| path.segments[0].ident == krate)
    };
    let is_known = STANDARD.contains(&&*name) && is_in(&["alloc", "core", "std"])
        || OURS.contains(&&*name) && is_in(&["anyhow", "errframe"]);
    is_known.then_some(name)
}

struct Argument {
    /// The `kind:` of our macros.
    label: TokenStream,
    expression: Expr,
    /// A comma, the semicolon of `vec![value; count]`, or nothing at the end.
    separator: TokenStream,
}

impl ToTokens for Argument {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { label, expression, separator } = self;
        tokens.extend(quote!(#label #expression #separator));
    }
}

/// Reads at most `most` arguments, and returns the tokens after them too.
fn split(input: ParseStream<'_>, most: usize) -> Result<(Vec<Argument>, TokenStream)> {
    let mut arguments = Vec::new();
    while !input.is_empty() && arguments.len() < most {
        let mut label = TokenStream::new();
        if input.peek(syn::Ident) && input.peek2(Token![:]) && !input.peek2(Token![::]) {
            let (name, colon): (syn::Ident, Token![:]) = (input.parse()?, input.parse()?);
            label = quote!(#name #colon);
        }
        let expression = input.parse()?;
        let separator = match input.parse::<Option<proc_macro2::TokenTree>>()? {
            Some(token) if !is_punct(&token, ',') && !is_punct(&token, ';') => {
                return Err(input.error("not a list of expressions"));
            }
            token => token.into_token_stream(),
        };
        arguments.push(Argument { label, expression, separator });
    }
    Ok((arguments, input.parse()?))
}
