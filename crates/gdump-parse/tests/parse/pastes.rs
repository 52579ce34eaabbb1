//! Tracebacks as people and their tools alter them.

use gdump_parse::{Producer, WarningKind};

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
fn labels_that_cannot_be_read_are_warned_of() {
    for header in ["[select] {route: a b}:", "[select labels:{`route`: `a`}]:"] {
        assert_eq!(kinds(&CLEAN.replace("[select]:", header)), [WarningKind::Damaged], "{header}");
    }
}
