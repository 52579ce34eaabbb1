//! Tracebacks as people and their tools alter them.

use gdump_parse::{Producer, WarningKind};

use crate::forms::{each_line, flattened};
use crate::support::*;

const CLEAN: &str = "goroutine 5 [select]:
example.com/shop/cart.(*Cart).wait(...)
\t/src/cart.go:10
example.com/shop/cart.Run(0x1, {0x2, 0x3})
\t/src/cart.go:25 +0x1d
created by example.com/shop/cart.New in goroutine 1
\t/src/new.go:30 +0x25

";

fn kinds(text: &str) -> Vec<WarningKind> {
    read(text).warnings.iter().map(|warning| warning.kind).collect()
}

#[test]
fn altered_text_reads_as_the_clean_one() {
    for text in [
        CLEAN.replace("(*Cart)", "(_Cart)"),
        CLEAN.replace("(*Cart)", "(Cart)"),
        CLEAN.replace("\n\t", "   "),
        CLEAN.replace("\n\t", " at "),
        CLEAN.replace("(...)\n\t", "  ").replace("(0x1, {0x2, 0x3})\n\t", "  "),
        format!(
            "<details><summary>goroutine 5 [select]</summary>\n\n```\n{CLEAN}```\n</details>\n"
        ),
        format!("goroutine 5 [select]:\n\n{CLEAN}"),
        CLEAN.replace(":\n", ":"),
        CLEAN.replace(":\n", ": "),
        each_line(&CLEAN.replace(":\n", ":"), |_, line| format!("> {line}\n")),
        CLEAN.replacen("\n\t", " ", 1).replace(":\n", ": "),
        flattened(CLEAN).replacen(": ", ":\n", 1) + "\n",
        flattened(CLEAN).replacen(": ", ":\n", 1).replace(" created", "\ncreated") + "\n",
        CLEAN.replace("\n", " ").replacen(": ", ":\n", 1) + "\n",
        each_line(&flattened(CLEAN).replacen(": ", ":\n", 1), |_, line| format!("web | {line}\n")),
    ] {
        let contents = read(&text);
        assert_eq!(
            (substance(&contents), kinds(&text)),
            (substance(&read(CLEAN)), vec![]),
            "{text}"
        );
    }
}

#[test]
fn goleak_is_one_list_without_its_first_line() {
    let second = " Goroutine 9 in state select, with main.work on top of the stack:\n";
    let dump = intact_dump(format!("{CLEAN}{second}{}]", block(9, "select")));
    assert_eq!((dump.producer(), ids(&dump)), (Producer::Goleak, vec![5, 9]));
}

#[test]
fn log_text_at_any_byte_is_passed_over_or_warned_of() {
    let text = format!("{}{CLEAN}{}", block(2, "select"), block(9, "select"));
    let (start, expected) = (text.find(CLEAN).unwrap(), substance(&read(&text)));
    let mut failures = Vec::new();
    for line in [
        "2025/03/04 10:11:12 served /healthz\n",
        "{\"level\":\"info\",\"msg\":\"served\"}\n",
        "I0304 10:11:12.000001       1 serve.go:12] served\n",
        "level=info msg=served\n",
        "[INFO] served\n",
    ] {
        for at in start..start + CLEAN.len() {
            let glued = format!("{}{line}{}", &text[..at], &text[at..]);
            let contents = read(&glued);
            if contents.warnings.is_empty() && substance(&contents) != expected {
                failures.push(format!("{:?} {line:?}", &text[at - 20..at]));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn any_lost_line_is_warned_of() {
    for lost in CLEAN.split_inclusive('\n').filter(|line| line.len() > 1) {
        let text =
            format!("{}{}{}", block(2, "select"), CLEAN.replace(lost, ""), block(9, "select"));
        assert_ne!(kinds(&text), [], "{lost}");
    }
}

#[test]
fn labels_may_have_single_quotes() {
    let dump = intact_dump(CLEAN.replace("[select]:", "[select] {'route': 'a b'}:"));
    assert_eq!(by_id(&dump, 5).labels().unwrap().get("route"), Some("a b"));
}

#[test]
fn joined_lines_read_the_same_in_a_whole_dump() {
    let text = recorded_text("go1.26-debug2-labels.txt");
    let blocks = || text.split("\n\n").map(|block| block.split_once('\n').unwrap());
    let glued: String = blocks().map(|(header, rest)| format!("{header}{rest}\n\n")).collect();
    let one_line: String =
        blocks().map(|(header, rest)| format!("{header}\n{}\n\n", flattened(rest))).collect();
    for joined in [glued, one_line] {
        for joined in [each_line(&joined, |_, line| format!("web-1 | {line}\n")), joined] {
            assert_eq!(
                (substance(&read(&joined)), kinds(&joined)),
                (substance(&read(&text)), vec![])
            );
        }
    }
}

#[test]
fn labels_that_cannot_be_read_are_warned_of() {
    for header in ["[select] {route: a b}:", "[select labels:{`route`: `a`}]:"] {
        assert_eq!(kinds(&CLEAN.replace("[select]:", header)), [WarningKind::Damaged], "{header}");
    }
}
