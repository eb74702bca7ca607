use errframe::shared_cached;

#[shared_cached]
fn named_lifetime<'a>(text: &'a str) -> std::str::Chars<'a> {
    text.chars()
}

#[shared_cached]
fn nested_mutable(count: Option<&mut u8>) -> bool {
    count.is_some()
}

#[shared_cached]
fn long_tuple(_: (&str, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8)) {}

#[shared_cached]
fn borrowing_future() -> std::pin::Pin<Box<dyn Future<Output = u8> + Send>> {
    Box::pin(async { 1 })
}

fn main() {}
