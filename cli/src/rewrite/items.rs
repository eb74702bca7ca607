//! Finds a file's functions, names them, and decides what each one is to the runtime.

use std::collections::HashSet;
use std::mem;

use errframe_runtime::linked::site::{self, ENDS_BLOCKING, ENDS_MAIN, ENDS_TEST};
use errframe_syntax::fallible::is_formatting;
use errframe_syntax::futures::future_output;
use errframe_syntax::tokens::{has_token, has_word};
use errframe_syntax::types::return_type;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, FnArg, ImplItem, Item, Signature, Type};

use super::attributes::{forbids_edits, unknown_macros};
use super::body::{Body, Header, Shared};
use super::edits::{Edit, RUNTIME};
use super::known::{self, Known};
use super::macro_rules::{self, is_metavariable};
use super::parse::{self, is_word, last_word, word};
use super::placement::Unit;
use super::returns::{self, Around, Returns};
use super::{callees, names};

/// What a file has.
#[derive(Default)]
pub struct Found {
    /// The items that change, in order.
    pub units: Vec<Unit>,
    /// The first byte of the name of each function that was read.
    pub read: HashSet<usize>,
    /// Each macro that is called for its items, with the plain names that it is given.
    pub macro_calls: Vec<(String, Vec<String>)>,
}

pub fn find(items: &mut [Item], known: &Known<'_>) -> Found {
    let mut finder = Finder {
        known,
        found: Found::default(),
        edits: None,
        owner: Owner::default(),
        is_in_macro: false,
        has_file_module: false,
    };
    items.iter_mut().for_each(|item| finder.visit_item_mut(item));
    finder.found
}

struct Finder<'a> {
    known: &'a Known<'a>,
    found: Found,
    /// Those of the unit that the walk is in.
    edits: Option<Vec<Edit>>,
    owner: Owner,
    /// The walk is in the definition of a macro.
    is_in_macro: bool,
    /// The unit declares a module that is in another file, which no attribute macro may be given.
    has_file_module: bool,
}

/// The `impl`, trait or function that the walk is in.
#[derive(Default)]
struct Owner {
    /// What comes between the module and a function's name.
    prefix: String,
    self_type: String,
    trait_name: String,
    associated_types: Vec<ImplItem>,
    /// The `cfg` conditions under which an attribute on it may replace the failures of its functions.
    unsure_if: Vec<String>,
}

fn type_label(ty: &Type) -> String {
    // Parentheses may be a tuple whose elements a macro repeats.
    match ty {
        Type::Path(ty) => last_word(&ty.path),
        Type::Reference(to) => type_label(&to.elem),
        other => errframe_syntax::source_text::site_text(&other.to_token_stream(), parse::locate),
    }
}

impl Finder<'_> {
    fn within(&mut self, owner: Owner, visit: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.owner, owner);
        visit(self);
        self.owner = outer;
    }

    fn definition(&mut self, definition: &syn::ItemMacro) {
        // An exported macro may be expanded in a crate that is built untraced.
        let is_exported =
            definition.attrs.iter().any(|it| has_word(it.meta.to_token_stream(), "macro_export"));
        if !is_exported && self.edits.is_none() && !self.is_in_macro {
            self.is_in_macro = true;
            macro_rules::items(definition.mac.tokens.clone())
                .iter_mut()
                .for_each(|it| self.visit_item_mut(it));
            self.is_in_macro = false;
        }
    }

    /// Reads the items in a macro that only puts them under a condition.
    fn conditional_items(&mut self, call: &syn::Macro) {
        let name = last_word(&call.path);
        let mut read = |tokens: TokenStream| {
            parse::items(tokens).iter_mut().for_each(|item| self.visit_item_mut(item));
        };
        if name == "cfg_if" {
            for token in call.tokens.clone() {
                match token {
                    TokenTree::Group(it) if it.delimiter() == Delimiter::Brace => read(it.stream()),
                    _ => {}
                }
            }
        } else if name.starts_with("cfg_") || name == "feature" {
            read(call.tokens.clone());
        } else {
            let given = parse::flat(call.tokens.clone()).into_iter().filter_map(|it| match it {
                TokenTree::Ident(name) => Some(word(&name)),
                _ => None,
            });
            self.found.macro_calls.push((name, given.collect()));
        }
    }

    fn function(&mut self, attributes: &[Attribute], signature: &Signature, block: &mut Block) {
        if forbids_edits(attributes) {
            return;
        }
        self.found.read.insert(parse::start(signature.ident.span()));
        let name = format!("{}{}", self.owner.prefix, word(&signature.ident));
        if signature.constness.is_none() {
            let gives_up = |it: &TokenTree| is_word(it, &["ExitCode", "abort", "exit"]);
            let header = self.header(attributes, signature, block);
            let may_give_up = header.ends != 0 || has_token(block.to_token_stream(), &gives_up);
            let shared = Shared {
                known: self.known,
                name: &name,
                trait_name: &self.owner.trait_name,
                gives_self: returns::names_self(&return_type(signature), &self.owner.self_type),
                catches_panics: has_word(block.to_token_stream(), "catch_unwind"),
                may_give_up,
                is_in_macro: self.is_in_macro,
                arguments: signature.inputs.len(),
            };
            let mut body = Body::new(&shared, header);
            for (index, input) in signature.inputs.iter().enumerate() {
                match input {
                    FnArg::Receiver(_) => body.bind_self(),
                    FnArg::Typed(input) => body.bind_argument(index, input),
                }
            }
            self.edits.get_or_insert_default().extend(body.finish_block(block));
        }
        let owner = Owner { prefix: format!("{name}::"), ..Owner::default() };
        self.within(owner, |finder| finder.visit_block_mut(block));
    }

    fn header(&self, attributes: &[Attribute], signature: &Signature, block: &Block) -> Header {
        let (name, declared) = (word(&signature.ident), return_type(signature));
        let Owner { prefix, self_type, trait_name, associated_types, unsure_if } = &self.owner;
        let around = Around {
            known: self.known,
            siblings: associated_types,
            generics: &signature.generics,
            has_signs: returns::has_signs(block),
            gives_items: name.ends_with("next") || has_word(block.to_token_stream(), "Err"),
        };
        let unsure_if = [unsure_if.clone(), unknown_macros(attributes)].concat();
        let describe = |ty: &Type, key| Header {
            key,
            returns: returns::of(ty, around),
            declared: returns::spelling(ty, block, self.is_in_macro),
            ..Header::default()
        };
        let key = if is_metavariable(&name) {
            callees::LATE
        } else {
            callees::key(&name, signature.inputs.len())
        };
        let mut header = describe(&declared, key | u32::from(signature.asyncness.is_some()));
        if signature.asyncness.is_none() {
            let output = future_output(&declared).map(|ty| describe(ty, key | site::ASYNC));
            let unknown =
                Header { key: key | site::ASYNC, returns: Returns::Unknown, ..Header::default() };
            let future = Header { unsure_if: unsure_if.clone(), ..output.unwrap_or(unknown) };
            header.future = Some(Box::new(future));
        }
        header.unsure_if = unsure_if;
        header.gives_iterator = has_word(declared.to_token_stream(), "Iterator");
        // An extension of `Result` is followed where it is called.
        let is_extension = signature.receiver().is_some()
            && ["Option", "Result"].iter().any(|it| self_type.ends_with(it))
            && !trait_name.is_empty()
            && !self.known.types.contains(self_type);
        let only_hands_out =
            !header.returns.surely_fails() && !callees::runs_code_in(block.to_token_stream());
        if is_extension || only_hands_out || is_formatting(signature, &declared) {
            header.returns = Returns::Plain;
        }
        header.takes_error = signature.receiver().is_some()
            && names::is_name_of_error_type(self_type)
            || signature
                .inputs
                .iter()
                .any(|it| matches!(it, FnArg::Typed(it) if known::is_error(&it.ty)));
        let label = type_label(&declared);
        header.gives_error = known::is_error(&declared) || self.known.errors.contains(&label);
        header.gives_text = ["Cow", "String", "str"].contains(&&*label);
        let program = self.known.facts.program;
        let has =
            |test: &dyn Fn(&str) -> bool| attributes.iter().any(|it| test(&last_word(it.path())));
        if has(&|it| it.ends_with("test") || it == "test_case") {
            if !attributes.iter().any(|it| has_word(it.meta.to_token_stream(), "should_panic")) {
                header.ends = ENDS_TEST;
                header.first = format!("let __errframe_test = {RUNTIME}::in_test({program});");
            }
        } else if name == "main" && prefix.is_empty() && signature.inputs.is_empty() {
            header.ends = ENDS_MAIN;
            header.first = format!("{RUNTIME}::start({program});");
        } else if has(&|it| it == "main") {
            header.ends = ENDS_BLOCKING;
        } else if (trait_name == "Drop" || trait_name == "From" && !header.returns.surely_fails())
            && callees::runs_code_in(block.to_token_stream())
        {
            header.returns = Returns::Plain;
            header.first = format!("let __errframe_hidden = {RUNTIME}::hiding();");
        }
        header
    }
}

impl VisitMut for Finder<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        let (attributes, body) = match &*item {
            Item::Fn(it) => (&it.attrs, it.block.brace_token),
            Item::Impl(it) => (&it.attrs, it.brace_token),
            Item::Trait(it) => (&it.attrs, it.brace_token),
            Item::Macro(it) if it.ident.is_some() => return self.definition(it),
            Item::Macro(it) => return self.conditional_items(&it.mac),
            // The module is in `module_path!()`.
            Item::Mod(it) => {
                self.has_file_module |= it.content.is_none();
                return self.within(Owner::default(), |it| visit_mut::visit_item_mut(it, item));
            }
            _ => return visit_mut::visit_item_mut(self, item),
        };
        if forbids_edits(attributes) {
            return;
        }
        if self.edits.is_some() {
            return visit_mut::visit_item_mut(self, item);
        }
        let (start, end) = (parse::extent(item).start, body.span.close().byte_range().end);
        (self.edits, self.has_file_module) = (Some(Vec::new()), false);
        visit_mut::visit_item_mut(self, item);
        let edits = self.edits.take().filter(|edits| !edits.is_empty() && !self.has_file_module);
        self.found.units.extend(edits.map(|edits| Unit {
            start,
            end,
            edits,
            is_in_macro: self.is_in_macro,
        }));
    }

    fn visit_item_impl_mut(&mut self, it: &mut syn::ItemImpl) {
        let self_type = type_label(&it.self_ty);
        let is_type = |member: &&ImplItem| matches!(member, ImplItem::Type(_));
        let owner = Owner {
            prefix: format!("{}{self_type}::", self.owner.prefix),
            self_type,
            trait_name: it.trait_.as_ref().map(|(path, _)| last_word(path)).unwrap_or_default(),
            associated_types: it.items.iter().filter(is_type).cloned().collect(),
            unsure_if: unknown_macros(&it.attrs),
        };
        self.within(owner, |finder| visit_mut::visit_item_impl_mut(finder, it));
    }

    fn visit_item_trait_mut(&mut self, it: &mut syn::ItemTrait) {
        let prefix = format!("{}{}::", self.owner.prefix, word(&it.ident));
        let owner = Owner {
            prefix,
            trait_name: word(&it.ident),
            unsure_if: unknown_macros(&it.attrs),
            ..Owner::default()
        };
        self.within(owner, |finder| visit_mut::visit_item_trait_mut(finder, it));
    }

    fn visit_impl_item_macro_mut(&mut self, it: &mut syn::ImplItemMacro) {
        self.conditional_items(&it.mac);
    }

    fn visit_item_fn_mut(&mut self, it: &mut syn::ItemFn) {
        self.function(&it.attrs, &it.sig, &mut it.block);
    }

    fn visit_impl_item_fn_mut(&mut self, it: &mut syn::ImplItemFn) {
        self.function(&it.attrs, &it.sig, &mut it.block);
    }

    fn visit_trait_item_fn_mut(&mut self, it: &mut syn::TraitItemFn) {
        if let Some(block) = &mut it.default {
            self.function(&it.attrs, &it.sig, block);
        }
    }
}
