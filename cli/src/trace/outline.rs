//! All that the command needs of one file, so that its syntax tree need not be kept.

use std::ops::Range;

use proc_macro2::Span;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{
    AttrStyle, Attribute, Block, ExprBlock, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl,
    ItemMacro, ItemMod, ItemTrait, Macro, Signature, StmtMacro, TraitItem, TraitItemFn,
};

use super::fallible::Signs;
use super::names::Names;
use super::{attributes, macro_calls, text};

#[derive(Default)]
pub struct Outline {
    pub names: Names,
    /// The functions that lack the attribute.
    pub groups: Vec<Group>,
    /// The bytes and the line of each attribute on a function, an `impl` or a trait.
    pub attributes: Vec<(Range<usize>, usize)>,
    pub links: Vec<Link>,
    pub macro_calls: Vec<MacroCall>,
    pub extern_crates: Vec<String>,
    pub has_no_prelude: bool,
}

/// A function alone, or those of an `impl` or a trait.
pub struct Group {
    /// Where one attribute serves them all. `None` if that would also change a method that is to
    /// be left alone.
    pub whole: Option<Spot>,
    pub functions: Vec<Function>,
}

pub struct Function {
    pub spot: Spot,
    pub is_const: bool,
    pub signs: Signs,
}

/// Where an item takes the attribute: below its documentation, and above its other attributes,
/// so that it sees the body before `#[tokio::main]` and the like have wrapped it.
#[derive(Clone, Copy)]
pub struct Spot {
    pub offset: usize,
    /// Where the item ends.
    pub end: usize,
    /// The line on which the item itself begins.
    pub line: usize,
}

/// A `mod name;` or an `include!`.
pub struct Link {
    /// The inline modules around it, outermost first.
    pub inside: Vec<Module>,
    pub to: Destination,
    pub line: usize,
    /// Whether a `cfg` or a macro may leave it out.
    pub is_conditional: bool,
}

pub enum Destination {
    Module(Module),
    Included(String),
}

#[derive(Clone)]
pub struct Module {
    pub name: String,
    /// See [`attributes::module_paths`].
    pub paths: Vec<Option<String>>,
}

/// The definition or a call of a macro, whose tokens cannot take the attribute.
pub struct MacroCall {
    pub name: String,
    pub line: usize,
    pub returned_names: Vec<String>,
    /// Whether it declares a module in a file that cannot be followed.
    pub hides_module: bool,
}

impl Outline {
    pub fn of(text: &str) -> syn::Result<Self> {
        let file = syn::parse_file(text)?;
        let names = Names::of(&file);
        // The parser counts bytes from after these two.
        let bom = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        let skipped = bom + file.shebang.as_ref().map_or(0, String::len);
        let mut reader = Reader {
            text,
            skipped,
            traced: names.for_traced(),
            scope: Scope::default(),
            outline: Self::default(),
        };
        if !attributes::is_test_code(&file.attrs) {
            reader.note_attributes(&file.attrs);
            reader.visit_file(&file);
        }
        let outline = reader.outline;
        Ok(Self { names, ..outline })
    }
}

struct Reader<'a> {
    text: &'a str,
    skipped: usize,
    traced: Vec<&'a str>,
    scope: Scope,
    outline: Outline,
}

#[derive(Clone, Default)]
struct Scope {
    modules: Vec<Module>,
    is_conditional: bool,
    /// Inside a traced item or a macro's arguments, only links to other files are wanted.
    links_only: bool,
}

/// How an item stands towards the command.
#[derive(Clone, Copy)]
enum Standing {
    Lacking(Spot),
    Traced,
    Skipped,
    TestCode,
}

impl Reader<'_> {
    fn offset(&self, span: Span) -> usize {
        self.skipped + span.byte_range().start
    }

    fn standing(&self, item: &impl ToTokens, attributes: &[Attribute]) -> Standing {
        if attributes::is_test_code(attributes) {
            return Standing::TestCode;
        }
        let outer: Vec<_> =
            attributes.iter().filter(|one| matches!(one.style, AttrStyle::Outer)).collect();
        // An attribute is two tokens, `#` and its brackets.
        let mut tokens = item.to_token_stream().into_iter().skip(2 * outer.len());
        let head = tokens.next().expect("an item has tokens after its attributes").span();
        let start = |first: Option<&&Attribute>| {
            self.offset(first.map_or(head, |attribute| attribute.pound_token.span))
        };
        if text::has_skip_comment(self.text, start(outer.first()), self.offset(head)) {
            Standing::Skipped
        } else if attributes::has_any(attributes, &self.traced) {
            Standing::Traced
        } else {
            let offset = start(outer.iter().find(|one| !attributes::is_documentation(one)));
            let end =
                self.skipped + tokens.last().map_or(head, |last| last.span()).byte_range().end;
            Standing::Lacking(Spot { offset, end, line: head.start().line })
        }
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
        inside: impl FnOnce(&mut Self, Standing),
    ) {
        let standing = self.standing(item, attributes);
        if matches!(standing, Standing::Lacking(_) | Standing::Traced) {
            let outer = self.scope.clone();
            self.note_attributes(attributes);
            self.scope.links_only |= matches!(standing, Standing::Traced);
            inside(self, standing);
            self.scope = outer;
        }
    }

    fn keep_for_removal(&mut self, attributes: &[Attribute]) {
        for attribute in attributes.iter().filter(|one| !attributes::is_documentation(one)) {
            let (start, end) = (attribute.pound_token.span, attribute.bracket_token.span.close());
            let range = self.offset(start)..self.skipped + end.byte_range().end;
            self.outline.attributes.push((range, start.start().line));
        }
    }

    /// Takes each function as its standing, its signature and its body.
    fn add_group<'f>(
        &mut self,
        mut whole: Option<Spot>,
        members: impl IntoIterator<Item = (Standing, &'f Signature, &'f Block)>,
        siblings: &[ImplItem],
    ) {
        let mut functions = Vec::new();
        for (standing, signature, body) in members {
            match standing {
                Standing::Lacking(spot) => functions.push(Function {
                    spot,
                    is_const: signature.constness.is_some(),
                    signs: Signs::of(signature, body, siblings),
                }),
                Standing::Traced | Standing::Skipped => whole = None,
                Standing::TestCode => {}
            }
        }
        if !self.scope.links_only {
            self.outline.groups.push(Group { whole, functions });
        }
    }

    fn add_link(&mut self, to: Destination, at: Span) {
        let (inside, is_conditional) = (self.scope.modules.clone(), self.scope.is_conditional);
        self.outline.links.push(Link { inside, to, line: at.start().line, is_conditional });
    }

    fn read_macro(&mut self, call: &Macro, defined: Option<String>) {
        let at = call.bang_token.span;
        if let Some(path) = macro_calls::included_file(call) {
            return self.add_link(Destination::Included(path), at);
        }
        self.scope.is_conditional = true;
        let items = macro_calls::cfg_if_items(call).unwrap_or_else(|| {
            // A macro such as `cfg_unix! { mod pipe; }` nearly always declares what it is given.
            let items = macro_calls::items(call);
            if !self.scope.links_only {
                self.outline.macro_calls.push(MacroCall {
                    name: defined.unwrap_or_else(|| attributes::last_segment(&call.path)),
                    line: at.start().line,
                    returned_names: macro_calls::returned_names(call.tokens.clone()),
                    hides_module: items.is_empty() && macro_calls::has_mod(call.tokens.clone()),
                });
            }
            self.scope.links_only = true;
            items
        });
        items.iter().for_each(|item| self.visit_item(item));
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &Item) {
        if let Item::ExternCrate(item) = item {
            self.outline.extern_crates.push(item.ident.to_string());
        }
        visit::visit_item(self, item);
    }

    fn visit_item_fn(&mut self, item: &ItemFn) {
        self.enter(item, &item.attrs, |reader, standing| {
            reader.keep_for_removal(&item.attrs);
            reader.add_group(None, [(standing, &item.sig, &*item.block)], &[]);
            reader.visit_block(&item.block);
        });
    }

    fn visit_item_impl(&mut self, item: &ItemImpl) {
        self.enter(item, &item.attrs, |reader, standing| {
            reader.keep_for_removal(&item.attrs);
            if let Standing::Lacking(spot) = standing {
                let methods = item.items.iter().filter_map(|member| match member {
                    ImplItem::Fn(it) => Some((reader.standing(it, &it.attrs), &it.sig, &it.block)),
                    _ => None,
                });
                reader.add_group(Some(spot), methods.collect::<Vec<_>>(), &item.items);
            }
            visit::visit_item_impl(reader, item);
        });
    }

    fn visit_item_trait(&mut self, item: &ItemTrait) {
        self.enter(item, &item.attrs, |reader, standing| {
            reader.keep_for_removal(&item.attrs);
            if let Standing::Lacking(spot) = standing {
                let methods = item.items.iter().filter_map(|member| match member {
                    TraitItem::Fn(it @ TraitItemFn { default: Some(body), .. }) => {
                        Some((reader.standing(it, &it.attrs), &it.sig, body))
                    }
                    _ => None,
                });
                reader.add_group(Some(spot), methods.collect::<Vec<_>>(), &[]);
            }
            visit::visit_item_trait(reader, item);
        });
    }

    fn visit_impl_item_fn(&mut self, method: &ImplItemFn) {
        self.enter(method, &method.attrs, |reader, _| {
            reader.keep_for_removal(&method.attrs);
            reader.visit_block(&method.block);
        });
    }

    fn visit_trait_item_fn(&mut self, method: &TraitItemFn) {
        self.enter(method, &method.attrs, |reader, _| {
            reader.keep_for_removal(&method.attrs);
            visit::visit_trait_item_fn(reader, method);
        });
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        self.enter(item, &item.attrs, |reader, _| {
            let name = item.ident.unraw().to_string();
            let module = Module { name, paths: attributes::module_paths(&item.attrs) };
            if item.content.is_none() {
                return reader.add_link(Destination::Module(module), item.mod_token.span);
            }
            reader.scope.modules.push(module);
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

    fn visit_stmt_macro(&mut self, statement: &StmtMacro) {
        // Here `include!` gives an expression, not items.
        if macro_calls::included_file(&statement.mac).is_none() {
            let StmtMacro { attrs, mac, .. } = statement;
            self.enter(statement, attrs, |reader, _| reader.read_macro(mac, None));
        }
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.enter(item, &item.attrs, |reader, _| reader.visit_expr(&item.expr));
    }

    fn visit_expr_block(&mut self, block: &ExprBlock) {
        if !attributes::is_test_code(&block.attrs) {
            self.visit_block(&block.block);
        }
    }
}
