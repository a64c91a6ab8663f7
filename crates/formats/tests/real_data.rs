//! Checks against public reference files, which lie outside the repository.

use std::path::{Path, PathBuf};

use hoverprint_formats::wsq;

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let entries = data.join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|e| e == extension)).collect();
    assert!(!files.is_empty());
    files
}

#[test]
#[ignore = "needs ../shared"]
fn real_data_wsq_references_decode_to_within_one_grey_level() {
    for path in files("formats/wsq", "wsq") {
        let ours = wsq::decode(&std::fs::read(&path).unwrap()).unwrap();
        let reference = image::open(path.with_extension("decoded.webp")).unwrap().into_luma8();
        assert_eq!(ours.dimensions(), reference.dimensions());
        let worst = ours.iter().zip(reference.iter()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(worst <= Some(1), "{path:?} is off by {worst:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_data_wsq_scans_decode_to_dark_ridges_on_a_light_ground() {
    for path in files("test/photo-to-contact", "wsq") {
        let print = wsq::decode(&std::fs::read(&path).unwrap()).unwrap();
        assert!(print.iter().min() < Some(&80) && print.iter().max() > Some(&200), "{path:?}");
    }
}
