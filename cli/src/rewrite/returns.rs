//! What the spelling of a return type says about failing.
//!
//! The runtime tests the real type, so a wrong yes costs only build time.

use errframe_syntax::tokens::{has_token, is_punct};
use errframe_syntax::types::{generic_arguments, last_type_argument, may_fail, peel};
use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, Generics, ImplItem, Item, Stmt, Type};

use super::known::Known;
use super::parse::{flat, is_word, last_word};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Returns {
    /// No failure.
    #[default]
    Plain,
    /// A type of which nothing is known. It may be an alias.
    Unknown,
    /// Whatever its closure gives.
    Relayed,
    Result,
    OptionOfResult,
    PollOfResult,
    PollOfOptionOfResult,
}

impl Returns {
    pub fn surely_fails(self) -> bool {
        !matches!(self, Self::Plain | Self::Unknown | Self::Relayed)
    }

    /// Returns what is inside the `Some` or the `Ready` of such a value.
    pub fn inside(self) -> Self {
        match self {
            Self::PollOfOptionOfResult => Self::OptionOfResult,
            Self::OptionOfResult | Self::PollOfResult => Self::Result,
            other => other,
        }
    }

    pub fn is_layered(self) -> bool {
        self.surely_fails() && self != Self::Result
    }
}

/// What a return type is read against.
#[derive(Clone, Copy)]
pub struct Around<'a> {
    pub known: &'a Known<'a>,
    /// The members of the `impl`, for `Self::Item`.
    pub siblings: &'a [ImplItem],
    pub generics: &'a Generics,
    /// The body has a `?`, an `Ok` or an `Err`.
    pub has_signs: bool,
    /// It is an iterator's or a stream's `next`, or has an `Err`.
    pub gives_items: bool,
}

pub fn has_signs(body: &impl ToTokens) -> bool {
    let is_sign =
        |it: &TokenTree| is_punct(it, '?') || is_word(it, &["Err", "Ok", "bail", "ensure"]);
    has_token(body.to_token_stream(), &is_sign)
}

pub fn of(declared: &Type, around: Around<'_>) -> Returns {
    let by_signs = |otherwise| if around.has_signs { Returns::Result } else { otherwise };
    let path = match peel(declared) {
        Type::ImplTrait(_) if around.has_signs => return Returns::Unknown,
        Type::Infer(_) | Type::Macro(_) => return by_signs(Returns::Unknown),
        Type::Path(ty) if may_fail(declared) => &ty.path,
        _ => return Returns::Plain,
    };
    let (name, first) = (last_word(path), &path.segments[0].ident);
    let sibling = around.siblings.iter().find_map(|member| match member {
        ImplItem::Type(it) if first == "Self" && it.ident == name => Some(&it.ty),
        _ => None,
    });
    if let Some(ty) = sibling {
        return of(ty, Around { siblings: &[], ..around });
    }
    let is_declared = path.segments.len() == 1 && around.known.types.contains(&name);
    let inner = last_type_argument(path).filter(|_| generic_arguments(path).count() == 1);
    match (&*name, inner) {
        _ if is_declared && name != "Result" => Returns::Plain,
        ("Option" | "Poll", Some(inner)) => {
            // A `?` proves nothing here, since it works on an `Option` too.
            match (&*name, of(inner, Around { has_signs: false, ..around })) {
                ("Option", Returns::Result) => Returns::OptionOfResult,
                ("Option", Returns::Unknown) if around.gives_items => Returns::OptionOfResult,
                ("Poll", Returns::Result | Returns::Unknown) => Returns::PollOfResult,
                ("Poll", Returns::OptionOfResult) if is_option(inner) => {
                    Returns::PollOfOptionOfResult
                }
                _ => Returns::Plain,
            }
        }
        ("Self", _) => Returns::Plain,
        _ if around.known.results.contains(&name) => Returns::Result,
        _ if is_name_of_result_type(&name) => Returns::Result,
        _ if around.generics.type_params().any(|it| it.ident == *first) => {
            let takes_closure = |it: &TokenTree| is_word(it, &["Fn", "FnMut", "FnOnce"]);
            let bounds = around.generics.where_clause.to_token_stream();
            let relays = has_token(around.generics.to_token_stream(), &takes_closure)
                || has_token(bounds, &takes_closure);
            if relays || path.segments.len() == 1 { Returns::Relayed } else { Returns::Plain }
        }
        _ => by_signs(Returns::Unknown),
    }
}

pub fn is_name_of_result_type(name: &str) -> bool {
    name.contains("Result") || ["Fallible", "Maybe", "Res"].contains(&name)
}

/// Tells whether `declared` has the type of its `impl` in it, other than in the path of an associated type.
pub fn names_self(declared: &Type, self_type: &str) -> bool {
    let tokens = flat(declared.to_token_stream());
    let is_whole = |next: &TokenTree| !is_punct(next, ':') && !is_word(next, &["as"]);
    tokens.windows(2).any(|it| is_word(&it[0], &["Self", self_type]) && is_whole(&it[1]))
}

fn is_option(ty: &Type) -> bool {
    matches!(peel(ty), Type::Path(ty) if last_word(&ty.path) == "Option")
}

/// Returns `declared` as an edit can write it at the start of `body`.
pub fn spelling(declared: &Type, body: &Block, is_in_macro: bool) -> Option<String> {
    if !can_be_named(declared, body) {
        None
    } else if is_in_macro {
        // Only the text has the repetitions.
        declared.span().source_text().filter(|text| !text.contains('\n') && text.ends_with('>'))
    } else {
        Some(format!("${{{}}}", declared.to_token_stream()))
    }
}

/// Tells whether `declared` means the same when it is written at the start of `body`.
fn can_be_named(declared: &Type, body: &Block) -> bool {
    let tokens = flat(declared.to_token_stream());
    let is_in_type =
        |it: &TokenTree| matches!(it, TokenTree::Ident(name) if is_word_of(&tokens, name));
    let shadows = body.stmts.iter().any(|statement| match statement {
        Stmt::Item(Item::Use(it)) => {
            has_token(it.tree.to_token_stream(), &|it| is_punct(it, '*') || is_in_type(it))
        }
        Stmt::Item(Item::Enum(it)) => is_word_of(&tokens, &it.ident),
        Stmt::Item(Item::Struct(it)) => is_word_of(&tokens, &it.ident),
        Stmt::Item(Item::Type(it)) => is_word_of(&tokens, &it.ident),
        _ => false,
    });
    !shadows && !tokens.iter().any(|it| is_word(it, &["_", "impl"]) || is_punct(it, '!'))
}

fn is_word_of(tokens: &[TokenTree], name: &syn::Ident) -> bool {
    tokens.iter().any(|it| matches!(it, TokenTree::Ident(found) if found == name))
}
