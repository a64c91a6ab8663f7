//! Checks against public reference files, which lie outside the repository.

use std::path::{Path, PathBuf};

use hoverprint_formats::{Record, wsq};

fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path)
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = data(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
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

#[test]
#[ignore = "needs ../shared"]
fn real_data_image_records_give_the_right_fingers_at_500_ppi() {
    let card = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
    let expected: [(&str, &[u8]); _] = [
        ("ansi-nist/type-4-tpcard.an2", &card),
        ("ansi-nist/type-14-tpcard-nqm.an2", &card),
        ("ansi-nist/type-4-slaps.an2", &[10, 9, 8, 7, 12, 11, 2, 3, 4, 5]),
        ("ansi-nist/type-4-14-slaps.an2", &[10, 9, 8, 7, 2, 3, 4, 5, 6, 1]),
        ("ansi-nist/type-14-amp-nqm-utf8.an2", &[6, 1, 2, 3, 4, 5, 0, 0, 0]),
        ("ansi-nist/type-13-tip-eji-wsq.an2", &[7, 0, 0, 0]),
        ("ansi-nist/type-9-13-9-14-m1.an2", &[8]),
        ("ansi-nist/type-9-14-std.an2", &[8]),
        ("ansi-nist/type-9-4-iafis.an2", &[8]),
        ("iso-image/annexc.fir", &[7]),
        ("iso-image/twofingers.fir", &[7, 8]),
    ];
    for (name, positions) in expected {
        let bytes = std::fs::read(data("formats").join(name)).unwrap();
        let fingers = Record::read(&bytes).unwrap().fingers().unwrap();
        let found: Vec<_> = fingers.iter().map(|finger| finger.label.position).collect();
        assert_eq!(found, positions, "{name}");
        assert!(fingers.iter().all(|finger| finger.ppi == Some(500.0)), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_data_transactions_without_a_usable_print_name_what_they_hold() {
    for (name, cause) in [
        ("type-3.an2", "type 3 (low-resolution grey print)"),
        ("type-6.an2", "type 6 (binary print)"),
        ("rec01_rec02_rec16.nst.an2", "type 16 (user-defined image)"),
    ] {
        let bytes = std::fs::read(data("formats/ansi-nist").join(name)).unwrap();
        assert!(Record::read(&bytes).err().unwrap().to_string().ends_with(cause));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_data_type_9_blocks_of_one_print_agree() {
    let [m1, others @ ..] = ["type-9-13-9-14-m1", "type-9-4-iafis", "type-9-14-std"].map(|name| {
        let bytes = std::fs::read(data(&format!("formats/ansi-nist/{name}.an2"))).unwrap();
        Record::read(&bytes).unwrap().views.pop().unwrap().minutiae
    });
    for other in others {
        assert_eq!(other.len(), 48);
        for (a, b) in m1.iter().zip(&other) {
            assert!((a.x_px - b.x_px).abs() < 1.5);
            assert!(((a.y_px - m1[0].y_px) - (b.y_px - other[0].y_px)).abs() < 1.5);
            assert!((a.angle_deg - b.angle_deg).to_radians().cos() > 0.999);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_data_minutiae_records_agree_with_their_listed_fields() {
    for path in files("formats/minutiae", "json") {
        let listed: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let bytes = std::fs::read(path.with_extension("dat")).unwrap();
        let views = Record::read(&bytes).unwrap().views;
        let is_iso = path.file_name().unwrap().to_str().unwrap().starts_with("iso");
        let step_deg = if is_iso { 360.0 / 256.0 } else { 2.0 };
        assert_eq!(views.iter().map(|view| view.label.position).collect::<Vec<_>>(), [7, 2]);
        for (view, listed) in views.iter().zip(listed["fingerprints"].as_array().unwrap()) {
            let read = view.minutiae.iter().map(|p| [p.x_px, p.y_px, p.angle_deg / step_deg]);
            let listed = listed["minutiae"].as_array().unwrap().iter().map(|minutia| {
                ["positionX", "positionY", "angle"].map(|key| minutia[key].as_f64().unwrap() as f32)
            });
            assert!(read.eq(listed), "{path:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_data_nist_and_vendor_minutiae_records_open() {
    let views = |path: &Path| Record::read(&std::fs::read(path).unwrap()).unwrap().views;
    let names = [
        "Appendix-B2_Example.raw",
        "Appendix-C2_Example.raw",
        "fmr.ansi2004",
        "fmr.ansi2007",
        "fmr.iso2005",
    ];
    for name in names {
        let views = views(&data("formats/minutiae").join(name));
        assert_eq!([views[0].minutiae.len(), views[1].minutiae.len()], [27, 22], "{name}");
        assert!((views[0].minutiae[0].angle_deg - 112.0).abs() < 1.0, "{name}");
    }
    for path in files("formats/minutiae/secugen-fvc2002-db1", "iso") {
        assert_eq!(views(&path)[0].size_px, [300.0, 400.0]);
    }
}
