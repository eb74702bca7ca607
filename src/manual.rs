//! The manual: a page for each topic, beyond what the items' own docs say.

/// Makes a module of each file in `docs/`, so that rustdoc shows it and its examples are tested.
/// A module is named as its file is, with `_` for `-`; `manual_links.html` relies on that.
macro_rules! pages {
    ($($(#[$condition:meta])? $module:ident: $file:literal,)*) => {$(
        $(#[$condition])?
        #[doc = include_str!(concat!("../docs/", $file))]
        #[cfg_attr(not(doctest), doc = include_str!("manual_links.html"))]
        pub mod $module {}
    )*};
}

pages! {
    architecture: "architecture.md",
    caching: "caching.md",
    command_line: "command-line.md",
    from_anyhow: "from-anyhow.md",
    from_oneflow: "from-oneflow.md",
    libraries: "libraries.md",
    performance: "performance.md",
    reports: "reports.md",
    run: "run.md",
    // Its examples need axum, so `examples/http` tests them.
    #[cfg(not(doctest))]
    services: "services.md",
    testing: "testing.md",
    trace_command: "trace-command.md",
    tracing: "tracing.md",
    wire_format: "wire-format.md",
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
