//! Walks a file's syntax, and makes its [`Outline`].

use std::ops::Range;

use errframe_syntax::fallible::Signs;
use errframe_syntax::tokens::{has_word, last_segment};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{
    AttrStyle, Attribute, Block, ExprBlock, ImplItem, ImplItemFn, ItemFn, ItemImpl, ItemMacro,
    ItemMod, ItemTrait, Macro, Signature, StmtMacro, TraitItem, TraitItemFn,
};

use super::names::Names;
use super::outline::{
    Destination, FileReference, Function, FunctionGroup, ItemPlace, MacroCall, Module, Nesting,
    Outline, SkippedItem, SyntaxError,
};
use super::{attributes, macro_calls, parse, skip_comments};

pub fn outline(text: &str) -> Outline {
    let file = parse::parse(text);
    if attributes::is_left_out(&file.attributes) {
        return Outline::default();
    }
    let names = Names::of(&file.items);
    let mut reader = Reader {
        text,
        skipped_bytes: file.skipped_bytes,
        traced_names: names.for_traced(),
        scope: Scope { takes_no_attribute: file.error.is_some(), ..Scope::default() },
        passed_over: Vec::new(),
        outline: Outline::default(),
    };
    reader.note_attributes(&file.attributes);
    file.items.iter().for_each(|item| reader.visit_item(item));
    if !skip_comments::lines_outside(text, &reader.passed_over).is_empty() {
        file.items.iter().for_each(|item| reader.pass_over_literals(item.to_token_stream()));
    }
    let idle_comments = skip_comments::lines_outside(text, &reader.passed_over);
    let syntax_error = file.error.map(|error| {
        let start = error.span().start();
        SyntaxError { line: start.line, column: start.column + 1, message: error.to_string() }
    });
    let outline = reader.outline;
    Outline { names, idle_comments, syntax_error, ..outline }
}

struct Reader<'a> {
    text: &'a str,
    skipped_bytes: usize,
    traced_names: Vec<&'a str>,
    scope: Scope,
    /// Where a skip comment needs no note: it has done its work, or there is none to do.
    passed_over: Vec<Range<usize>>,
    outline: Outline,
}

#[derive(Clone, Default)]
struct Scope {
    nesting: Vec<Nesting>,
    is_conditional: bool,
    is_traced: bool,
    /// In an unknown macro's arguments, or in a file that does not parse.
    takes_no_attribute: bool,
    inside_macro: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Untraced,
    Traced,
    /// By a comment at this offset.
    Skipped(usize),
    /// By a `cfg`, or as a test.
    LeftOut,
}

impl Reader<'_> {
    fn bytes(&self, span: Span) -> Range<usize> {
        let Range { start, end } = span.byte_range();
        self.skipped_bytes + start..self.skipped_bytes + end
    }

    fn examine(&self, item: &impl ToTokens, attributes: &[Attribute]) -> (Status, ItemPlace) {
        let outer: Vec<_> =
            attributes.iter().filter(|one| matches!(one.style, AttrStyle::Outer)).collect();
        // An attribute is two tokens, `#` and its brackets.
        let mut tokens = item.to_token_stream().into_iter().skip(2 * outer.len());
        let head = tokens.next().expect("an item has tokens after its attributes").span();
        let start = |first: Option<&&Attribute>| {
            self.bytes(first.map_or(head, |attribute| attribute.pound_token.span)).start
        };
        let place = ItemPlace {
            insert_at: start(outer.iter().find(|one| !attributes::is_documentation(one))),
            end: self.bytes(tokens.last().map_or(head, |last| last.span())).end,
            line: head.start().line,
            inside_macro: self.scope.inside_macro,
        };
        let status = match skip_comments::above(self.text, start(outer.first()), start(None)) {
            Some(comment) => Status::Skipped(comment),
            None if attributes::is_left_out(attributes) => Status::LeftOut,
            None if attributes::has_any(attributes, &self.traced_names) => Status::Traced,
            None => Status::Untraced,
        };
        (status, place)
    }

    fn note_attributes(&mut self, attributes: &[Attribute]) {
        self.scope.is_conditional |= attributes::has_any(attributes, &["cfg"]);
        self.outline.has_no_prelude |= attributes::has_any(attributes, &["no_implicit_prelude"]);
    }

    /// Runs `inside` in the item's scope, unless the item is to be left alone with all it holds.
    fn enter(
        &mut self,
        item: &impl ToTokens,
        attributes: &[Attribute],
        inside: impl FnOnce(&mut Self, ItemPlace),
    ) -> (Status, ItemPlace) {
        let (status, place) = self.examine(item, attributes);
        match status {
            Status::Skipped(comment) => self.passed_over.push(comment..place.end),
            Status::LeftOut => self.passed_over.push(place.insert_at..place.end),
            Status::Untraced | Status::Traced => {
                let outer = self.scope.clone();
                self.note_attributes(attributes);
                self.scope.is_traced |= status == Status::Traced;
                self.outline.has_traced_items |= status == Status::Traced;
                inside(self, place);
                self.scope = outer;
            }
        }
        (status, place)
    }

    /// As [`enter`](Self::enter), for a function, an `impl` or a trait.
    fn enter_traceable(
        &mut self,
        item: &impl ToTokens,
        attributes: &[Attribute],
        inside: impl FnOnce(&mut Self, ItemPlace),
    ) {
        let (status, place) = self.enter(item, attributes, |reader, place| {
            for attribute in attributes.iter().filter(|one| !attributes::is_documentation(one)) {
                let (start, end) =
                    (attribute.pound_token.span, attribute.bracket_token.span.close());
                let bytes = reader.bytes(start).start..reader.bytes(end).end;
                reader.outline.attributes.push((bytes, start.start().line));
            }
            inside(reader, place);
        });
        if matches!(status, Status::Skipped(_)) && !attributes::is_left_out(attributes) {
            self.outline
                .skipped
                .push(SkippedItem { place, is_inside_traced: self.scope.is_traced });
        }
    }

    fn add_group(
        &mut self,
        mut whole: Option<ItemPlace>,
        members: Vec<((Status, ItemPlace), &Signature, &Block)>,
        siblings: &[ImplItem],
    ) {
        if self.scope.is_traced || self.scope.takes_no_attribute {
            return;
        }
        let mut functions = Vec::new();
        for ((status, place), signature, body) in members {
            match status {
                Status::Untraced => functions.push(Function {
                    place,
                    is_const: signature.constness.is_some(),
                    signs: Signs::of(signature, body, siblings),
                }),
                Status::Traced | Status::Skipped(_) => whole = None,
                Status::LeftOut => {}
            }
        }
        self.outline.untraced.push(FunctionGroup { whole, functions });
    }

    fn add_reference(&mut self, to: Destination, at: Span) {
        let (inside, is_conditional) = (self.scope.nesting.clone(), self.scope.is_conditional);
        let reference = FileReference { inside, to, line: at.start().line, is_conditional };
        self.outline.file_references.push(reference);
    }

    /// `defined` is the name that a `macro_rules!` defines.
    fn read_macro(&mut self, call: &Macro, defined: Option<String>) {
        let at = call.bang_token.span;
        if macro_calls::is_named(call, "include") {
            return match macro_calls::included_path(call) {
                Some(path) => self.add_reference(Destination::Included(path), at),
                None => self.outline.unknown_includes.push(at.start().line),
            };
        }
        self.scope.is_conditional = true;
        if let Some(code) = macro_calls::conditional_code(call) {
            (self.scope.is_traced, self.scope.inside_macro) = (false, Some(self.bytes(at).start));
            return code.iter().for_each(|statement| self.visit_stmt(statement));
        }
        // A macro such as `cfg_unix! { mod pipe; }` nearly always declares what it is given.
        let items = macro_calls::items(call);
        let returned_names = macro_calls::returned_names(call.tokens.clone());
        self.outline.macro_calls.push(MacroCall {
            name: defined.unwrap_or_else(|| last_segment(&call.path)),
            line: at.start().line,
            returned_names: if self.scope.takes_no_attribute { Vec::new() } else { returned_names },
            hides_file: items.is_empty() && macro_calls::names_a_file(call.tokens.clone()),
        });
        self.scope.takes_no_attribute = true;
        items.iter().for_each(|item| self.visit_item(item));
    }

    fn pass_over_literals(&mut self, tokens: TokenStream) {
        for token in tokens {
            let bytes = self.bytes(token.span());
            match token {
                TokenTree::Group(group) => self.pass_over_literals(group.stream()),
                // A doc comment is a literal too.
                TokenTree::Literal(_) if !self.text[bytes.start..].starts_with('/') => {
                    self.passed_over.push(bytes);
                }
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_fn(&mut self, item: &ItemFn) {
        self.enter_traceable(item, &item.attrs, |reader, place| {
            reader.add_group(None, vec![((Status::Untraced, place), &item.sig, &item.block)], &[]);
            reader.visit_block(&item.block);
        });
    }

    fn visit_item_impl(&mut self, item: &ItemImpl) {
        self.enter_traceable(item, &item.attrs, |reader, place| {
            let methods = item.items.iter().filter_map(|member| match member {
                ImplItem::Fn(it) => Some((reader.examine(it, &it.attrs), &it.sig, &it.block)),
                _ => None,
            });
            reader.add_group(Some(place), methods.collect(), &item.items);
            visit::visit_item_impl(reader, item);
        });
    }

    fn visit_item_trait(&mut self, item: &ItemTrait) {
        self.enter_traceable(item, &item.attrs, |reader, place| {
            let methods = item.items.iter().filter_map(|member| match member {
                TraitItem::Fn(it @ TraitItemFn { default: Some(body), .. }) => {
                    Some((reader.examine(it, &it.attrs), &it.sig, body))
                }
                _ => None,
            });
            reader.add_group(Some(place), methods.collect(), &[]);
            visit::visit_item_trait(reader, item);
        });
    }

    fn visit_impl_item_fn(&mut self, method: &ImplItemFn) {
        self.enter_traceable(method, &method.attrs, |reader, _| reader.visit_block(&method.block));
    }

    fn visit_trait_item_fn(&mut self, method: &TraitItemFn) {
        self.enter_traceable(method, &method.attrs, |reader, _| {
            visit::visit_trait_item_fn(reader, method);
        });
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        self.enter(item, &item.attrs, |reader, _| {
            let name = item.ident.unraw().to_string();
            let module = Module { name, paths: attributes::module_paths(&item.attrs) };
            if item.content.is_none() {
                return reader.add_reference(Destination::Module(module), item.mod_token.span);
            }
            reader.scope.nesting.push(Nesting::InlineModule(module));
            visit::visit_item_mod(reader, item);
        });
    }

    fn visit_item_macro(&mut self, item: &ItemMacro) {
        let defined = item.ident.as_ref().map(ToString::to_string);
        self.enter(item, &item.attrs, |reader, _| reader.read_macro(&item.mac, defined));
    }

    fn visit_impl_item_macro(&mut self, item: &syn::ImplItemMacro) {
        self.enter(item, &item.attrs, |reader, _| reader.read_macro(&item.mac, None));
    }

    fn visit_trait_item_macro(&mut self, item: &syn::TraitItemMacro) {
        self.enter(item, &item.attrs, |reader, _| reader.read_macro(&item.mac, None));
    }

    fn visit_stmt_macro(&mut self, statement: &StmtMacro) {
        let StmtMacro { attrs, mac, .. } = statement;
        // In a block `include!` gives an expression. Most other macros hold no item either, and a
        // skip comment above one does nothing.
        let in_block = matches!(self.scope.nesting.last(), Some(Nesting::Block));
        let holds_items = ["fn", "mod"].iter().any(|word| has_word(mac.tokens.clone(), word));
        if !in_block || holds_items {
            self.enter(statement, attrs, |reader, _| reader.read_macro(mac, None));
        }
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.enter(item, &item.attrs, |reader, _| reader.visit_expr(&item.expr));
    }

    fn visit_expr_block(&mut self, block: &ExprBlock) {
        if !attributes::is_left_out(&block.attrs) {
            self.visit_block(&block.block);
        }
    }

    fn visit_block(&mut self, block: &Block) {
        self.scope.nesting.push(Nesting::Block);
        visit::visit_block(self, block);
        self.scope.nesting.pop();
    }
}
