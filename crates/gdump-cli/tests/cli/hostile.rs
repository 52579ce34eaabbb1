//! Text from a dump stays text in every output.

use crate::support::*;

const NASTY: &str = "</script><b>\"q\"`t`|;\u{7}\u{9b}2J\u{202e}\\";

pub fn dump() -> String {
    format!(
        "panic: {NASTY} \x1b]0;title\x07\x1b[2J\n\n\
         goroutine 1 [running]:\nmain.f[</script>\"`|;x]()\n\t/app/{NASTY}.go:9 +0x1d\n\n\
         goroutine 2 [select </script>\"`|;\\ labels:{{\"k\": \"</script><b>\\x1b[2J|`\"}}]:\nmain.g()\n\t/app/g.go:9 +0x1d\n"
    )
}

fn output(args: &[&str]) -> String {
    let run = piped(args, dump());
    assert!(matches!(run.status, Some(0 | 1)), "{args:?}: {run:?}");
    run.out
}

#[test]
fn no_control_character_passes() {
    let scratch = Scratch::new();
    let file = scratch.write("dump.txt", dump());
    let mut commands = vec![
        vec!["stacks"],
        vec!["tree"],
        vec!["extract"],
        vec!["summarize", "--group-by", "label"],
    ];
    commands.extend(["folded", "dot", "ndjson"].map(|format| vec!["export", "--format", format]));
    for name in ["summarize", "check", "diff", "fleet"] {
        commands.extend(
            ["text", "json", "markdown", "html"]
                .map(|format| vec![name, "-", &file, "--format", format]),
        );
    }
    let is_raw = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{202e}';
    for args in commands {
        let out = output(&args);
        assert!(!out.is_empty() && !out.contains(is_raw), "{args:?}");
    }
    assert!(!gdump(&["summarize", "\x1b[2J"]).exits(2).err.contains(is_raw));
}

#[test]
fn markup_stays_text() {
    let html = output(&["summarize", "--format", "html"]);
    assert!(!html.contains("</script><b>") && !html.contains(['\x1b', '\x07']));
    let markdown = output(&["summarize", "--format", "markdown"]);
    assert!(markdown.contains(r#"&lt;/script&gt;&lt;b&gt;"q"\`t\`\|;"#), "{markdown}");
    let bare = markdown.replace("\\\\", "").replace("\\|", "").replace("\\`", "");
    assert!(!bare.contains(['<', '`']));
    assert!(
        bare.lines().filter(|line| line.starts_with('|')).all(|row| row.matches('|').count() == 6)
    );
}

#[test]
fn separators_stay_inside_their_fields() {
    let folded = output(&["export", "--format", "folded"]);
    assert!(folded.lines().any(|line| line == "main.f[</script>\"`|:x] 1"), "{folded}");
    let graph = output(&["export", "--format", "dot"]).replace("\\\\", "").replace("\\\"", "");
    assert!(graph.lines().all(|line| line.matches('"').count() % 2 == 0), "{graph}");
}

/// Small inputs that expand to more than memory holds. Other systems have no such cap.
#[cfg(target_os = "linux")]
mod bombs {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use crate::support::*;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    /// Runs `check` on `start` and about `megabytes` of `repeated`, with a gigabyte of heap.
    fn check(start: &[u8], repeated: &[u8], megabytes: usize) -> Run {
        let megabyte = gzip(&repeated.repeat(1_000_000 / repeated.len()));
        let mut capped = Command::new("sh");
        capped.args(["-c", "ulimit -d 1048576 && exec \"$0\" check", env!("CARGO_BIN_EXE_gdump")]);
        feed(capped.stderr(Stdio::piped()), &[gzip(start), megabyte.repeat(megabytes)].concat())
    }

    fn profile() -> Vec<u8> {
        let packed = std::fs::read(testdata().join("runtime/go1.26-profile.pb.gz")).unwrap();
        let mut bytes = Vec::new();
        std::io::copy(&mut flate2::read::GzDecoder::new(&packed[..]), &mut bytes).unwrap();
        bytes
    }

    #[test]
    fn equal_samples_are_added_up() {
        check(&profile(), b"\x12\x04\x08\x01\x10\x01", 60).exits(1).prints("9,999,960 goroutines");
    }

    #[test]
    fn every_other_table_of_a_profile_is_refused() {
        // A string, a location, a function and a comment.
        for entry in [&b"\x32\x00"[..], b"\x22\x00", b"\x2a\x00", b"\x68\x00"] {
            check(&profile(), entry, 100).refuses("bytes held in memory");
        }
        // One sample with 100 million locations.
        let sample = b"\x12\x85\xc2\xd7\x2f\x0a\x80\xc2\xd7\x2f";
        check(&[&profile()[..], sample].concat(), b"\x01", 100).refuses("far too long");
    }

    #[test]
    fn millions_of_tiny_dumps_are_refused() {
        let dump = goroutine(1, "sleep", "main.main", None);
        check(b"", dump.as_bytes(), 120).refuses("over the limit of 250000 dumps");
    }

    #[test]
    fn the_members_of_an_archive_count_together() {
        let dumps = goroutine(1, "sleep", "main.main", None).repeat(20_000);
        let mut tar = tar::Builder::new(Vec::new());
        for number in 0..90 {
            let (member, mut header) = (gzip(dumps.as_bytes()), tar::Header::new_ustar());
            header.set_size(member.len() as u64);
            tar.append_data(&mut header, format!("{number}.gz"), &member[..]).unwrap();
        }
        check(&tar.into_inner().unwrap(), b"\0", 0).refuses("250000 dumps; --max-dumps raises it");
    }

    #[test]
    fn a_limit_that_one_of_several_files_passes_is_an_error() {
        let (folder, dump) = (Scratch::new(), goroutine(1, "sleep", "main.main", None));
        folder.write("a.txt", dump.repeat(2));
        folder.write("b.txt", dump.repeat(2));
        gdump(&["check", folder.root(), "--max-dumps", "4"]).exits(0);
        gdump(&["check", folder.root(), "--max-dumps", "3"]).refuses("--max-dumps raises it");
    }

    #[test]
    fn a_file_that_is_nested_too_deep_is_an_error_among_others() {
        let (folder, dump) = (Scratch::new(), goroutine(1, "sleep", "main.main", None));
        folder.write("a.gz", gzip(&gzip(dump.as_bytes())));
        folder.write("b.txt", dump);
        gdump(&["check", folder.root(), "--max-archive-nesting", "1"]).refuses("nested archives");
    }

    #[test]
    fn a_profile_joined_to_a_log_is_warned_of_and_a_chance_signature_is_not() {
        let folder = Scratch::new();
        folder.write("dump.txt", goroutine(1, "sleep", "main.main", None));
        let noise: Vec<u8> = (0..=255).cycle().take(1000).collect();
        folder.write("chunk", [&noise[..], b"\x1f\x8b\x08", &noise].concat());
        gdump(&["check", folder.root(), "--strict"]).exits(0);
        folder.write("app.log", [b"started\n", &gzip(&profile())[..]].concat());
        gdump(&["check", folder.root(), "--strict"]).exits(2).says("gzip data near byte 8");
    }

    #[test]
    fn a_crash_in_a_gzipped_part_of_a_log_is_read_in_a_folder() {
        let crash =
            gzip(format!("panic: boom\n\n{}", goroutine(1, "running", "main.f", None)).as_bytes());
        for parts in
            [[&b"started\n"[..], &crash], [&gzip(b"started\n"), &[b"more\n", &crash[..]].concat()]]
        {
            let folder = Scratch::new();
            folder.write("app.log", parts.concat());
            gdump(&["check", folder.root()]).exits(1).prints("boom");
        }
    }
}
