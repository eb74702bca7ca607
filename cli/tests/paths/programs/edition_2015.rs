use std::error::Error;

trait Named {
    fn name(u8) -> String;
}

mod inner {
    pub fn async(dyn: &str) -> Result<u8, Box<::std::error::Error + Send + Sync>> {
        let await = try!(dyn.parse::<u8>());
        match await {
            0...9 => Ok(await),
            _ => Err("large".into()),
        }
    }
}

macro_rules! relay {
    ($name:ident) => {
        fn $name() -> Result<u8, Box<Error + Send + Sync>> {
            Ok(try!(inner::async("x")))
        }
    };
}

relay!(relayed);

fn main() {
    relayed().unwrap();
}
