//! A signal reaches the program once, whether it was sent to the tool or to its whole group.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{Project, TOOL, functions};

#[test]
fn signals_act_as_under_cargo() {
    let project = Project::program(
        "signalled",
        r#"extern "C" { fn signal(_: i32, _: extern "C" fn(i32)); fn write(_: i32, _: *const u8, _: usize); }
        extern "C" fn say(number: i32) { unsafe { write(1, [b'0' + number as u8, b'\n'].as_ptr(), 2) } }
        fn main() {
            let _ = fail(1);
            unsafe { signal(1, say); signal(2, say); }
            println!("ready");
            loop { std::thread::park() }
        }"#,
    );
    let start = || {
        let mut command = project.command(TOOL, "run -q");
        let pipes = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut tool = pipes.spawn().unwrap();
        let mut lines = BufReader::new(tool.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "ready");
        (Pid::from_child(&tool), tool, lines)
    };

    let (id, mut tool, mut lines) = start();
    kill_process(id, Signal::HUP).unwrap();
    assert_eq!(lines.next().unwrap(), "1");
    kill_process_group(id, Signal::INT).unwrap();
    assert_eq!(lines.next().unwrap(), "2");
    // Long enough for a second copy to show, if the machine is not busy.
    std::thread::sleep(std::time::Duration::from_millis(200));
    kill_process(id, Signal::TERM).unwrap();
    assert_eq!(lines.next(), None);
    let mut stderr = String::new();
    tool.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    assert_eq!(tool.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(functions(&stderr).last(), Some(&"fail"));

    // The pipe closes only when the program has gone too.
    let (_, mut tool, mut lines) = start();
    tool.kill().unwrap();
    tool.wait().unwrap();
    assert_eq!(lines.next(), None);
}
