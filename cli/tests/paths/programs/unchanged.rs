//! Prints all that a rewrite could change.
#![forbid(unsafe_code)]

use std::cell::RefCell;
use std::fmt::Debug;
use std::future::Future;
use std::panic::{self, Location};

type R<T = u8> = Result<T, String>;

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

impl Noisy {
    fn get(&self, fails: bool) -> R {
        if fails { Err(self.0.into()) } else { Ok(200) }
    }
}

fn drops(_argument: Noisy, fails: bool) -> R {
    let _local = Noisy("local");
    let held = Noisy("held").get(false).map(|it| it + Noisy("closure").get(false).map_or(0, |_| 1));
    match Noisy("subject").get(Noisy("operand").get(false)? == 0) {
        Ok(_) => println!("arm"),
        Err(error) => return Err(error),
    }
    for result in [Noisy("items").get(false)] {
        println!("{}", result? - held.clone().unwrap().min(1));
    }
    Noisy("tail").get(fails)
}

#[track_caller]
fn here() -> R<String> {
    Ok(Location::caller().to_string())
}

fn places() -> R<()> {
    println!("{} {} {}:{}:{}", here()?, here()?.trim(), file!(), line!(), column!());
    dbg!(Noisy("dbg").get(false)?  +  1);
    println!("{}", stringify!(here()?));
    Ok(())
}

fn list() -> R<Vec<u8>> { Ok(vec![255]) } fn index() -> R { Ok(list()?[list()?.len()]) }

fn overflow() -> R {
    Ok(list()?[0] + list()?[0])
}

fn unwrap() -> R {
    let result = Noisy("é").get(true);
    Ok(list()?.pop().unwrap() + result.expect("é"))
}

fn assertion() -> R {
    assert!(list()?.is_empty( ));
    Ok(0)
}

struct SearchResult(u8);
type Shown = Box<dyn Debug>;
type Borrowed<'a> = &'a [u8];

fn search() -> SearchResult {
    other_search()
}

fn other_search() -> SearchResult {
    SearchResult(constant().unwrap())
}

const fn constant() -> Result<u8, ()> {
    Ok(Some(3).unwrap())
}

fn coerces(bytes: &Vec<u8>) -> (Shown, Borrowed<'_>) {
    fn shown() -> Shown {
        Box::new(search().0)
    }
    fn borrowed(bytes: &Vec<u8>) -> Borrowed<'_> {
        std::convert::identity(bytes.as_slice())
    }
    (shown(), borrowed(bytes))
}

fn infers() -> Result<impl Debug, Box<dyn std::error::Error>> {
    fn takes(_: &u8, _: &mut Vec<u8>, _: Option<Box<dyn Debug>>) -> R {
        Ok(1)
    }
    let (mut bytes, cell) = (Vec::new(), RefCell::new(1));
    let bytes = &mut bytes;
    takes(&Box::new(search().0), bytes, Some(Box::new(search().0)))?;
    bytes.push(bytes.first().copied().map_or("1".parse(), Ok)?);
    let pointer: fn(&str) -> R = |text| Ok(text.parse::<u8>().map_err(|it| it.to_string())?);
    let kept = &Noisy("extended");
    *cell.try_borrow_mut()? += pointer("2")? + kept.get(false)?;
    let sum = *cell.try_borrow()?;
    Ok(sum)
}

fn variants() -> R<Kind> {
    use self::Kind::*;
    list().map(|_| Kind)
}

#[derive(Debug)]
enum Kind {
    Kind,
}

macro_rules! statements {
    ($value:expr) => {
        struct Local;
        $value
    };
}

trait Fails {
    fn fail() -> R;
}

macro_rules! for_tuple {
    ($($element:ident)*) => {
        impl<$($element),*> Fails for ($($element),*) {
            fn fail() -> R {
                $(list().map(|_| size_of::<$element>())?;)*
                Err(String::new())
            }
        }
    };
}

for_tuple!(A B);

fn ends_in_statements() -> R {
    statements! { Ok(1) }
}

fn sendable() -> impl Future<Output = R> + Send {
    async {
        let result = async { list() }.await;
        std::future::ready(Ok::<_, String>(())).await?;
        Ok(result?[0])
    }
}

fn is_flat(nested: Option<Option<u8>>) -> bool {
    nested.flatten() == Some(1)
}

fn under_cfg() -> R {
    [R::Ok(1)].into_iter().map(#[cfg(all())] |it| Ok(it? + 1), #[cfg(any())] |it| Ok(it? + 2)).sum()
}

mod bare {
    #![no_implicit_prelude]

    pub fn passes() -> super::R {
        #![allow(unused)]
        /// Documented.
        fn inner() -> super::R {
            ::std::result::Result::Ok(super::list()?[0])
        }
        #[cfg(any())]
        {
            missing()
        }
        #[cfg(all())]
        inner()
    }
}

fn main() {
    println!("{:?} {:?}", drops(Noisy("argument"), true), drops(Noisy("argument"), false));
    println!("{:?} {:?} {:?} {:?}", places(), coerces(&vec![1]), infers(), variants());
    println!("{:?} {:?} {} {:?}", bare::passes(), ends_in_statements(), is_flat(None), under_cfg());
    drop(sendable());
    for panics in [index, overflow, unwrap, assertion] {
        panic::set_hook(Box::new(|panic| println!("{panic}")));
        assert!(panic::catch_unwind(panics).is_err());
    }
}
