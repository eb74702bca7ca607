use errframe::just;

fn port(text: &str) {
    let _port: u16 = just!(text.parse());
}

fn main() {}
