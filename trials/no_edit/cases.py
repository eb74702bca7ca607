"""The bad input that makes each program fail, and where each failure begins.

The origins are model-labelled, from the programs' messages and sources.
"""

import shlex
import struct
from dataclasses import dataclass, field

# The trial holds bore's fixed port at this address, and does not listen on it.
LOOPBACK = "127.0.0.77"
BORE_PORT = 7835


@dataclass(frozen=True)
class Case:
    program: str
    command: str
    # A package and a file in it, and text on the line where the failure begins.
    file: str
    text: str
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def arguments(self) -> list[str]:
        return shlex.split(self.command)


def wav(channels: int, samples: bytes) -> bytes:
    layout = struct.pack("<HHIIHH", 1, channels, 8000, 16000 * channels, 2 * channels, 16)
    return b"RIFF\x40\0\0\0WAVEfmt \x10\0\0\0" + layout + b"data\x08\0\0\0" + samples


FILES = {
    "text": b"one two\n",
    "ragged.csv": b"name,amount\na,1\nb,2,3\n",
    "word.csv": b"name,amount\na,1\nb,two\n",
    "latin1.csv": b"name,amount\ncaf\xe9,1\n",
    "silent.wav": wav(0, bytes(8)),
    "cut.wav": wav(1, bytes(3)),
    "tags.xml": b"<a><b></a>",
    "entity.xml": b"<a>&nothing;</a>",
    "twice.xml": b'<a b="1" b="2"/>',
    "corrupt/db.zo": b"\3",
    "future/db.zo": b"\x09\0\0\0" + bytes(8),
    "crate/Cargo.toml": b'[package]\nname = "a"\nversion = "1.0.0"\n',
    "crate/src/lib.rs": b"//! A.\n",
    "crate/bare.tpl": b"no readme\n",
    "notes/latin1.md": b"caf\xe9\n",
    "notes/yaml.md": b"---\n- a\n---\n",
    "notes/loop.md": b"![[loop]]\n",
    "out/keep": b"",
    "empty.toml": b"",
    "token.toml": f'[server]\nbind_addr = "{LOOPBACK}:{BORE_PORT}"\n[server.services.a]\n'
                  f'bind_addr = "{LOOPBACK}:{BORE_PORT}"\n'.encode(),
}

# These are not on the stack at the origin, yet the error truly leaves them: the origin's line calls
# them to make it.
ERROR_MAKERS = {
    ("mod.rs", "asyncify"),
    ("parser.rs", "error"),
}

CASES = [
    Case("total", "absent.csv", "csv/src/reader.rs", "File::open(path)"),
    Case("total", "ragged.csv", "csv/src/reader.rs", "Error::new(ErrorKind::UnequalLengths"),
    Case("total", "word.csv", "csv/src/deserializer.rs", "DEK::ParseInt(err)"),
    Case("total", "latin1.csv", "csv/src/byte_record.rs", "Err(new_utf8_error("),
    Case("peak", "absent.wav", "hound/src/read.rs", "File::open(filename)"),
    Case("peak", "text", "hound/src/read.rs", "no RIFF tag found"),
    Case("peak", "silent.wav", "hound/src/read.rs", "file contains zero channels"),
    Case("peak", "cut.wav", "hound/src/read.rs", "Failed to read enough bytes"),
    Case("xml-analyze", "absent.xml", "xml-rs/src/analyze.rs", "File::open"),
    Case("xml-analyze", "tags.xml", "xml-rs/src/reader/parser.rs", "UnexpectedClosingTag("),
    Case("xml-analyze", "entity.xml", "xml-rs/src/reader/parser/inside_reference.rs", "UnexpectedEntity("),
    Case("xml-analyze", "twice.xml", "xml-rs/src/reader/parser/inside_opening_tag.rs", "RedefinedAttribute("),
    Case("tuc", "-f 0", "tuc/src/bounds.rs", "Field value 0"),
    Case("tuc", "-f x", "tuc/src/bounds.rs", "Not a number"),
    Case("tuc", "-d ' ' -f 9", "tuc/src/bounds.rs", "Out of bounds: {}"),
    Case("hexyl", "absent", "hexyl/src/main.rs", "File::open"),
    Case("hexyl", ".", "hexyl/src/main.rs", "is a directory"),
    Case("hexyl", "--length=1zb text", "hexyl/src/main.rs", "Err(InvalidUnit("),
    Case("hexyl", "--skip=+ text", "hexyl/src/main.rs", "Err(EmptyAfterSign)"),
    Case("toml2json", "absent.toml", "toml2json/src/main.rs", "fs::read_to_string"),
    Case("toml2json", "text", "toml/src/de/parser/detable.rs", "Err(err)"),
    Case("sd", "( x", "regex-syntax/src/ast/parse.rs", "group.span, ast::ErrorKind::GroupUnclosed"),
    Case("sd", "[a x", "regex-syntax/src/ast/parse.rs", "return Err(self.unclosed_class_error())"),
    Case("sd", "--preview a b absent", "sd/src/input.rs", "check_not_empty(File::open"),
    Case("zoxide", "add text", "zoxide/src/cmd/add.rs", "not a directory"),
    Case("zoxide", "query a", "zoxide/src/db/mod.rs", "corrupted data",
         environment={"_ZO_DATA_DIR": "{here}/corrupt"}),
    Case("zoxide", "query a", "zoxide/src/db/mod.rs", "unsupported version",
         environment={"_ZO_DATA_DIR": "{here}/future"}),
    Case("zoxide", "query a", "zoxide/src/config.rs", "must be an absolute path",
         environment={"_ZO_DATA_DIR": "relative"}),
    Case("zoxide", "add .", "glob/src/lib.rs", "return Err(PatternError",
         environment={"_ZO_EXCLUDE_DIRS": "a***"}),
    Case("fd", "(", "regex-syntax/src/ast/parse.rs", "group.span, ast::ErrorKind::GroupUnclosed"),
    Case("fd", "--glob [a", "globset/src/glob.rs", "self.error(ErrorKind::UnclosedClass)"),
    Case("fd", "--exclude [z-a]", "globset/src/glob.rs", "ErrorKind::InvalidRange(r.0"),
    Case("fd", "a absent", "fd-find/src/main.rs", "No valid search paths"),
    Case("xsv", "count absent.csv", "xsv/src/config.rs", "match fs::File::open(p){"),
    Case("xsv", "select price word.csv", "xsv/src/select.rs", "Selector name"),
    Case("xsv", "stats ragged.csv", "csv/src/reader.rs", "Error::new(ErrorKind::UnequalLengths"),
    Case("cargo-readme", "readme -r notes", "cargo-readme/src/config/project.rs", "return Err(format!("),
    Case("cargo-readme", "readme -r crate -t bare.tpl", "cargo-readme/src/readme/template.rs", "Missing `"),
    Case("cargo-readme", "readme -r crate -i absent.rs", "cargo-readme/src/helper.rs", "File::open(&input)"),
    Case("obsidian-export", "notes/latin1.md out", "obsidian-export/src/lib.rs", "fs::read_to_string(path)"),
    Case("obsidian-export", "notes/loop.md out", "obsidian-export/src/lib.rs", "Err(ExportError::RecursionLimit"),
    Case("obsidian-export", "notes/yaml.md out", "serde_yaml/src/de.rs", "Err(invalid_type(other, &visitor))"),
    Case("bore", f"server --bind-addr={LOOPBACK}", "mio/src/sys/unix/tcp.rs", "syscall!(bind("),
    Case("bore", f"local --to={LOOPBACK} 8000", "tokio/src/net/tcp/stream.rs", "return Err(e);"),
    Case("rathole", "absent.toml", "tokio/src/fs/read_to_string.rs", "asyncify("),
    Case("rathole", "text", "toml/src/tokens.rs", "found: found.describe()"),
    Case("rathole", "empty.toml", "rathole/src/config.rs", "Neither of `[server]`"),
    Case("rathole", "token.toml", "rathole/src/config.rs", "is not set"),
]
