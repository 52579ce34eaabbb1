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
