//! The text that tells the runtime where the path of a value is, and the edits that hand it over.

use errframe_runtime::linked::site::STORED;
use syn::Expr;

use super::body::Body;
use super::callees::called_name;
use super::edits::{BEFORE, CALL, Edit, RUNTIME, Rank, Slot};
use super::{leaves, parse};

/// An expression of the runtime's type `Source`, to be read just after a value is evaluated.
#[derive(Clone, Default)]
pub struct Source {
    pub text: String,
    /// The slots that `text` reads.
    pub slots: Vec<Slot>,
    /// The height of the stack must be noted just before the value.
    pub notes_height: bool,
    pub callee: u32,
    pub flags: u64,
    /// The edits within the value that `text` depends on.
    pub edits: Vec<Edit>,
}

impl Source {
    pub fn none() -> Self {
        Self::named(format!("{RUNTIME}::NONE"))
    }

    pub fn lost() -> Self {
        Self::named(format!("{RUNTIME}::LOST"))
    }

    /// The source of an argument, which only the caller can know.
    pub fn argument(index: usize) -> Self {
        Self::named(format!("{RUNTIME}::LOST.as_argument({index})"))
    }

    pub fn named(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn slot(slot: Slot) -> Self {
        Self { slots: vec![slot], ..Self::named(slot.to_string()) }
    }

    /// The source of what `callee` gives, when nothing else runs in the value.
    pub fn call(callee: u32) -> Self {
        Self { callee, notes_height: true, ..Self::named(BEFORE.into()) }
    }

    pub fn is_lost(&self) -> bool {
        self.text.starts_with(&Self::lost().text)
    }

    /// Makes this a lost source if one of the `others` is, which are else none.
    pub fn unless_any_lost(mut self, others: &[Self]) -> Self {
        for other in others {
            if !self.is_lost() && other.text != self.text {
                self.text = format!("{}.or_next({})", other.text, self.text);
                self.slots.extend(&other.slots);
            }
        }
        self
    }

    /// Makes this the source of what is taken out of the value.
    pub fn taken_out(mut self) -> Self {
        self.flags |= STORED;
        if !self.is_lost() {
            self.text += ".or_lost()";
        }
        self
    }

    /// Returns the edits that pass `value` and this source to the runtime's `method`.
    pub fn into_edits(
        mut self,
        body: &Body<'_>,
        method: &str,
        value: &Expr,
        slot: Option<Slot>,
    ) -> Vec<Edit> {
        let first =
            if self.notes_height { format!("{BEFORE}={RUNTIME}::now()") } else { "()".into() };
        let last = slot.map_or(String::new(), |slot| format!(",&mut {slot}"));
        let before = format!("{CALL}.{method}({first},");
        let after = format!(",{},{}{last})", self.text, body.site(self.callee, self.flags));
        self.slots.extend(slot);
        if matches!(value, Expr::Macro(_)) && is_place(value) {
            self.edits.push(Edit::braces(parse::range(value)));
        }
        let edit = Edit::wrap(parse::range(value), Rank::Consumer, before, after);
        self.edits.push(Edit { slots: self.slots, ..edit });
        self.edits
    }
}

/// Tells whether wrapping `value` in a call could move what is only borrowed.
pub fn is_place(value: &Expr) -> bool {
    match value {
        Expr::Paren(inner) => is_place(&inner.expr),
        Expr::Macro(_) => !called_name(value).is_some_and(|it| {
            ["ready", "tri", "try", "try_opt", "write", "writeln"].contains(&&*it)
        }),
        Expr::Await(_) | Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) => false,
        _ => !leaves::branches(value),
    }
}
