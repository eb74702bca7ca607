//! Misuse of a macro gives one clear error, on the user's token.

#[test]
fn misuse_is_a_compile_error() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/macros/*.rs");
    #[cfg(feature = "cache")]
    cases.compile_fail("tests/ui/cache/*.rs");
}
