use errframe::{Maybe, bail};

fn nothing() -> Maybe {
    bail!()
}

fn late_kind() -> Maybe {
    bail!("no user", kind: errframe::ErrorKind::NotFound)
}

fn empty_kind() -> Maybe {
    bail!(kind:)
}

fn wrong_kind() -> Maybe {
    bail!(kind: 404, "no user")
}

fn main() {}
