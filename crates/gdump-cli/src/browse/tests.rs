//! The state, with no terminal and no drawing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use gdump::{Analyzer, Contents, GroupBy, View};
use gdump_source::GoSource;

use super::app::Effect;
use super::group_list::GroupList;
use super::listing::Listing;
use super::page::Body;
use super::place::Place;
use super::{App, Dumps};

const DEADLOCK: &str = "faults/lock-order.14m.txt.gz";
const LEAKING: [&str; 3] = [
    "servers/operator-1.1.0340s.txt.gz",
    "servers/operator-1.2.0640s.txt.gz",
    "servers/operator-1.3.1020s.txt.gz",
];

fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(name)
}

fn contents(names: &[&str]) -> Contents {
    let mut all = Contents::default();
    for name in names {
        all.append(gdump::parse_file(testdata(name)).unwrap());
    }
    all
}

fn app_of(contents: Contents) -> App {
    App::new(Dumps::new(&Analyzer::new(), contents), View::default())
}

pub fn open(names: &[&str]) -> App {
    app_of(contents(names))
}

fn settle(app: &mut App) {
    if let Some(request) = app.wanted_listing() {
        app.receive_listing(Listing::new(request));
    }
}

/// Types keys, and gives the effect of the last. `\n` is Enter, `\t` is Tab and `\x1b` is Esc.
pub fn press(app: &mut App, keys: &str) -> Option<Effect> {
    let mut effect = None;
    for key in keys.chars() {
        let code = match key {
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '\x1b' => KeyCode::Esc,
            key => KeyCode::Char(key),
        };
        effect = app.press(code.into());
        settle(app);
    }
    effect
}

fn text(app: &App) -> String {
    let Body::Sheet(sheet) = &app.page.body else { panic!("{:?} is no sheet", app.page.place) };
    sheet.rows.iter().map(|row| format!("{} {} {}\n", row.label, row.text, row.detail)).collect()
}

#[track_caller]
fn assert_shows(app: &App, phrase: &str) {
    assert!(text(app).contains(phrase), "no {phrase:?} in:\n{}", text(app));
}

/// Opens the first link with this label.
#[track_caller]
fn follow(app: &mut App, label: &str) {
    let Body::Sheet(sheet) = &app.page.body else { panic!("no sheet") };
    app.page.cursor = sheet.rows.iter().position(|row| row.label == label).expect(label);
    press(app, "\n");
}

fn list(app: &App) -> &GroupList {
    let Body::Groups(list) = &app.page.body else { panic!("{:?} is no list", app.page.place) };
    list
}

#[test]
fn enter_walks_a_chain_round_its_cycle_and_esc_walks_back() {
    let mut app = open(&[DEADLOCK]);
    assert_shows(&app, "Work is probably stuck.");
    let mut titles = Vec::new();
    for _ in 0..5 {
        press(&mut app, "\n");
        titles.push(app.page.title().to_owned());
    }
    assert_eq!(
        titles,
        ["Finding 1", "loyalty.go:30", "loyalty.go:43", "loyalty.go:37", "loyalty.go:43"]
    );
    press(&mut app, "\x1b\x1b\x1b\x1b\x1b");
    assert_eq!(app.page.place, Place::Overview);
    assert_eq!(press(&mut app, "\x1b"), None);
    assert_eq!(press(&mut app, "q"), Some(Effect::Quit));
}

#[test]
fn a_stack_leads_to_its_parent_its_children_and_whom_it_blocks() {
    let mut app = open(&["faults/waitgroup-child.14m.txt.gz"]);
    press(&mut app, "/goroutine 942\n\n");
    assert_shows(&app, "goroutine 942 in orders.(*Settler).settleRegion [chan send, 12m]");
    let child = app.page.place.clone();
    follow(&mut app, "Parent");
    let parent = app.page.place.clone();
    assert!(text(&app).starts_with(" goroutine 103 in"));
    follow(&mut app, "Children");
    assert_eq!(app.page.place, child);
    follow(&mut app, "Blocks");
    assert_eq!(app.page.place, parent);
}

#[test]
fn library_frames_are_folded_until_asked_for() {
    let mut app = open(&[DEADLOCK]);
    press(&mut app, "\n\n");
    assert!(!text(&app).contains("lockSlow"));
    follow(&mut app, "Stack");
    assert_shows(&app, "lockSlow");
    press(&mut app, "z");
    assert_shows(&app, "library frames");
}

#[test]
fn a_search_narrows_as_it_is_typed_and_survives_a_visit() {
    let mut app = open(&[DEADLOCK]);
    press(&mut app, "/");
    let all = list(&app).found.len();
    press(&mut app, "LOYALTY lock");
    assert_eq!(list(&app).goroutines, 231);
    press(&mut app, "\nj\n\x1b");
    assert_eq!((list(&app).goroutines, app.page.cursor), (231, 1));
    press(&mut app, "/\x1b");
    assert_eq!(list(&app).found.len(), all);

    for search in ["loyalty.go:43", "ledger.post loyalty.go:43", "391 loyalty"] {
        press(&mut app, &format!("/\x1b/{search}\n"));
        let ids = &list(&app).group(0).expect(search).goroutine_ids;
        assert_eq!((list(&app).found.len(), ids[0].get()), (1, 391), "{search}");
    }
    press(&mut app, "/ nothing\nj\nG");
    assert_eq!((app.page.length(), &app.page.place), (0, &Place::Groups));
}

#[test]
fn the_filter_takes_the_options_of_the_command_line() {
    let mut app = open(&[DEADLOCK]);
    press(&mut app, "f--stat lock\n");
    assert!(app.message.as_ref().unwrap().contains("did you mean --state?"), "{:?}", app.message);
    app.press(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL));
    press(&mut app, "--finding 1\n");
    assert_eq!(list(&app).goroutines, 231);
    press(&mut app, "f--id 104\n");
    assert_eq!(list(&app).goroutines, 1);
}

#[test]
fn idle_groups_hide_and_the_order_changes() {
    let mut app = open(&[DEADLOCK]);
    let has_idle = |app: &App| list(app).table.groups.iter().any(|group| group.idle);
    press(&mut app, "i");
    assert!(!has_idle(&app));
    press(&mut app, "is");
    assert!(has_idle(&app));
    let wait = |row| list(&app).group(row).unwrap().longest_wait();
    assert!((0..app.page.length()).rev().map(wait).is_sorted());
}

#[test]
fn a_coarser_group_opens_as_its_stacks() {
    let mut app = open(&[DEADLOCK]);
    press(&mut app, "bbbb");
    assert_eq!(list(&app).group_by, GroupBy::Package);
    let largest = list(&app).group(0).unwrap().count;
    press(&mut app, "\n");
    assert!(list(&app).found.len() > 1);
    assert_eq!(list(&app).goroutines, largest);
}

#[test]
fn a_coarser_group_of_a_profile_opens_as_its_commonest_stack() {
    let mut app = open(&["cases/lock-convoy.debug1.txt.gz"]);
    press(&mut app, "2\n");
    let largest = app.page.place.clone();
    press(&mut app, "\x1bb\n");
    assert_eq!(app.page.place, largest);
}

#[test]
fn a_list_that_comes_too_late_is_not_shown() {
    let mut app = open(&[DEADLOCK]);
    app.press(KeyCode::Char('b').into());
    let outdated = Listing::new(app.wanted_listing().unwrap());
    app.press(KeyCode::Char('b').into());
    app.receive_listing(outdated);
    assert!(matches!(app.page.body, Body::Pending));
    settle(&mut app);
    assert_eq!(list(&app).group_by, GroupBy::TopFrame);
}

#[test]
fn a_branch_of_the_tree_folds() {
    let mut app = open(&[DEADLOCK]);
    press(&mut app, "3");
    let whole = app.page.length();
    press(&mut app, "z");
    assert!(app.page.length() < whole);
    press(&mut app, "z");
    assert_eq!(app.page.length(), whole);
}

#[test]
fn dumps_of_one_process_show_growth_in_time_order() {
    let mut app = open(&[LEAKING[2], LEAKING[0], LEAKING[1]]);
    assert_shows(&app, "385 -> 809 -> 1,306 goroutines");
    press(&mut app, "s");
    let (table, first) = (&list(&app).table, list(&app).found[0]);
    assert!(table.growth(first) > 100 && table.counts[first].is_sorted());
    press(&mut app, "4g\n");
    assert_shows(&app, "385 goroutines in");
}

#[test]
fn dumps_of_different_processes_open_on_the_worst_and_show_no_growth() {
    let mut app = open(&[DEADLOCK, "servers/operator-0.3.1020s.txt.gz"]);
    assert_shows(&app, "Work is probably stuck.");
    press(&mut app, "2");
    assert!(!list(&app).table.has_growth());
}

#[test]
fn a_second_process_keeps_its_own_growth_and_its_own_alarm() {
    let mut app = open(&[&["faults/lock-order.09m.txt.gz", DEADLOCK], &LEAKING[..]].concat());
    assert_shows(&app, "Growth 385 -> 809 -> 1,306 goroutines");
    follow(&mut app, "Dump 2");
    assert_shows(&app, "-> 561 goroutines");
}

#[test]
fn a_sample_keeps_the_page_and_a_failed_one_keeps_the_dump() {
    let mut app = open(&LEAKING[..1]);
    assert_eq!(press(&mut app, "r"), None);
    app.can_sample = true;
    press(&mut app, "2\n");
    let place = app.page.place.clone();
    assert_eq!((press(&mut app, "r"), press(&mut app, "r")), (Some(Effect::Sample), None));
    app.receive_sample(Err("refused".into()));
    assert_eq!(app.message.as_deref(), Some("No sample: refused"));
    assert!(!text(&app).contains("Growth"));
    app.receive_sample(Ok(Dumps::of_samples(&Analyzer::new(), contents(&LEAKING))));
    assert_eq!(app.page.place, place);
    assert_shows(&app, "Growth");
}

#[test]
fn races_need_no_dump_and_every_key_is_safe_without_one() {
    let mut races = contents(&["runtime/go1.26-race.txt"]);
    races.dumps.clear();
    let mut app = app_of(races);
    assert_shows(&app, "The race detector found");
    press(&mut app, "\n");
    assert_shows(&app, "Earlier ");
    press(&mut app, "2\nsibz3\nz4\nw?e/x\n1");
    assert_eq!(app.page.place, Place::Overview);
}

#[test]
fn a_logged_stack_has_a_page_of_its_own() {
    let mut all = contents(&[DEADLOCK]);
    all.asides =
        gdump::parse("goroutine 9 [running]:\nmain.log()\n\t/m.go:9 +0x1\n").unwrap().dumps;
    let mut app = app_of(all);
    assert_shows(&app, "1 dump and 1 logged stack");
    press(&mut app, "4j\n2");
    assert_eq!(list(&app).group(0).unwrap().name, "main.log");
}

#[test]
fn the_editor_is_asked_for_only_with_a_file_of_the_source() {
    let mut app = open(&["collector/dumps/rollup-flush.15m.txt.gz"]);
    assert_eq!(press(&mut app, "/statsd.go:50\n\ne"), None);
    assert!(app.message.as_ref().unwrap().contains("--source"));
    let checkout = testdata("collector/program").canonicalize().unwrap();
    app.source = Some(Arc::new(GoSource::new([&checkout])));
    let path = checkout.join("internal/statsd/statsd.go");
    assert_eq!(press(&mut app, "e"), Some(Effect::Edit { path, line: 50 }));
}
