//! The page that `web/build` writes. `.ci/web` builds it, and names it and the command to these tests.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::chromium::Browser;
use crate::pages::testdata;

const DATA: &str = "document.getElementById('data').textContent";
const IS_LOADED: &str = "document.activeElement === one('iframe')";

fn open() -> Browser {
    let mut browser = Browser::start();
    browser.open(&std::fs::read_to_string(std::env::var("GDUMP_PAGE").unwrap()).unwrap(), "");
    browser
}

/// The data of the command's own report, for files of one folder.
fn by_command(files: &[PathBuf]) -> Value {
    let mut command = Command::new(std::env::var("GDUMP").unwrap());
    command.args(["summarize", "--format", "html"]).current_dir(files[0].parent().unwrap());
    let page =
        command.args(files.iter().map(|it| it.file_name().unwrap())).output().unwrap().stdout;
    let data = str::from_utf8(&page).unwrap().split_once(r#"id="data">"#).unwrap().1;
    data.split_once("</script>").unwrap().0.into()
}

#[test]
#[ignore = "needs Chromium and the page"]
fn dropped_dumps_get_the_report_of_the_command() {
    for names in [
        &["faults/lock-order.14m.txt.gz"][..],
        &["runtime/go1.26-test-timeout.json"],
        &["servers/operator-1.1.0340s.txt.gz", "servers/operator-1.3.1020s.txt.gz"],
    ] {
        let files = Vec::from_iter(names.iter().map(|it| testdata(it)));
        let mut browser = open();
        browser.expect("text('main').includes('makes no request')");
        browser.drop_files(&files);
        browser.expect(IS_LOADED);
        assert!(browser.eval_in_frame(DATA) == by_command(&files), "{names:?}");
        let follow = "document.querySelector('#nav a:last-child').click(); location.hash";
        assert_ne!(browser.eval_in_frame(follow).as_str().unwrap(), "");
        browser.click("#again");
        browser.expect("!one('iframe') && !one('main').hidden");
        assert_eq!(browser.complaints, [""; 0]);
    }
}

#[test]
#[ignore = "needs Chromium and the page"]
fn pasted_text_is_judged_and_other_text_is_explained() {
    let mut browser = open();
    browser.drop_files(&[testdata("../LICENSE")]);
    browser.expect("text('#status').includes('LICENSE: no goroutine dump found')");
    let dump =
        json!("panic: <b>no</b>\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:9 +0x1d\n");
    browser.eval(&format!(
        "const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', {dump}); \
        document.dispatchEvent(new ClipboardEvent('paste', {{clipboardData}}))"
    ));
    browser.expect(IS_LOADED);
    let shown = browser.eval_in_frame("document.getElementById('main').textContent");
    assert!(shown.as_str().unwrap().contains("panic: <b>no</b>"), "{shown}");
    assert_eq!(browser.complaints, [""; 0]);
}

#[test]
#[ignore = "needs Chromium and the page"]
fn the_page_goes_on_drawing_its_progress_through_64_mib() {
    let goroutine = |id: usize| {
        format!("goroutine {id} [select]:\nmain.serve{}()\n\t/app/main.go:9 +0x1d\n\n", id % 50)
    };
    let text = String::from_iter((1..1_100_000).map(goroutine));
    assert!(text.len() > 64 << 20);
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dropped.txt");
    std::fs::write(&file, text).unwrap();
    let mut browser = open();
    browser.eval("window.seen = new Set(); (function draw() { seen.add(one('progress').value); requestAnimationFrame(draw); })()");
    browser.drop_files(std::slice::from_ref(&file));
    browser.expect(IS_LOADED);
    assert!(browser.eval("seen.size").as_u64() > Some(3));
    assert!(browser.eval_in_frame(DATA) == by_command(std::slice::from_ref(&file)));
    std::fs::remove_file(file).unwrap();
}
