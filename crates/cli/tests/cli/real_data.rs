//! Checks on real fingerprints, which lie outside the repository.

use std::path::{Path, PathBuf};

use crate::support::{Folder, run_in};

fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path)
}

#[test]
#[ignore = "needs ../shared"]
fn photos_match_scanner_prints_with_no_hint_of_direction_or_scale() {
    let run = run_in(&data("test/photo-to-contact"), "evaluate manifest.csv --json").expect(0);
    let [eer, rank_1] = ["eer", "rank_1"].map(|name| run.json()[name].as_f64().unwrap());
    assert!(eer <= 0.12 && rank_1 >= 0.88, "EER {eer}, rank-1 {rank_1}");
}

#[test]
#[ignore = "needs ../shared"]
fn a_cards_slaps_match_its_rolled_fingers() {
    let folder = Folder::empty();
    for name in ["type-4-slaps.an2", "type-14-tpcard-nqm.an2"] {
        folder.copy(data("formats/ansi-nist").join(name).to_str().unwrap(), name);
    }
    let compared =
        folder.run("compare type-4-slaps.an2 type-14-tpcard-nqm.an2 --json").expect(0).json();
    let fingers = compared["fingers"].as_array().unwrap();
    let matching = fingers.iter().filter(|finger| finger["score"].as_f64() >= Some(40.0));
    assert!(matching.count() >= 7, "{compared}");
}

#[test]
#[ignore = "needs ../shared"]
fn scanner_prints_match_better_than_with_the_best_open_matcher() {
    let eers = ["fvc2002-db1", "fvc2002-db3", "fvc2004-db1"].map(|set| {
        let run = run_in(&data("test").join(set), "evaluate manifest.csv --json").expect(0);
        run.json()["eer"].as_f64().unwrap()
    });
    assert!(eers.iter().sum::<f64>() / 3.0 <= 0.069, "{eers:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn blurry_photos_are_refused_and_good_ones_accepted() {
    let folder = Folder::empty();
    let blurry = (1..=5).map(|number| (format!("blurry-{number}.jpg"), 1));
    for (name, status) in blurry.chain([2, 5].map(|number| (format!("good-{number}.jpg"), 0))) {
        folder.copy(data("test/quality").join(&name).to_str().unwrap(), &name);
        folder.run(&format!("extract {name}")).expect(status);
    }
}
