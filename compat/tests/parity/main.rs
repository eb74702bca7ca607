//! anyhow's documented API, item by item. Each test in `both/` is compiled against anyhow and
//! against the facade, so what it expects is what anyhow does.
#![allow(clippy::duplicate_mod)]

mod differences;
mod support;

#[path = "."]
mod real {
    use ::anyhow;
    mod both;
}

#[path = "."]
mod facade {
    use errframe_anyhow as anyhow;
    mod both;
}
