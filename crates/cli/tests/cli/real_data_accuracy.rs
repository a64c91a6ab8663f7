//! The error rates of docs/accuracy.md, held to their goals.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Folder, run_in};

/// All four of its fingers match `p11-left`, and none matches the hand that it is labelled as.
const MISLABELLED: &str = "p02-left-photo-1.jpg";

fn set(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/test").join(name)
}

fn figure(figures: &Value, pointer: &str) -> f64 {
    figures.pointer(pointer).and_then(Value::as_f64).unwrap()
}

/// Also checks that no more impostors reach a score than it allows, within the 95% bound.
fn evaluate(folder: &Path) -> Value {
    let figures = run_in(folder, "evaluate manifest.csv --json").expect(0).json();
    for threshold in figures["thresholds"].as_array().unwrap() {
        let expected = figure(threshold, "/nominal_rate") * figure(&figures, "/impostor_pairs");
        let accepted = figure(threshold, "/impostors_accepted");
        assert!(accepted <= expected + 1.65 * expected.sqrt(), "{threshold}");
    }
    figures
}

/// One line of JSON for each photo of the set.
fn extract(name: &str) -> Vec<Value> {
    let folder = Folder::empty();
    let paths = set(name).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut command = String::from("extract --json");
    for path in paths.filter(|path| path.extension().is_some_and(|end| end == "jpg")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        folder.copy(path.to_str().unwrap(), name);
        command += &format!(" {name}");
    }
    folder.run(&command).json_lines()
}

#[test]
#[ignore = "needs ../shared"]
fn photos_match_scanner_prints_with_no_hint_of_direction_or_scale() {
    let figures = evaluate(&set("photo-to-contact"));
    assert!(figure(&figures, "/eer") <= 0.04, "{figures}");
    assert!(figure(&figures, "/tar") >= 0.9 && figure(&figures, "/rank_1") >= 0.96, "{figures}");
    assert!(figure(&figures, "/thresholds/2/genuine_rate") >= 0.85, "{figures}");
}

#[test]
#[ignore = "needs ../shared"]
fn scanner_prints_have_a_quarter_of_the_best_open_matchers_errors() {
    let eers = ["fvc2002-db1", "fvc2002-db3", "fvc2004-db1"]
        .map(|name| figure(&evaluate(&set(name)), "/eer"));
    assert!(eers.iter().sum::<f64>() / 3.0 <= 0.017, "{eers:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn hands_match_by_four_fingers() {
    let (source, folder) = (set("four-fingers"), Folder::empty());
    let manifest = std::fs::read_to_string(source.join("manifest.csv")).unwrap();
    let (header, rows) = manifest.split_once('\n').unwrap();
    let rows = rows.lines().filter(|row| !row.starts_with(MISLABELLED));
    let rows: Vec<_> = rows.map(|row| format!("{}/{row}", source.display())).collect();
    folder.write("manifest.csv", format!("{header}\n{}", rows.join("\n")));
    let figures = evaluate(&folder.path(""));
    let missed =
        figure(&figures, "/genuine_pairs") - figure(&figures, "/thresholds/2/genuine_accepted");
    assert!(missed <= 1.0, "{figures}");
}

#[test]
#[ignore = "needs ../shared"]
fn four_fingertips_are_found_and_never_given_to_the_other_hand() {
    let frames = extract("four-fingers");
    let fingers = |frame: &Value| frame["fingers"].as_array().unwrap().clone();
    let whole = frames.iter().filter(|frame| fingers(frame).len() == 4).count();
    assert!(whole > 0 && 100 * whole >= 95 * frames.len(), "{whole} of {}", frames.len());
    for frame in &frames {
        let other = if frame["path"].as_str().unwrap().contains("left") { "right" } else { "left" };
        let positions = fingers(frame).into_iter().map(|finger| finger["position"].to_string());
        assert!(!positions.collect::<String>().contains(other), "{frame}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn blurry_photos_are_refused_and_usable_ones_accepted() {
    let photos = extract("quality");
    let refusals = |word: &str| -> Vec<bool> {
        let named = photos.iter().filter(|photo| photo["path"].as_str().unwrap().contains(word));
        named.map(|photo| !photo["refused"].is_null()).collect()
    };
    assert_eq!((refusals("blurry"), refusals("good")), (vec![true; 5], vec![false; 2]));

    let photos = extract("photo-to-contact");
    let refused = photos.iter().filter(|photo| !photo["refused"].is_null()).count();
    assert!(photos.len() >= 56 && 10 * refused <= photos.len(), "{refused} of {}", photos.len());
}
