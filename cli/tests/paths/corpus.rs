//! The rewriter on any folder of published sources, such as cargo's registry.

use std::{env, fs, thread};

use crate::rewrite::{Facts, rewrite};

#[test]
#[ignore = "reads the files that the pattern in ERRFRAME_SOURCES matches"]
fn every_file_keeps_its_lines_and_stays_rust() {
    let check = || {
        let (mut read, mut changed) = (0, 0);
        for path in glob::glob(&env::var("ERRFRAME_SOURCES").unwrap()).unwrap().map(Result::unwrap)
        {
            let Ok(text) = fs::read_to_string(&path) else { continue };
            read += 1;
            let facts = Facts {
                edition: 2021,
                shown_path: "file.rs",
                in_workspace: true,
                ..Facts::default()
            };
            let Some(rewritten) = rewrite(&text, &facts).text else { continue };
            changed += 1;
            assert_eq!(rewritten.lines().count(), text.lines().count(), "{path:?}");
            assert!(
                syn::parse_file(&rewritten).is_ok() || syn::parse_file(&text).is_err(),
                "{path:?}"
            );
        }
        println!("{changed} of {read} files changed");
        assert!(changed > 0);
    };
    thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}
