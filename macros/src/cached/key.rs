//! Works out which arguments make the key.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Error, FnArg, Pat, PatType, Receiver, ReceiverKind, Result, Signature, Type, parse_quote,
};

use super::options::Options;
use super::types::{borrows, has_word, is_static};
use crate::type_syntax::peel;

/// The longest tuple that is `Hash`.
pub const MAX_PARTS: usize = 12;

/// An argument that is in the key.
pub struct Part {
    pub name: Ident,
    /// The argument's type, or the type behind it if it is `borrowed`.
    pub ty: Type,
    pub borrowed: bool,
    /// For an argument that was a pattern and has been given a name: the `let` that takes it apart.
    pub unpack: Option<TokenStream>,
}

/// Returns the arguments that are in the key, naming those that are patterns.
pub fn parts(signature: &mut Signature, options: &Options) -> Result<Vec<Part>> {
    for skipped in &options.skip {
        check_is_argument(skipped, signature)?;
    }
    let mut parts = Vec::new();
    if options.key.is_some() {
        return Ok(parts);
    }
    for argument in &mut signature.inputs {
        if options.skip.iter().any(|skipped| is_named(argument, skipped)) {
            continue;
        }
        if parts.len() == MAX_PARTS {
            let advice = format!(
                "a key has at most {MAX_PARTS} arguments; group some in a struct, or give a \
                 `key: Type = expr`"
            );
            return Err(Error::new_spanned(argument, advice));
        }
        parts.push(part(argument, parts.len())?);
    }
    Ok(parts)
}

fn name_of(argument: &FnArg) -> Option<Ident> {
    match argument {
        FnArg::Receiver(receiver) => Some(Ident::new("self", receiver.self_token.span)),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(binding) => Some(binding.ident.clone()),
            _ => None,
        },
    }
}

pub fn is_named(argument: &FnArg, name: &Ident) -> bool {
    name_of(argument).is_some_and(|own| own.unraw() == name.unraw())
}

fn check_is_argument(name: &Ident, signature: &Signature) -> Result<()> {
    if signature.inputs.iter().any(|argument| is_named(argument, name)) {
        return Ok(());
    }
    let in_pattern = signature.inputs.iter().any(|argument| {
        matches!(argument, FnArg::Typed(typed)
            if has_word(typed.pat.to_token_stream(), &name.to_string()))
    });
    let advice = if in_pattern {
        format!("`{name}` is only part of an argument; give a `key: Type = expr` without it")
    } else {
        format!("`{name}` is not an argument of `{}`", signature.ident)
    };
    Err(Error::new(name.span(), advice))
}

fn part(argument: &mut FnArg, position: usize) -> Result<Part> {
    let (declared, attributes) = match &*argument {
        FnArg::Receiver(receiver) => (receiver_type(receiver), &receiver.attrs),
        FnArg::Typed(typed) => ((*typed.ty).clone(), &typed.attrs),
    };
    let refuse = |reason: &str| {
        let advice = match name_of(argument) {
            Some(name) => format!("add `skip({name})`, or give a `key: Type = expr`"),
            None => "give a `key: Type = expr`".to_owned(),
        };
        Err(Error::new_spanned(&*argument, format!("{reason}; {advice}")))
    };
    if attributes.iter().any(|attribute| attribute.path().is_ident("cfg")) {
        return refuse("an argument with `#[cfg]` cannot be part of the key");
    }
    let (ty, borrowed) = match peel(&declared) {
        Type::Reference(reference) if reference.mutability.is_some() => {
            return refuse("a `&mut` cannot be part of the key, and a hit would not change it");
        }
        Type::Reference(reference) if !is_static(reference.lifetime.as_ref()) => {
            (peel(&reference.elem).clone(), true)
        }
        other => (other.clone(), false),
    };
    if borrows(&ty) {
        return refuse("a borrow inside another type cannot be stored as a key");
    }
    let (name, unpack) = match argument {
        FnArg::Typed(typed) if !is_plain_name(&typed.pat) => {
            let (name, unpack) = give_name(typed, position);
            (name, Some(unpack))
        }
        _ => (name_of(argument).expect("it is `self` or a plain name"), None),
    };
    Ok(Part { name, ty, borrowed, unpack })
}

/// A name like `_x` does not count: clippy would blame the user for the key's use of it.
fn is_plain_name(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(binding) if binding.by_ref.is_none()
        && binding.subpat.is_none()
        && !binding.ident.to_string().starts_with('_'))
}

fn give_name(argument: &mut PatType, position: usize) -> (Ident, TokenStream) {
    let first = argument.pat.to_token_stream().into_iter().next();
    let at = first.map_or_else(Span::call_site, |token| token.span());
    let name = format_ident!("__argument{position}", span = Span::mixed_site().located_at(at));
    let pattern = std::mem::replace(&mut *argument.pat, parse_quote!(#name));
    // Lint levels on the argument are about its bindings.
    let attributes = std::mem::take(&mut argument.attrs);
    let unpack = quote! {
        #[allow(clippy::no_effect_underscore_binding)]
        #(#attributes)*
        let #pattern = #name;
    };
    (name, unpack)
}

fn receiver_type(receiver: &Receiver) -> Type {
    let own = Ident::new("Self", receiver.self_token.span);
    match &receiver.kind {
        ReceiverKind::Reference(and, lifetime, mutable) => {
            parse_quote!(#and #lifetime #mutable #own)
        }
        ReceiverKind::Typed(_, ty) => (**ty).clone(),
        _ => parse_quote!(#own),
    }
}
