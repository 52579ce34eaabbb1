//! What the HTML page holds. `browser.rs` tests what it does.

mod pages;

use std::io;

use gdump::{Analyzer, View};
use gdump_report::html;
use pages::{LOCK_CYCLE, MARKUP, recorded, summary};
use serde_json::{Value, json};

/// The embedded text, up to where a browser would end it.
fn embedded(page: &str) -> &str {
    let start = page.split_once(r#"id="data">"#).unwrap().1;
    start.split_once("</script").unwrap().0
}

fn data(page: &str) -> Value {
    serde_json::from_str(embedded(page)).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn assert_groups_are_listed(data: &Value, finding: &Value) {
    let groups = list(&data["parts"][finding["part"].as_u64().unwrap() as usize]["groups"]);
    for id in list(&finding["groups"]).iter().chain(list(&finding["roots"])) {
        assert!(groups.iter().any(|group| group["id"] == *id), "{id} of {}", finding["title"]);
    }
}

#[test]
fn the_page_refers_to_nothing_outside_itself() {
    let page = summary(recorded(LOCK_CYCLE));
    let shell = page.replace(embedded(&page), "");
    assert!(shell.contains("default-src 'none'"));
    for outside in ["unsafe-", "src=", "url(", "@import", "https:", "fetch(", "innerHTML", "{{"] {
        // JSDoc writes object types with two braces.
        let mut code = shell.lines().filter(|line| !line.contains(" @"));
        assert_eq!(code.find(|line| line.contains(outside)), None);
    }
}

#[test]
fn equal_reports_give_equal_pages() {
    assert!(summary(recorded(LOCK_CYCLE)) == summary(recorded(LOCK_CYCLE)));
}

#[test]
fn every_stack_can_be_rebuilt_from_the_tables() {
    let report = Analyzer::new().report(recorded(LOCK_CYCLE), &View::default());
    let data = data(&pages::written(|out| html::summary(&report, out)));
    let at = |table: &str, index: &Value| &data["symbols"][table][index.as_u64().unwrap() as usize];
    let groups = list(&data["parts"][0]["groups"]);
    assert_eq!(groups.len(), report.dumps[0].groups.len());
    for (shown, group) in groups.iter().zip(&report.dumps[0].groups) {
        let frames = list(&shown["frames"]).iter().map(|index| at("frames", index)).map(|frame| {
            json!({
                "function": at("functions", &frame[0])[0],
                "file": at("files", &frame[1]),
                "line": frame[2],
            })
        });
        assert_eq!(frames.collect::<Value>(), json!(group.frames));
        assert_eq!(shown["origins"].as_str().unwrap().len(), group.frames.len());
    }
}

#[test]
fn a_lock_cycle_has_its_chain_and_its_stacks() {
    let data = data(&summary(recorded(LOCK_CYCLE)));
    let answer = &data["parts"][0]["answer"];
    assert_eq!(answer["health"], "suspect");
    assert!(list(&answer["findings"][0]["chain"]).iter().any(|step| step["inferred"].is_string()));
    assert_groups_are_listed(&data, &answer["findings"][0]);
    assert!(!list(&data["parts"][0]["tree"]).is_empty());
}

#[test]
fn a_filter_hides_stacks_and_keeps_findings() {
    let part = &data(&pages::filtered())["parts"][0];
    assert!(part["hidden"].as_u64().unwrap() > 0);
    assert!(list(&part["groups"]).iter().all(|group| group["state"] == "select"));
    assert_eq!(part["answer"]["findings"][0]["rule"], "lock-cycle");
}

#[test]
fn dumps_races_and_warnings_share_a_page() {
    let data = data(&pages::mixed());
    let [crashed, cut, races] = list(&data["parts"]) else { panic!("not three parts") };
    assert!(crashed["answer"]["crash"]["message"].as_str().unwrap().contains("stack overflow"));
    assert!(!list(&cut["answer"]["notices"]).is_empty());
    assert!(!list(&data["warnings"]).is_empty());
    assert_eq!(list(&races["races"]).len(), list(&races["answer"]["findings"]).len());
    assert!(!list(&races["races"][0]["accesses"][1]["created_at"]).is_empty());
}

#[test]
fn a_diff_has_a_count_for_each_dump() {
    let data = data(&pages::diff());
    let part = &data["parts"][0];
    assert_eq!(list(&part["samples"]).len(), 4);
    assert!(list(&part["groups"]).iter().all(|group| list(&group["history"]["counts"]).len() == 4));
    assert_groups_are_listed(&data, &data["answer"]["findings"][0]);
}

#[test]
fn a_fleet_has_a_part_for_each_program() {
    let data = data(&pages::fleet());
    assert_eq!(list(&data["parts"]).len(), 2);
    let outliers = list(&data["parts"][0]["processes"]).iter().filter(|one| one["outlier"] == true);
    let names: Vec<_> = outliers.map(|process| &process["name"]).collect();
    assert_eq!(names, ["servers/operator-1.3.1020s.txt.gz"]);
    assert_groups_are_listed(&data, &data["answer"]["findings"][0]);
}

#[test]
fn text_from_a_dump_stays_inside_the_data() {
    let page = pages::hostile();
    assert!(!embedded(&page).contains('<'));
    assert_eq!(page.matches("</script").count(), 2);
    assert!(!page.contains("<!--") && !page.contains('\x1b'));

    let data = data(&page);
    let part = &data["parts"][0];
    for text in [
        &part["name"],
        &part["answer"]["crash"]["message"],
        &part["groups"][0]["labels"][0][0],
        &data["symbols"]["functions"][0][0],
        &data["symbols"]["files"][0],
    ] {
        assert!(text.as_str().unwrap().contains(MARKUP), "{text}");
    }
}

#[test]
fn size_follows_the_stacks_and_not_the_goroutines() {
    let size = |stacks, copies| embedded(&pages::generated(stacks, copies)).len();
    assert!(size(10, 5_000) < size(10, 50) * 11 / 10);
    assert!(size(2_000, 1) < size(200, 1) * 11);

    let page = pages::generated(10, 50);
    assert_eq!(page.matches("/src/shared.go").count(), 1);
    let ids = json!("2, 12, 22, 32, 42, 52, 62, 72 … 492");
    assert!(list(&data(&page)["parts"][0]["groups"]).iter().any(|group| group["ids"] == ids));
}

#[test]
fn a_page_keeps_every_id_until_there_are_too_many() {
    let group = |copies| data(&pages::generated(1, copies))["parts"][0]["groups"][0].take();
    let (few, many) = (group(1_000), group(250_002));
    assert_eq!((&few["id_steps"], &few["lacks_ids"]), (&json!("2,1*998"), &Value::Null));
    assert_eq!((&many["id_steps"], &many["lacks_ids"]), (&json!("2,1*249999"), &json!(true)));
}

#[test]
fn a_regrouped_page_knows_that_findings_name_other_groups() {
    let mut view = View::default();
    view.group_by = gdump::GroupBy::Package;
    let is_regrouped = |page: &str| data(page)["parts"][0]["regrouped"] == true;
    assert!(is_regrouped(&pages::summary_with(recorded(pages::INFORMER_LEAK), view)));
    assert!(!is_regrouped(&pages::filtered()));
}

#[test]
fn a_failed_write_is_an_error() {
    let report = Analyzer::new().report(recorded(LOCK_CYCLE), &View::default());
    let error = html::summary(&report, &mut &mut [0; 100][..]).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::WriteZero);
}
