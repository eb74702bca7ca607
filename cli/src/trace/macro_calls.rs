//! What can be read from a macro's arguments without expanding it.

use errframe_syntax::tokens::{is_punct, last_segment};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Expr, ExprLit, ExprMacro, File, Item, Lit, Macro, Stmt, Token, token};

use super::attributes::{is_left_out, outside_tests};

/// The file of an `include!`.
pub enum IncludedPath {
    FromThisFile(String),
    /// After `env!("CARGO_MANIFEST_DIR")`.
    FromPackage(String),
}

pub fn is_named(call: &Macro, name: &str) -> bool {
    last_segment(&call.path) == name
}

/// Returns the items between the braces, if it holds nothing else.
pub fn items(call: &Macro) -> Vec<Item> {
    call.parse_body::<File>().map(|file| file.items).unwrap_or_default()
}

/// Returns the file of an `include!`, unless only a build can tell.
pub fn included_path(call: &Macro) -> Option<IncludedPath> {
    fn pieces(call: &Macro) -> Option<Vec<IncludedPath>> {
        let arguments =
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
        let mut found = Vec::new();
        for argument in arguments {
            match argument {
                Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                    found.push(IncludedPath::FromThisFile(text.value()));
                }
                Expr::Macro(ExprMacro { mac, .. }) if is_named(&mac, "concat") => {
                    found.extend(pieces(&mac)?);
                }
                Expr::Macro(ExprMacro { mac, .. })
                    if is_named(&mac, "env")
                        && mac.tokens.to_string().starts_with("\"CARGO_MANIFEST_DIR\"") =>
                {
                    found.push(IncludedPath::FromPackage(String::new()));
                }
                _ => return None,
            }
        }
        Some(found)
    }
    let mut pieces = pieces(call)?.into_iter();
    let mut path = pieces.next()?;
    for piece in pieces {
        let IncludedPath::FromThisFile(more) = piece else { return None };
        let (IncludedPath::FromThisFile(text) | IncludedPath::FromPackage(text)) = &mut path;
        *text += &more;
    }
    Some(path)
}

/// Returns what stands in those branches of a `cfg_if!` or a `cfg_select!` that can be taken outside
/// tests. These macros pass it on as it is, so it can take an attribute.
pub fn conditional_code(call: &Macro) -> Option<Vec<Stmt>> {
    let is_taken: fn(ParseStream<'_>) -> syn::Result<bool> = match &*last_segment(&call.path) {
        "cfg_if" => |input| {
            input.parse::<Option<Token![else]>>()?;
            input.parse::<Option<Token![if]>>()?;
            Ok(!is_left_out(&input.call(Attribute::parse_outer)?))
        },
        "cfg_select" => |input| {
            let mut predicate = TokenStream::new();
            while input.parse::<Option<Token![=>]>>()?.is_none() {
                predicate.extend([input.parse::<TokenTree>()?]);
            }
            Ok(outside_tests(predicate) != Some(false))
        },
        _ => return None,
    };
    let branches = |input: ParseStream<'_>| {
        let mut code = Vec::new();
        while !input.is_empty() {
            let is_taken = is_taken(input)?;
            let branch = if input.peek(token::Brace) {
                input.parse::<Block>()?.stmts
            } else {
                vec![Stmt::Expr(input.parse()?, None)]
            };
            input.parse::<Option<Token![,]>>()?;
            code.extend(branch.into_iter().filter(|_| is_taken));
        }
        Ok(code)
    };
    branches.parse2(call.tokens.clone()).ok()
}

/// Returns the names in the return types of all functions with a body among the tokens.
pub fn returned_names(tokens: TokenStream) -> Vec<String> {
    let (mut names, mut pending) = (Vec::new(), Vec::new());
    let (mut in_signature, mut after_arrow, mut in_test) = (false, false, false);
    for token in tokens {
        match token {
            TokenTree::Ident(word) if word == "fn" => in_signature = true,
            TokenTree::Ident(word) if after_arrow => pending.push(word.to_string()),
            TokenTree::Punct(mark) if mark.as_char() == '>' => after_arrow |= in_signature,
            TokenTree::Punct(mark) if mark.as_char() == ';' => {
                (in_signature, after_arrow, in_test) = (false, false, false);
                pending.clear();
            }
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                // A formatting function has nothing to trace.
                if !in_test && !pending.iter().any(|name| name == "fmt") {
                    names.append(&mut pending);
                    names.extend(returned_names(body.stream()));
                }
                (in_signature, after_arrow, in_test) = (false, false, false);
                pending.clear();
            }
            TokenTree::Group(group) if !in_signature => {
                in_test |= group.stream().to_string() == "test";
                names.extend(returned_names(group.stream()));
            }
            _ => {}
        }
    }
    names
}

/// Returns whether the tokens hold `mod name;`, `mod $name;` or `include!(…);`.
pub fn names_a_file(tokens: TokenStream) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    (0..tokens.len()).any(|at| match &tokens[at..] {
        [TokenTree::Group(group), ..] => names_a_file(group.stream()),
        [TokenTree::Ident(word), TokenTree::Ident(_), end, ..]
        | [TokenTree::Ident(word), TokenTree::Punct(_), _, end, ..] => {
            (word == "mod" || word == "include") && is_punct(end, ';')
        }
        _ => false,
    })
}
