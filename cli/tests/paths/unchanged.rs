//! The program is the same program.

use crate::rewrite::{Facts, rewrite};
use crate::support::{Program, outline};

fn assert_same(text: &str, edition: u16) -> Program {
    let traced = Program::traced(text, edition, &[]);
    let shown = |program: &Program| {
        let output = program.run(&[]).0;
        let error = String::from_utf8(output.stderr).unwrap();
        // A panic names its thread's id.
        let error = error.rsplit(") panicked").next().unwrap().to_owned();
        (output.status, String::from_utf8(output.stdout).unwrap(), error)
    };
    assert_eq!(shown(&traced), shown(&Program::plain(text, edition, &[])));
    traced
}

#[test]
fn drops_places_texts_and_types_are_as_written() {
    let text = include_str!("programs/unchanged.rs");
    assert!(assert_same(text, 2021).run(&[]).0.status.success());
    assert_same(&format!("\u{feff}{}", text.replace('\n', "\r\n").replace("    ", "\t")), 2024);
}

#[test]
fn a_program_of_one_line_keeps_its_columns() {
    let text = r#"fn one() -> Result<u8, u8> { Err(1) } struct Between; #[inline] pub fn two() -> Result<u8, u8> { one() } fn main() { two().unwrap(); }"#;
    assert_eq!(outline(&assert_same(text, 2021).unwrapped()[0].1), "main two one");
}

#[test]
fn the_first_edition_is_traced() {
    let program = assert_same(include_str!("programs/edition_2015.rs"), 2015);
    assert_eq!(outline(&program.unwrapped()[0].1), "main relayed async");
}

#[test]
fn a_function_with_a_module_in_another_file_is_left_alone() {
    let facts =
        Facts { edition: 2021, shown_path: "lib.rs", in_workspace: true, ..Facts::default() };
    assert!(rewrite("fn f() -> Result<u8, u8> { mod inner {} g() }", &facts).text.is_some());
    assert!(rewrite("fn f() -> Result<u8, u8> { mod inner; g() }", &facts).text.is_none());
}
