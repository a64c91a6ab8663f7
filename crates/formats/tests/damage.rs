//! Damaged files give an error or a valid result, and never a panic.

mod common;

use common::{print, view, whorl};
use hoverprint_formats::minutiae::{self, Standard};
use hoverprint_formats::{FormatError, Record, ansi_nist, iso_image, wsq};

const MUTATIONS: usize = 1500;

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
    let mut random = fastrand::Rng::with_seed(7);
    for sample in samples() {
        let mut refused = 0;
        for _ in 0..MUTATIONS {
            let mut bytes = sample.clone();
            for _ in 0..random.usize(1..4) {
                // Half of the changes hit the headers.
                let reach = if random.bool() { bytes.len().min(64) } else { bytes.len() };
                let at = random.usize(..reach);
                bytes[at] = [0, 1, b'3', 0xff, random.u8(..), bytes[at] ^ 1][random.usize(..6)];
            }
            refused += usize::from(open(&bytes).is_err());
        }
        assert!(refused > 0 && refused < MUTATIONS);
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
