//! Runs each library's checks, so that there is one binary to link.

fn main() {
    edition_2021::run();
    edition_2024::run();
    from_anyhow::run();
    no_prelude::run();
    no_std::run();
    renamed::run();
    shadowed::run();
    through_facade::run();
}
