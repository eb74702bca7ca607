use std::process;

#[derive(Debug)]
struct Outer(std::num::ParseIntError);

fn number(text: &str) -> Result<u8, std::num::ParseIntError> {
    text.parse()
}

fn load() -> Result<u8, Outer> {
    number("secret").map_err(Outer)
}

fn spare() -> Result<u8, u8> {
    Err(0)
}

/// Fails by a path that `turns` spells, so that there are more paths than the journal holds.
fn wander(turns: u32) -> Result<u8, u8> {
    match turns {
        0 | 1 => spare(),
        _ if turns % 2 == 0 => wander(turns / 2),
        _ => wander(turns / 2),
    }
}

fn resident_pages() -> u64 {
    std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap()
}

fn churn(round: u32) {
    for turns in round * 100_000..(round + 1) * 100_000 {
        assert!(wander(turns).is_err());
    }
    for _ in 0..500 {
        std::thread::spawn(|| load().is_err()).join().unwrap();
    }
}

fn main() -> Result<(), Outer> {
    let _ = spare();
    match &*std::env::args().nth(1).unwrap() {
        "return" => drop(load()?),
        "exit" => {
            if let Err(error) = load() {
                eprintln!("{error:?}");
                process::exit(1);
            }
        }
        "abort" => {
            let _ = load();
            process::abort();
        }
        "serve" => {
            let _ = load();
            let _ = std::io::stdin().read_line(&mut String::new());
        }
        _ => {
            let held = load();
            churn(0);
            let before = resident_pages();
            (1..3).for_each(churn);
            println!("{}", resident_pages().saturating_sub(before));
            held?;
        }
    }
    Ok(())
}

#[test]
fn returns() -> Result<(), Outer> {
    load().map(drop)
}

#[test]
fn unwraps() {
    load().unwrap();
}

#[test]
fn asserts() {
    assert!(spare().is_ok());
}

#[test]
#[should_panic]
fn panics_as_it_should() {
    load().unwrap();
}

#[test]
fn passes() {
    assert!(std::panic::catch_unwind(|| load().unwrap()).is_err());
}
