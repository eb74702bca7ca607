pub use errframe_syntax::tokens::has_word;
pub use errframe_syntax::types::*;
