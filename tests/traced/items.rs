use errframe::{Maybe, traced};

use crate::{fails, names};

#[traced]
mod module {
    use super::*;

    pub struct Store;

    pub trait Load {
        fn required(&self) -> Maybe<u32>;

        fn provided(&self) -> Maybe<u32> {
            self.required()
        }
    }

    impl Load for Store {
        fn required(&self) -> Maybe<u32> {
            inner::outer()
        }
    }

    pub mod inner {
        pub fn outer() -> errframe::Maybe<u32> {
            fn nested() -> errframe::Maybe<u32> {
                crate::fails()
            }
            nested()
        }
    }

    pub const fn constant(result: Maybe<u32>) -> Maybe<u32> {
        result
    }

    #[traced]
    impl Store {
        #[traced]
        pub fn thrice() -> Maybe<u32> {
            Ok(Self::plain()? + 1)
        }

        #[traced]
        fn plain() -> Maybe<u32> {
            fails()
        }
    }
}

#[test]
fn a_module_is_traced_to_any_depth() {
    use module::Load;
    assert_eq!(
        names(module::Store.provided()),
        ["provided", "required", "outer", "nested", "fails"]
    );
}

#[test]
fn a_const_fn_is_skipped() {
    assert_eq!(names(module::constant(fails())), ["fails"]);
}

#[test]
fn attributes_inside_one_another_give_one_frame() {
    assert_eq!(names(module::Store::thrice()), ["thrice", "plain", "fails"]);

    struct Plain;
    #[traced]
    impl Plain {
        #[traced]
        fn all(early: bool) -> Maybe<u32> {
            if early {
                fails()?;
            }
            fails()
        }
    }
    assert_eq!([true, false].map(|early| names(Plain::all(early))), [["all", "fails"]; 2]);
}

#[test]
fn a_trait_has_its_provided_methods_traced() {
    #[traced]
    trait Load {
        fn load(&self) -> Maybe<u32> {
            fails()
        }
    }
    impl Load for () {}
    assert_eq!(names(().load()), ["load", "fails"]);
}

#[test]
fn a_method_is_named_alike_wherever_its_impl_stands() {
    use db::Load;
    mod db {
        pub mod inner {
            pub struct Database<T>(pub T);
        }

        pub trait Load {
            fn load(&self) -> errframe::Maybe<u32>;
        }

        #[errframe::traced]
        impl inner::Database<fn() -> std::vec::Vec<u8>> {
            pub fn open() -> errframe::Maybe<u32> {
                crate::fails()
            }
        }

        #[errframe::traced]
        mod loading {
            impl super::Load for super::inner::Database<u8> {
                fn load(&self) -> errframe::Maybe<u32> {
                    crate::fails()
                }
            }
        }
    }
    let name = |result: Maybe<u32>| {
        let error = result.unwrap_err();
        let prefix =
            concat!(module_path!(), "::a_method_is_named_alike_wherever_its_impl_stands::");
        error.frames().next().unwrap().function().unwrap().replace(prefix, "")
    };
    assert_eq!(
        name(db::inner::Database::open()),
        "db::Database<fn() -> alloc::vec::Vec<u8>>::open"
    );
    assert_eq!(name(db::inner::Database(1).load()), "<db::inner::Database<u8> as db::Load>::load");
}
