//! `gdump extract`.

use crate::support::*;

#[test]
fn repairs_a_mangled_dump() {
    let text = text_of(HEALTHY);
    let flattened = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let prefixed: String = text.lines().map(|line| format!("[pod/operator] {line}\r\n")).collect();
    for input in [&text, &flattened, &prefixed] {
        assert!(piped(&["extract"], input).exits(0).out == text, "{input:.80}");
    }
}

#[test]
fn one_goroutine_comes_with_its_arguments() {
    let run = gdump(&["extract", CONVOY, "--id", "38"]).exits(0).says("hid 211 goroutines");
    let text = text_of(CONVOY);
    let original = text.split("\n\n").find(|block| block.starts_with("goroutine 38 ")).unwrap();
    assert_eq!(run.out.trim_end(), original.trim_end());
}

#[test]
fn every_runtime_traceback_gives_the_same_groups_again() {
    let groups = |dump: &serde_json::Value| {
        ["id", "count", "goroutine_ids", "wait_minutes", "labels"]
            .map(|field| each(&dump["groups"], field))
    };
    let mut compared = 0;
    for folder in ["runtime", "cases", "faults", "dispatch", "servers"] {
        for entry in std::fs::read_dir(testdata().join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let path = path.to_str().unwrap();
            let run = gdump(&["stacks", path, "--format", "json"]);
            let Ok(report) = serde_json::from_str::<serde_json::Value>(&run.out) else { continue };
            for (number, dump) in (1..).zip(report["dumps"].as_array().unwrap()) {
                if dump["format"] == "traceback" && dump["producer"] == "runtime" {
                    let text =
                        gdump(&["extract", path, "--dump", &number.to_string()]).exits(0).out;
                    let again = piped(&["stacks", "--format", "json"], text).json();
                    assert!(groups(dump) == groups(&again["dumps"][0]), "{path}, dump {number}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn a_profile_has_no_goroutines_to_extract() {
    gdump(&["extract", "runtime/go1.21-debug1.txt"]).refuses("use `gdump stacks`");
}
