//! Works out which arguments make the key.

use errframe_syntax::tokens::has_word;
use errframe_syntax::types::peel;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Error, FnArg, Pat, Receiver, ReceiverKind, Result, Signature, Type, parse_quote};

use super::options::Options;
use super::query::{Form, MAX_PARTS};
use crate::attributes::is_cfg;

/// An argument that is in the key.
pub struct Part {
    /// Its position among the function's arguments.
    pub position: usize,
    pub form: Form,
}

/// Returns the arguments that are in the key.
pub fn parts(signature: &Signature, options: &Options) -> Result<Vec<Part>> {
    for skipped in &options.skip {
        check_is_argument(skipped, signature)?;
    }
    let mut parts = Vec::new();
    if options.key.is_some() {
        return Ok(parts);
    }
    for (position, argument) in signature.inputs.iter().enumerate() {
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
        parts.push(Part { position, form: form(argument)? });
    }
    Ok(parts)
}

pub fn name_of(argument: &FnArg) -> Option<Ident> {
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

fn form(argument: &FnArg) -> Result<Form> {
    let (declared, attributes) = match argument {
        FnArg::Receiver(receiver) => (receiver_type(receiver), &receiver.attrs),
        FnArg::Typed(typed) => ((*typed.ty).clone(), &typed.attrs),
    };
    let refuse = |reason: &str| {
        let advice = match name_of(argument) {
            Some(name) => format!("add `skip({name})`, or give a `key: Type = expr`"),
            None => "give a `key: Type = expr`".to_owned(),
        };
        Err(Error::new_spanned(argument, format!("{reason}; {advice}")))
    };
    if attributes.iter().any(is_cfg) {
        return refuse("an argument with `#[cfg]` cannot be part of the key");
    }
    if matches!(peel(&declared), Type::Reference(reference) if reference.mutability.is_some()) {
        return refuse("a `&mut` cannot be part of the key, and a hit would not change it");
    }
    Form::of(&declared)
        .map_or_else(|| refuse("a borrow inside this type cannot be stored as a key"), Ok)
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
