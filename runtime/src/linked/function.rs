//! The constant with which a body describes itself.

/// A function, a closure or an `async` block.
pub struct Function {
    /// The path of its module.
    pub module: &'static str,
    /// Lines, after an empty one: its name, its file, `workspace` and its trait if it has those with a
    /// space between, then ` Self` if it returns that; and `line:column:code` for each site.
    pub table: &'static str,
    /// What a site that calls it says: see [`key`](super::site::key).
    pub key: u32,
    /// Gives the name of its return type.
    pub returns: fn() -> &'static str,
    /// For the `next` or `next_back` of an iterator, gives the name of that type.
    pub iterator: fn() -> &'static str,
}

/// Stands for the name of a type that is not written.
pub fn unnamed() -> &'static str {
    ""
}
