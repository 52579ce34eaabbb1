//! Cores from gcore, from the kernel and from an emulator of arm64.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gdump_parse::Dump;
use gdump_process::{Error, read_core};

use crate::support::*;

#[track_caller]
fn assert_has(core: &Path, executable: Option<&Path>, printed: &Dump) {
    let dump = read_core(core, executable).unwrap().dump("core").unwrap();
    let (mut printed, read) = (parked(printed), parked(&dump));
    printed.retain(|_, it| !it.contains("backgroundRead"));
    assert!(printed.len() >= 45);
    for (id, goroutine) in &printed {
        assert_eq!(read.get(id), Some(goroutine));
    }
    assert!(proved_leaks(&dump) >= 1);
}

/// The request for a dump wakes the accept loop, which may still be in its next call.
fn settled(server: &Server) -> Dump {
    let is_accepting = |dump: &Dump| dump.goroutines().any(|it| is_in(it, "syscall.accept"));
    eventually(|| Some(server.debug_2()).filter(|it| !is_accepting(it)))
}

/// Makes a program crash, and gives what it had printed and the core that begins with `name`.
fn crash(program: &Program, emulator: &str, name: &str) -> (Dump, Option<PathBuf>) {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -c unlimited; exec {emulator} ./program")]);
    command.current_dir(program.folder.path()).env("GOTRACEBACK", "crash").stderr(Stdio::null());
    let mut server = Server::start(&mut command);
    let printed = settled(&server);
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -QUIT {}", server.pid())])
            .status()
            .unwrap()
            .success()
    );
    server.process.0.wait().unwrap();
    let mut files = program.folder.path().read_dir().unwrap().map(Result::unwrap);
    (
        printed,
        files.find(|it| it.file_name().to_string_lossy().starts_with(name)).map(|it| it.path()),
    )
}

#[test]
#[ignore = "needs Go and gdb"]
fn a_core_from_gcore_is_read_with_its_own_executable_only() {
    let (program, other) =
        (Program::waits(&newest()), Program::build(&newest(), &[], &["waits.go"]));
    let (server, start) = (program.serve(&[]), program.folder.path().join("core"));
    let printed = settled(&server);
    assert!(
        Command::new("gcore")
            .arg("-o")
            .arg(&start)
            .arg(server.pid().to_string())
            .output()
            .unwrap()
            .status
            .success()
    );
    let core = start.with_extension(server.pid().to_string());
    assert_has(&core, None, &printed);

    let moved = program.path.with_file_name("moved");
    std::fs::rename(&program.path, &moved).unwrap();
    assert!(
        matches!(read_core(&core, None), Err(Error::NoExecutable(path)) if path == program.path)
    );
    assert!(matches!(read_core(&core, Some(&other.path)), Err(Error::WrongExecutable(_))));
    assert_has(&core, Some(&moved), &printed);

    let file = File::options().read(true).write(true).open(&core).unwrap();
    for offset in 0..2048 {
        let mut kept = [0];
        file.read_exact_at(&mut kept, offset).unwrap();
        file.write_all_at(&[!kept[0]], offset).unwrap();
        // Damaged headers may hide goroutines or memory, but must not make the reader panic.
        read_core(&core, Some(&other.path)).unwrap_err();
        file.write_all_at(&kept, offset).unwrap();
    }
    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
    assert!(matches!(read_core(&core, Some(&moved)), Err(Error::CutCore)));
}

#[test]
#[ignore = "needs Go, and a kernel that writes cores into the current folder"]
fn a_core_from_the_kernel_is_read() {
    for go in [&toolchains()[0], &newest()] {
        let program = Program::waits(go);
        let (printed, core) = crash(&program, "", "core");
        assert_has(&core.unwrap(), None, &printed);
    }
}

#[test]
#[ignore = "needs Go and qemu-aarch64"]
fn a_core_from_arm64_is_read() {
    for go in [&toolchains()[0], &newest()] {
        let program = Program::build(go, &[("GOARCH", "arm64")], &[STRIPPED, "waits.go"]);
        let (printed, core) = crash(&program, "qemu-aarch64", "qemu_");
        assert_has(&core.unwrap(), Some(&program.path), &printed);
    }
}
