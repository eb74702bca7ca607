//! What the usual names mean. The rewriter sees no types, so the runtime checks each of these hunches.

/// What a method does with the failure of its receiver, if that is a `Result`.
#[derive(Clone, Copy, PartialEq)]
pub enum Adaptor {
    /// It passes the failure on, and has no other.
    Passes,
    /// It passes the failure on, or makes one of a `None`.
    Explains,
    /// It passes the failure on. Its closure takes the success, and may fail too.
    Chains,
    /// Its closure takes the error, and gives the result.
    Recovers,
    /// It may be an extension that passes the failure on, or a method of something else.
    Perhaps,
}

pub fn adaptor(method: &str) -> Option<Adaptor> {
    Some(match method {
        "as_ref" | "as_deref" | "cloned" | "copied" | "inspect" | "inspect_err" | "into"
        | "map_err" | "map_ok" | "transpose" => Adaptor::Passes,
        "context" | "with_context" | "wrap_err" | "wrap_err_with" => Adaptor::Explains,
        "and_then" | "map" => Adaptor::Chains,
        "or_else" => Adaptor::Recovers,
        "into_diagnostic" | "into_report" | "note" | "or_raise" | "section" | "suggestion" => {
            Adaptor::Perhaps
        }
        _ if method.starts_with("or_")
            || method.starts_with("ok_")
            || method.starts_with("unwrap") =>
        {
            return None;
        }
        _ if method.starts_with("with_") || method.starts_with("attach") => Adaptor::Perhaps,
        _ if method.contains("context")
            || method.ends_with("_err")
            || method.starts_with("err_") =>
        {
            Adaptor::Perhaps
        }
        _ => return None,
    })
}

/// It hands out a value that was made earlier, so an error that it gives did not begin with it.
pub fn gives_stored(function: &str) -> bool {
    const NAMES: [&str; 21] = [
        "and",
        "clone",
        "expect",
        "expect_err",
        "flatten",
        "fold",
        "get_or_init",
        "into_inner",
        "or",
        "pop",
        "pop_back",
        "pop_front",
        "remove",
        "replace",
        "swap_remove",
        "take",
        "to_owned",
        "unwrap",
        "unwrap_err",
        "unwrap_or",
        "unwrap_or_else",
    ];
    NAMES.contains(&function)
}

/// The standard function of this name gives back what its closure does.
pub fn gives_closures_value(function: &str) -> bool {
    const NAMES: [&str; 10] = [
        "map_or",
        "map_or_else",
        "scope",
        "then",
        "try_fold",
        "try_for_each",
        "unwrap_or_else",
        "with",
        "with_borrow",
        "with_borrow_mut",
    ];
    NAMES.contains(&function)
}

/// What the closure of this method gives is not followed, unless its chain is.
pub fn takes_plain_closure(method: &str) -> bool {
    const NAMES: [&str; 28] = [
        "all",
        "any",
        "filter",
        "filter_map",
        "find",
        "find_map",
        "flat_map",
        "fold",
        "for_each",
        "get_or_init",
        "get_or_insert_with",
        "inspect",
        "inspect_err",
        "is_some_and",
        "map",
        "map_err",
        "map_or",
        "map_or_else",
        "ok_or_else",
        "or_insert_with",
        "position",
        "retain",
        "skip_while",
        "take_while",
        "then",
        "unwrap_or_else",
        "with_context",
        "wrap_err_with",
    ];
    NAMES.contains(&method) || method.ends_with("_by") || method.ends_with("_by_key")
}

/// It drops the error of its receiver unseen.
pub fn drops_error(method: &str) -> bool {
    ["is_err", "is_ok", "map_or", "ok", "unwrap_or", "unwrap_or_default"].contains(&method)
}

/// Returns which argument of its closure is the item, if the method is an iterator's that hands items over.
pub fn position_of_item(method: &str) -> Option<usize> {
    match method {
        "filter_map" | "find_map" | "flat_map" | "for_each" | "map" | "map_while"
        | "try_for_each" => Some(0),
        "fold" | "scan" | "try_fold" => Some(1),
        _ => None,
    }
}

/// Its closure looks at each item on its way through an iterator.
pub fn tests_items(method: &str) -> bool {
    ["filter", "inspect", "skip_while", "take_while"].contains(&method)
}

/// What it gives is no `Result`, nor an `Option` of one.
pub fn gives_plain_value(function: &str) -> bool {
    const NAMES: [&str; 11] = [
        "as_bytes",
        "as_slice",
        "as_str",
        "display",
        "into_iter",
        "iter",
        "len",
        "ok",
        "to_string",
        "to_vec",
        "trim",
    ];
    NAMES.contains(&function)
}

/// The iterator that it gives has the values of its closure for items.
pub fn maps_items(method: &str) -> bool {
    ["filter_map", "map", "map_while", "scan"].contains(&method)
}

/// The iterator that it gives has some of its receiver's items, each as soon as that is made.
pub fn keeps_items(method: &str) -> bool {
    ["by_ref", "fuse", "into_iter", "rev", "skip", "step_by", "take"].contains(&method)
        || tests_items(method)
}

/// Nothing fails inside it.
pub fn is_trivial(function: &str) -> bool {
    const NAMES: [&str; 14] = [
        "borrow",
        "borrow_mut",
        "by_ref",
        "clone",
        "display",
        "into",
        "is_empty",
        "iter",
        "iter_mut",
        "len",
        "to_owned",
        "to_string",
        "to_vec",
        "trim",
    ];
    NAMES.contains(&function) || function.starts_with("as_") || is_capitalized(function)
}

/// It gives an `Option`, so an `unwrap` after it has no path to show.
pub fn gives_option(method: &str) -> bool {
    const NAMES: [&str; 8] =
        ["first", "get_mut", "last_mut", "max", "min", "ok", "position", "to_str"];
    NAMES.contains(&method) || method.starts_with("checked_") || method.starts_with("strip_")
}

/// It changes an `Option` or a `Result` in place.
pub fn overwrites(method: &str) -> bool {
    ["as_mut", "clear", "clone_from", "insert", "iter_mut", "replace", "truncate"].contains(&method)
        || method.starts_with("get_or_insert")
}

/// The macro neither returns nor binds a name, unless its arguments do.
pub fn is_plain_macro(name: &str) -> bool {
    const NAMES: [&str; 47] = [
        "addr_of",
        "addr_of_mut",
        "anyhow",
        "assert",
        "assert_eq",
        "assert_ne",
        "cfg",
        "column",
        "compile_error",
        "concat",
        "dbg",
        "debug",
        "debug_assert",
        "debug_assert_eq",
        "debug_assert_ne",
        "env",
        "eprint",
        "eprintln",
        "error",
        "eyre",
        "file",
        "format",
        "format_args",
        "format_err",
        "include_bytes",
        "include_str",
        "info",
        "json",
        "lazy_static",
        "line",
        "log",
        "matches",
        "option_env",
        "panic",
        "pin",
        "pin_mut",
        "print",
        "println",
        "quote",
        "ready",
        "stringify",
        "thread_local",
        "trace",
        "vec",
        "warn",
        "write",
        "writeln",
    ];
    NAMES.contains(&name) || never_returns(name) || name.ends_with("span")
}

/// An error that the macro gives, or fails with, is made from the one that it is given. Any other macro
/// may only log that, and then try something else.
pub fn only_makes_error(name: &str) -> bool {
    const WORDS: [&str; 9] =
        ["bail", "err", "error", "fail", "miette", "raise", "report", "throw", "whatever"];
    const NOT: [&str; 6] = ["and", "log", "on", "or", "retry", "try"];
    let name = name.to_lowercase();
    let has = |words: &[&str]| name.split('_').any(|part| words.contains(&part));
    is_plain_macro(&name) || has(&WORDS) && !has(&NOT)
}

pub fn only_prints(name: &str) -> bool {
    name.contains("print") || ["debug", "error", "info", "log", "trace", "warn"].contains(&name)
}

/// The function or macro has no value.
pub fn never_returns(name: &str) -> bool {
    const NAMES: [&str; 8] = [
        "abort",
        "exit",
        "panic",
        "resume_unwind",
        "todo",
        "unimplemented",
        "unreachable",
        "unreachable_unchecked",
    ];
    NAMES.contains(&name)
}

/// The macro shows the text of its arguments, which must therefore stay as they are.
pub fn shows_arguments(name: &str) -> bool {
    ["assert", "dbg", "debug_assert", "ensure", "just", "try_"].contains(&name)
}

/// What it gives is made from the error that it is given, and nothing fails inside it.
pub fn only_converts(function: &str) -> bool {
    const NAMES: [&str; 10] = [
        "context",
        "custom",
        "err",
        "from",
        "msg",
        "new",
        "other",
        "unwrap",
        "unwrap_err",
        "wrap_err",
    ];
    NAMES.contains(&function) || is_trivial(function)
}

/// It gives either its argument, or a value that its receiver held.
pub fn chooses(method: &str) -> bool {
    ["max", "min", "or", "or_else", "replace", "xor"].contains(&method)
        || ["get_or_insert", "map_or", "or_insert", "unwrap_or"]
            .iter()
            .any(|it| method.starts_with(it))
}

/// It keeps its argument in its receiver.
pub fn stores(method: &str) -> bool {
    ["extend", "insert", "push", "push_back", "replace"].contains(&method)
        || method.starts_with("get_or_insert")
}

/// A variable of this name usually holds an error, or the text of one, or several.
pub fn is_name_of_error(name: &str) -> bool {
    const WORDS: [&str; 10] =
        ["cause", "e", "err", "error", "errors", "errs", "failure", "failures", "fault", "report"];
    name.rsplit('_').next().is_some_and(|last| WORDS.contains(&last))
}

/// A field of this name usually holds one earlier error, or its text. Several may be only a count.
pub fn is_field_of_error(name: &str) -> bool {
    const WORDS: [&str; 5] = ["cause", "err", "error", "failure", "fault"];
    name.rsplit('_').next().is_some_and(|last| WORDS.contains(&last))
}

pub fn is_name_of_error_type(name: &str) -> bool {
    const ENDINGS: [&str; 5] = ["Err", "Error", "Exception", "Failure", "Fault"];
    name == "E" || name == "Report" || ENDINGS.iter().any(|it| name.ends_with(it))
}

/// The standard library has a method of this name that calls another, may drop its failure and call it
/// again, and may then fail by itself.
pub fn is_called_again(method: &str) -> bool {
    ["next", "next_back", "write", "write_vectored"].contains(&method)
}

/// The standard function of this name makes one iterator out of several.
pub fn mixes_items(function: &str) -> bool {
    ["chain", "flat_map", "flatten"].contains(&function)
}

/// A variable of this name usually holds a `Result`.
pub fn is_name_of_result(name: &str) -> bool {
    ["outcome", "r", "res", "ret"].contains(&name) || name.ends_with("result")
}

/// It is a type, a variant or a constant.
pub fn is_capitalized(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
