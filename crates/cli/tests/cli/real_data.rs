//! Checks on real fingerprints, which lie outside the repository.

use std::path::{Path, PathBuf};

use crate::support::{Folder, run_in};

fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path)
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
fn our_templates_match_a_commercial_extractors_of_other_impressions() {
    let folder = Folder::empty();
    let mut manifest = String::from("path,identity,role\n");
    for (finger, take) in (101..=110).flat_map(|finger| (1..=8).map(move |take| (finger, take))) {
        let ours = data(&format!("test/fvc2002-db1/{finger}-contact-{take}.png"));
        let theirs = data(&format!("formats/minutiae/secugen-fvc2002-db1/{finger}_{take}.iso"));
        let [ours, theirs] = [&ours, &theirs].map(|path| path.display());
        manifest += &format!("{ours},{finger},probe\n{theirs},{finger},gallery\n");
    }
    folder.write("manifest.csv", manifest);
    folder.run("evaluate manifest.csv --kind contact --scores scores.csv").expect(0);

    let (mut genuine, mut impostor) = (Vec::new(), Vec::new());
    for row in csv::Reader::from_path(folder.path("scores.csv")).unwrap().deserialize() {
        let (ours, theirs, score): (PathBuf, PathBuf, f32) = row.unwrap();
        let [ours, theirs] =
            [&ours, &theirs].map(|path| path.file_stem().unwrap().to_str().unwrap());
        if ours[..3] != theirs[..3] {
            impostor.push(score);
        } else if ours.chars().last() != theirs.chars().last() {
            genuine.push(score);
        }
    }
    let share = |scores: &[f32], holds: &dyn Fn(f32) -> bool| {
        scores.iter().filter(|&&score| holds(score)).count() as f32 / scores.len() as f32
    };
    let worse_rate = |&bar: &f32| {
        share(&genuine, &|score| score < bar).max(share(&impostor, &|score| score >= bar))
    };
    let eer = genuine.iter().map(worse_rate).fold(1.0, f32::min);
    println!("EER {eer} of {} genuine and {} impostor pairs", genuine.len(), impostor.len());
    assert!(eer <= 0.03);
}

#[test]
#[ignore = "needs ../shared"]
fn photos_match_a_gallery_of_iso_minutiae() {
    let evaluate = "evaluate manifest.csv --iso-gallery --json";
    let tar = run_in(&data("test/photo-to-contact"), evaluate).expect(0).json()["tar"].as_f64();
    assert!(tar >= Some(0.75), "TAR {tar:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn every_public_test_file_makes_a_template_or_is_refused_with_its_cause() {
    let refused = [
        ("rec01_rec02_rec16.nst.an2", 2, "type 16 (user-defined image)"),
        ("type-3.an2", 2, "type 3 (low-resolution grey print)"),
        ("type-6.an2", 2, "type 6 (binary print)"),
        ("type-13-tip-eji-wsq.an2", 2, "latents"),
        // These hold drawings.
        ("annexc.fir", 1, "no fingerprint with clear ridges"),
        ("twofingers.fir", 1, "no fingerprint with clear ridges"),
    ];
    let folder = Folder::empty();
    for kind in ["ansi-nist", "iso-image", "minutiae", "wsq"] {
        for path in data("formats").join(kind).read_dir().unwrap().map(|e| e.unwrap().path()) {
            let name = path.file_name().unwrap().to_str().unwrap();
            if path.is_file() && !name.ends_with(".json") {
                folder.copy(path.to_str().unwrap(), name);
                let run = folder.run(&format!("extract {name} --kind contact"));
                match refused.iter().find(|(refused, ..)| *refused == name) {
                    Some((_, status, cause)) => run.expect(*status).says(cause),
                    None => run.expect(0),
                };
            }
        }
    }
}
