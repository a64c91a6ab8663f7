//! Damaged files give an error or a valid result, and never a panic.

mod common;

use common::{iso_2005, print, view, whorl};
use hoverprint_formats::minutiae::{self, Standard};
use hoverprint_formats::{FormatError, Record, ansi_nist, iso_image, wsq};

/// A transaction with one minutiae record for each of `blocks`, and a raw type-4 image.
fn transaction(blocks: &[&str]) -> Vec<u8> {
    let tagged = |record_type: u8, fields: &str| {
        let text = format!("{record_type}.001:{:04}|{fields}\x1c", fields.len() + 12);
        text.replace('|', "\x1d").replace(';', "\x1e").replace(',', "\x1f").into_bytes()
    };
    let mut bytes = tagged(1, &format!("1.003:1,2{};4,00", ";9,00".repeat(blocks.len())));
    blocks.iter().for_each(|block| bytes.extend(tagged(9, block)));
    bytes.extend([0, 0, 0, 22, 0, 0, 13, 255, 255, 255, 255, 255, 0, 0, 2, 0, 2, 0, 1, 2, 3, 4]);
    bytes
}

const MINUTIAE_BLOCKS: [&str; 3] = [
    "9.003:0|9.130:1|9.131:1000|9.132:1000|9.134:02|9.137:1,394,0,45,1,90;2,0,788,0,2,0",
    "9.003:0|9.014:02|9.023:001,10000000090,00,A;002,00002000000,00,B",
    "9.003:0|9.006:02|9.012:001,10003000270,00,A;002,00001000180,00,B",
];

fn samples() -> Vec<Vec<u8>> {
    let prints = [print(2, 40, 48), print(13, 64, 40)];
    vec![
        wsq::encode(&whorl(70, 61), Some(500.0)).unwrap(),
        iso_image::write(&prints).unwrap(),
        ansi_nist::write(&prints, "20240229").unwrap(),
        transaction(&MINUTIAE_BLOCKS),
        minutiae::write(&[view(1), view(2)], Standard::Iso).unwrap(),
        minutiae::write(&[view(1), view(2)], Standard::Ansi).unwrap(),
    ]
}

fn open(bytes: &[u8]) -> Result<(), FormatError> {
    let mut record = Record::read(bytes)?;
    record.fingers()?;
    record.prints.clear();
    if !record.views.is_empty() {
        let template = pollster::block_on(record.template(async |_| Err(FormatError::Truncated)))?;
        template.validate().unwrap();
    }
    Ok(())
}

/// Some changes must be refused and some accepted, or they reach nothing. Set `MUTATIONS` for a
/// longer run.
fn fuzz(sample: &[u8], opens: impl Fn(&[u8]) -> bool) {
    let mutations = std::env::var("MUTATIONS").map_or(1500, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    let mut opened = 0;
    for _ in 0..mutations {
        let mut bytes = sample.to_vec();
        for _ in 0..random.usize(1..4) {
            // Half of the changes hit the headers.
            let reach = if random.bool() { bytes.len().min(64) } else { bytes.len() };
            let at = random.usize(..reach);
            bytes[at] = [0, 1, b'3', 0xff, random.u8(..), bytes[at] ^ 1][random.usize(..6)];
        }
        opened += usize::from(opens(&bytes));
    }
    assert!(opened > 0 && opened < mutations);
}

#[test]
fn the_three_minutiae_blocks_of_type_9_agree() {
    let bytes = transaction(&MINUTIAE_BLOCKS);
    let views = Record::read(&bytes).unwrap().views;
    assert_eq!(views.len(), 3);
    for view in views {
        let points = view.minutiae.iter();
        let points: Vec<_> =
            points.map(|p| (p.x_px.round(), p.y_px.round(), p.angle_deg, p.kind)).collect();
        assert_eq!(points, [(197.0, 0.0, 90.0, 1), (0.0, 394.0, 0.0, 2)]);
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_as_cut_short() {
    for sample in samples() {
        assert_eq!(open(&sample), Ok(()));
        for length in 6..sample.len() {
            assert_eq!(open(&sample[..length]), Err(FormatError::Truncated), "at {length}");
        }
    }
}

#[test]
fn mutated_files_never_panic() {
    for sample in samples() {
        fuzz(&sample, |bytes| open(bytes).is_ok());
    }
}

#[test]
fn mutated_images_inside_records_never_panic() {
    let encoded = |format| {
        let mut file = std::io::Cursor::new(Vec::new());
        whorl(32, 32).write_to(&mut file, format).unwrap();
        file.into_inner()
    };
    let jpeg_2000 = include_bytes!("fixtures/ramp.jp2").to_vec();
    for image in [jpeg_2000, encoded(image::ImageFormat::Png), encoded(image::ImageFormat::Jpeg)] {
        fuzz(&image, |bytes| open(&iso_2005(4, bytes)).is_ok());
    }
}

/// The editions that have no writer here.
#[test]
#[ignore = "needs ../shared"]
fn real_data_mutated_minutiae_records_never_panic() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/formats/minutiae");
    for edition in ["ansi378v2009", "ansi378v2009am1", "iso19794p2v2011"] {
        let sample = std::fs::read(format!("{folder}/{edition}-sample.dat")).unwrap();
        fuzz(&sample, |bytes| open(bytes).is_ok());
    }
}

#[test]
fn a_header_that_claims_a_huge_image_is_refused() {
    let mut bytes = wsq::encode(&whorl(64, 64), None).unwrap();
    let frame = bytes.windows(4).position(|bytes| bytes == [0xff, 0xa2, 0, 17]).unwrap();
    bytes[frame + 6..frame + 10].fill(0xff);
    assert_eq!(open(&bytes), Err(FormatError::TooLarge { width: 65535, height: 65535 }));
    bytes[frame + 6..frame + 10].fill(0x1b);
    assert_eq!(
        open(&bytes),
        Err(FormatError::Damaged("the WSQ data does not fit the image's size"))
    );
}
