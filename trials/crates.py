"""The published crates, and the bad input that makes each of them fail."""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

# Is given the program and a scratch folder, and yields the arguments of each run that fails there.
Failures = Callable[[Path, Path], Iterator[list[str]]]


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    failures: Failures
    # A library has no program of its own, and gets the one in drivers/.
    program: str = "driver"
    # Whether it moves by its own dependency line, and not by the README's patch.
    moves_alone: bool = False
    # Whether it ends by printing the error with `{:?}`, which shows the trace.
    prints_report: bool = True
    # What follows `cargo test`.
    test_options: tuple[str, ...] = ()
    # What its tests need in the manifest, and publishing took out.
    manifest: str = ""


def hexyl(_program: Path, folder: Path) -> Iterator[list[str]]:
    (folder / "data").write_bytes(b"0123456789")
    yield ["missing"]
    yield ["."]
    for option in ["--length=ten", "--length=-1", "--skip=-100", "--block-size=0",
                   "--display-offset=1x", "--base=7"]:
        yield [option, "data"]


def bore(program: Path, _folder: Path) -> Iterator[list[str]]:
    serve = ["server", "--bind-addr=127.0.0.1", "--secret=right", "--min-port=40000"]
    client = ["local", "--to=127.0.0.1", "8000"]
    with subprocess.Popen([program, *serve], stdout=subprocess.PIPE, text=True) as server:
        try:
            # The clients must reach this server, and nothing else that may have the port.
            assert server.stdout and "listening" in server.stdout.readline(), "bore did not start"
            yield serve
            yield client
            yield [*client, "--secret=wrong"]
            yield [*client, "--secret=right", "--port=1"]
        finally:
            server.terminate()


def rustfix(_program: Path, _folder: Path) -> Iterator[list[str]]:
    for ranges in ["5 2", "4 99", "0 5 2 9", "0 3 1 3", "4 7"]:
        yield ranges.split()


def protobuf(_program: Path, folder: Path) -> Iterator[list[str]]:
    texts = {
        "number": "message A { int32 a = one; }",
        "semicolon": "message A { message B { int32 b = 1 } }",
        "enum": "enum E { X = ; }",
        "service": "service S { rpc Call(A) gives (A); }",
        "label": "message A { oneof o { repeated int32 a = 1; } }",
        "string": 'option java_package = "open;',
        "type": "message A { message B { Missing m = 1; } }",
        "map": "message A { map<string, Missing> m = 1; }",
        "argument": "service S { rpc Call(Missing) returns (Missing); }",
        "option": "message A { option (missing) = 1; }",
        "value": "option java_package = 1;",
        "import": 'import "absent.proto";',
        "imported": 'import "number.proto";',
    }
    yield ["./absent.proto"]
    for name, text in texts.items():
        (folder / f"{name}.proto").write_text(f'syntax = "proto3";\n{text}\n')
        yield [f"./{name}.proto"]


WASM = b"\0asm\1\0\0\0"


def custom_section(name: bytes, data: bytes) -> bytes:
    return bytes([0, 1 + len(name) + len(data), len(name)]) + name + data


def wit(_program: Path, folder: Path) -> Iterator[list[str]]:
    files = {
        "syntax.wit": b"package a:b; interface i { f: func(; }",
        "type.wit": b"package a:b; interface i { type t = missing; }",
        "latin1.wit": b"// caf\xe9",
        "cut.wasm": WASM + b"\1\x20",
        "module.wasm": WASM,
        "component.wasm": b"\0asm\x0d\0\1\0",
        "empty/notes.txt": b"",
        "import/a.wit": b"package a:b; world w { import c:d/e; }",
        "dependency/a.wit": b"package a:b;",
        "dependency/deps/c/c.wit": b"package c:d; interface {",
        "binary/a.wit": b"package a:b;",
        "binary/deps/c.wasm": b"\0asm\x0d\0\1\0\7\x20",
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    yield ["absent.wit"]
    for path in dict.fromkeys(name.split("/")[0] for name in files):
        yield [path]


def bindgen(_program: Path, folder: Path) -> Iterator[list[str]]:
    def program(header: bytes) -> bytes:
        data = len(header).to_bytes(4, "little") + header
        return WASM + custom_section(b"__wasm_bindgen_unstable", data)

    files = {
        "text": b"(module)",
        "cut": WASM + b"\1\x20",
        "schema": program(b'{"schema_version":"0.1","version":"0.1"}'),
        "header": program(b"{}"),
        "shared-memory": WASM + b"\5\4\1\3\1\1",
    }
    yield ["absent.wasm", "out"]
    for name, data in files.items():
        (folder / f"{name}.wasm").write_bytes(data)
        yield [f"{name}.wasm", "out"]
    (folder / "good.wasm").write_bytes(WASM + b"\5\3\1\0\1")
    yield ["good.wasm", "good.wasm/out"]


def llvm_cov(_program: Path, _folder: Path) -> Iterator[list[str]]:
    for options in ["--no-such-flag", "--json --lcov", "--fail-under-lines=many",
                    "report --no-report"]:
        yield ["llvm-cov", *options.split()]


def rathole(_program: Path, folder: Path) -> Iterator[list[str]]:
    # None is valid, so the program ends before it opens a socket.
    server = '[server]\nbind_addr = "127.0.0.1:0"\n'
    service = '[server.services.a]\nbind_addr = "127.0.0.1:0"\n'
    texts = {
        "syntax": "[server",
        "empty": "",
        "token": server + service,
        "tls": f'{server}default_token = "t"\n{service}[server.transport]\ntype = "tls"\n',
    }
    yield ["absent.toml"]
    for name, text in texts.items():
        (folder / f"{name}.toml").write_text(text)
        yield [f"{name}.toml"]


CRATES = [
    Crate("rustfix", "0.6.1", rustfix, moves_alone=True),
    Crate("hexyl", "0.17.0", hexyl, program="hexyl"),
    # Its tests race for one port, and one of them connects to hosts on the internet.
    Crate("bore-cli", "0.6.0", bore, program="bore",
          test_options=("--", "--test-threads=1", "--skip", "invalid_address")),
    Crate("protobuf-parse", "3.7.2", protobuf),
    Crate("wit-parser", "0.264.0", wit, manifest='[dev-dependencies.wit-parser]\npath = "."\n'),
    Crate("wasm-bindgen-cli-support", "0.2.130", bindgen),
    # A dependency returns anyhow's errors to it. Its other tests would install a rustup component.
    Crate("cargo-llvm-cov", "0.9.4", llvm_cov, program="cargo-llvm-cov", prints_report=False,
          test_options=("--lib", "--bins")),
    # Its build script uses anyhow too, and its lock file is from 2023.
    Crate("rathole", "0.5.0", rathole, program="rathole"),
]
