//! Shapes that would take minutes if any step were quadratic or recursive.

use crate::support::*;

#[test]
fn thousands_of_tiny_dumps() {
    let text = ("panic: boom\n\n".to_owned() + &block(5, "running")).repeat(10_000);
    assert_eq!(read(text).dumps.len(), 10_000);
}

#[test]
fn every_goroutine_repeated_by_another_thread() {
    let all: String = (2..50_002).map(|id| block(id, "select")).collect();
    let text = format!("SIGQUIT: quit\n\n{all}-----\n\nSIGQUIT: quit\n\n{all}");
    assert_eq!(intact_dump(text).goroutine_count(), 50_000);
}

#[test]
fn more_streams_than_stay_open() {
    let of_pod = |pod| -> String {
        block(2, "select").lines().map(|line| format!("[shop-{pod}] {line}\n")).collect()
    };
    let contents = read((0..1000).map(of_pod).collect::<String>());
    assert_eq!((contents.dumps.len(), warnings(&contents)), (1000, vec![]));
}

#[test]
fn a_huge_word_on_either_side() {
    let word = "x".repeat(3 << 20);
    assert_eq!(ids(&intact_dump(format!("{word}\n{}{word}", block(2, "select")))), [2]);
}

#[test]
fn one_line_longer_than_is_held_at_once() {
    let text: String = (2..25_002).map(|id| block(id, "select")).collect();
    for line in [crate::forms::flattened(&text), crate::forms::json_field(&text)] {
        let dump = intact_dump(line);
        assert_eq!((dump.goroutine_count(), dump.traces().len()), (25_000, 1));
    }
}
