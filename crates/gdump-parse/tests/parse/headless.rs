//! Stacks with no goroutine's header.

use gdump_parse::{CrashKind, Dump, ReadError, WaitClass};
use serde_json::json;

use crate::forms::{each_line, flattened};
use crate::support::*;

const ZAP_PANIC: &str =
    "example.com/shop/guard.Log\n\t/src/guard.go:40\nruntime.gopanic\n\t/go/panic.go:785
example.com/shop/cart.(*Cart).pick\n\t/src/cart.go:212";
const ZAP_ERROR: &str = "example.com/shop/cart.Save\n\t/src/cart.go:7\nmain.main\n\t/src/main.go:9";
const WAITER: &str = "sync.runtime_notifyListWait(0x1, 0x0)\n\t/go/sema.go:5 +0x1d
main.pop()\n\t/src/main.go:9 +0x1d\ncreated by main.main in goroutine 1\n\t/src/main.go:3 +0x1d\n";

fn last_frame(dump: &Dump) -> String {
    dump.traces()[0].frames().last().unwrap().to_string()
}

fn record(stack: &str) -> String {
    format!("{}\n", json!({"level": "error", "msg": "failed", "stacktrace": stack}))
}

#[test]
fn a_panic_that_zap_has_logged() {
    let console =
        format!("10:11:12\tERROR\trecovered a panic\n{ZAP_PANIC}\n10:11:13\tINFO\tserved\n");
    let filler = "10:11:13\tINFO\tserved\n".repeat(30_000);
    for text in [
        format!("[FATAL] [panic] [stack=\"{ZAP_PANIC}\"]\n"),
        each_line(&console, |_, line| format!("web-1 | {line}\n")),
        [ZAP_ERROR, ZAP_PANIC, ZAP_ERROR].map(record).concat(),
        format!("{filler}{console}{filler}"),
        console.clone(),
    ] {
        let dump = intact_dump(&text);
        assert_eq!((dump.traces()[0].frames().len(), dump.crash()), (3, None), "{text:.300}");
        assert_eq!(last_frame(&dump), "example.com/shop/cart.(*Cart).pick /src/cart.go:212");
    }
    assert_eq!(intact_dump(console).caption(), Some("10:11:12\tERROR\trecovered a panic"));
    assert_eq!(intact_dump(record(ZAP_PANIC).repeat(3)).times_logged(), 3);
}

#[test]
fn a_logged_stack_changes_nothing_about_a_dump() {
    let dump = "goroutine 1 [sleep]:\nmain.main()\n\t/src/main.go:9 +0x1d\n";
    for (stack, asides) in [(ZAP_PANIC, 1), (ZAP_ERROR, 0)] {
        for text in [format!("{dump}failed\n{stack}\n"), format!("failed\n{stack}\n{dump}")] {
            let contents = read(&text);
            assert_eq!(
                (substance(&contents), warnings(&contents)),
                (substance(&read(dump)), vec![])
            );
            assert_eq!(contents.asides.len(), asides, "{text}");
        }
    }
}

#[test]
fn a_panic_that_is_logged_in_both_forms_counts_once() {
    let runtime =
        "goroutine 5 [running]:\nruntime/debug.Stack()\n\t/go/stack.go:2 +0x1d\npanic({0x1, 0x2})
\t/go/panic.go:785 +0x1d\nexample.com/shop/cart.(*Cart).pick(0x1)\n\t/src/cart.go:212 +0x1d\n";
    assert_eq!(ids(&intact_dump(format!("panicked\n{runtime}\nfailed\n{ZAP_PANIC}\n"))), [5]);
}

#[test]
fn any_other_stack_counts_only_if_it_is_all_there_is() {
    assert_eq!(last_frame(&intact_dump(ZAP_ERROR)), "main.main /src/main.go:9");
    let log = format!("{}{ZAP_ERROR}\n", "served\n".repeat(50));
    assert!(matches!(gdump_parse::parse(log), Err(ReadError::NoDump { .. })));
}

#[test]
fn a_heading_above_frames_is_a_crash() {
    let dump = intact_dump("panic: boom\n\nmain.pick(0x1)\n\t/src/main.go:9 +0x1d\n");
    assert_eq!(dump.crash().unwrap().kind, CrashKind::Panic);
    assert_eq!(last_frame(&dump), "main.pick /src/main.go:9");
}

#[test]
fn a_count_and_its_frames() {
    for caption in [
        "N occurrences. Sample:\n",
        "N goroutines:\n",
        "[Nx]\n",
        "N:\n",
        "Count: N\n",
        "    N ",
        "N goroutines [sync.Cond.Wait]:\n",
    ] {
        let entry = |count: u64| caption.replace('N', &count.to_string()) + WAITER;
        let text: String = (1..=100).map(entry).collect();
        let dump = intact_dump(format!("100 distinct stacks\n{text}"));
        assert_eq!((dump.goroutine_count(), dump.traces().len()), (5050, 1), "{caption}");
        assert_eq!(dump.traces()[0].class(), WaitClass::Cond);
    }
    let list = format!("214 occurrences. Sample:\n{WAITER}");
    for text in [each_line(&list, |_, line| format!("10:11:12 {line}\n")), record(&list)] {
        assert_eq!(intact_dump(text).goroutine_count(), 214);
    }
}

#[test]
fn counts_survive_the_loss_of_line_breaks() {
    for text in [
        format!("214 occurrences. Sample:\n{WAITER}\n3 occurrences. Sample:\n{WAITER}"),
        format!(
            "# gdump: {{stacks: 2, format: \"counted\", producer: \"runtime\"}}\n\
             214 goroutines [select]:\n{WAITER}\n3 goroutines [sleep]:\n{WAITER}"
        ),
    ] {
        for text in [text.replace('\n', "\r"), flattened(&text), text] {
            assert_eq!(intact_dump(&text).goroutine_count(), 217, "{text}");
        }
    }
}
