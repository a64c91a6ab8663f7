mod common;

use common::{iso_2005, print, view, whorl};
use hoverprint_formats::minutiae::{self, Standard, View};
use hoverprint_formats::{FormatError, Label, Print, Record, ansi_nist, iso_image, wsq};
use hoverprint_template::{DescriptorSpace, FingerPosition, Template};
use image::{GrayImage, Luma};

fn mean_error(a: &GrayImage, b: &GrayImage) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / a.len() as f32
}

fn minutiae_template(bytes: &[u8]) -> Template {
    let no_images = async |_| Err::<Template, _>(FormatError::UnknownFormat);
    pollster::block_on(Record::read(bytes).unwrap().template(no_images)).unwrap()
}

#[test]
fn wsq_keeps_ridges_at_every_parity_of_size() {
    for (width, height) in (0..32).map(|step| (200 + step, 263 - step)) {
        let image = whorl(width, height);
        let bytes = wsq::encode(&image, None).unwrap();
        assert!(bytes.len() * 6 < image.len());
        assert!(mean_error(&wsq::decode(&bytes).unwrap(), &image) < 4.0, "{width}×{height}");
    }
}

#[test]
fn wsq_keeps_flat_and_smallest_images() {
    for (side, grey) in [(32, 0), (33, 255), (700, 77)] {
        let image = GrayImage::from_pixel(side, side, Luma([grey]));
        assert!(wsq::decode(&wsq::encode(&image, None).unwrap()).unwrap() == image);
    }
    let too_small = wsq::encode(&whorl(31, 100), None).unwrap_err();
    assert_eq!(too_small.to_string(), "WSQ of 31×100 pixels is not supported");
}

#[test]
fn wsq_states_a_resolution_only_if_it_is_known() {
    for ppi in [None, Some(1000.0)] {
        assert_eq!(wsq::ppi(&wsq::encode(&whorl(64, 64), ppi).unwrap()), ppi);
    }
}

#[test]
fn image_records_keep_position_impression_and_resolution() {
    let prints = [print(2, 150, 170), print(7, 131, 160)];
    for bytes in [iso_image::write(&prints), ansi_nist::write(&prints, "20240229")] {
        let read = Record::read(&bytes.unwrap()).unwrap().fingers().unwrap();
        assert_eq!(read.len(), 2);
        for (read, written) in read.iter().zip(&prints) {
            assert_eq!((read.label, read.ppi), (written.label, written.ppi));
            assert!(mean_error(&read.image, &written.image) < 5.0);
        }
    }
}

#[test]
fn the_2005_image_record_holds_raw_png_or_jpeg_2000_pixels() {
    let ramp = GrayImage::from_fn(48, 40, |x, y| Luma([(x * 5 + y) as u8]));
    let mut png = std::io::Cursor::new(Vec::new());
    ramp.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let jpeg_2000 = include_bytes!("fixtures/ramp.jp2");
    for bytes in [iso_2005(0, &ramp), iso_2005(5, png.get_ref()), iso_2005(4, jpeg_2000)] {
        let print = Record::read(&bytes).unwrap().prints[0].decode().unwrap();
        assert_eq!((print.label.position, print.ppi), (7, Some(500.0)));
        assert!(print.image == ramp);
    }
}

#[test]
fn minutiae_records_keep_every_field() {
    for standard in [Standard::Iso, Standard::Ansi] {
        let written = [view(2), view(7)];
        let bytes = minutiae::write(&written, standard).unwrap();
        let read = Record::read(&bytes).unwrap().views;
        assert_eq!(read.len(), 2);
        for (read, written) in read.iter().zip(&written) {
            assert_eq!((read.label, read.size_px), (written.label, written.size_px));
            assert_eq!((read.quality, read.minutiae.len()), (written.quality, 30));
            for (a, b) in read.minutiae.iter().zip(&written.minutiae) {
                assert_eq!(
                    (a.x_px, a.y_px, a.kind, a.quality),
                    (b.x_px, b.y_px, b.kind, b.quality)
                );
                assert!((a.angle_deg - b.angle_deg).abs() <= 0.71);
            }
        }
    }
}

#[test]
fn a_minutia_that_points_up_in_a_record_points_to_minus_y_on_the_canvas() {
    let mut upwards = view(3);
    upwards.minutiae.truncate(1);
    (upwards.minutiae[0].x_px, upwards.minutiae[0].angle_deg) = (300.0, 90.0);
    let template = minutiae_template(&minutiae::write(&[upwards], Standard::Ansi).unwrap());
    let (finger, minutia) = (&template.fingers[0], template.fingers[0].minutiae[0]);
    assert_eq!(
        (template.space, finger.position),
        (DescriptorSpace::NONE, FingerPosition::RightMiddle)
    );
    assert_eq!((minutia.x_px, minutia.y_px, minutia.direction), (200, 266, 192));
}

#[test]
fn a_template_survives_export_and_import() {
    let template = minutiae_template(&minutiae::write(&[view(4)], Standard::Iso).unwrap());
    let exported = View::from_finger(&template.fingers[0], Label::CONTACTLESS);
    assert_eq!(minutiae_template(&minutiae::write(&[exported], Standard::Iso).unwrap()), template);
}

/// Fingertips of growing width from left to right, each above a lower joint.
fn slap(position: u8, present: &[usize], tilt_rad: f32) -> Print {
    let ridges = whorl(1600, 1500);
    let image = GrayImage::from_fn(1600, 1500, |x, y| {
        let offset = glam::vec2(x as f32 - 800.0, y as f32 - 750.0);
        let place = glam::Vec2::from_angle(-tilt_rad).rotate(offset);
        let inked = present.iter().any(|&finger| {
            let tip = glam::vec2(
                -480.0 + 320.0 * finger as f32,
                [-100.0, -300.0, -350.0, -200.0][finger],
            );
            let radii = glam::vec2(100.0 + 15.0 * finger as f32, 200.0);
            [tip, tip + glam::vec2(0.0, 440.0)]
                .iter()
                .any(|&centre| ((place - centre) / radii).length() < 1.0)
        });
        if inked { *ridges.get_pixel(x, y) } else { Luma([255]) }
    });
    Print { label: Label { position, impression: 0 }, ppi: Some(500.0), image }
}

fn split(prints: &[Print]) -> Vec<Print> {
    Record::read(&ansi_nist::write(prints, "20240229").unwrap()).unwrap().fingers().unwrap()
}

fn positions(fingers: &[Print]) -> Vec<u8> {
    fingers.iter().map(|finger| finger.label.position).collect()
}

#[test]
fn a_slap_is_split_into_its_fingertips_from_left_to_right() {
    for (position, tilt_rad, expected) in [(13, 0.0, [2, 3, 4, 5]), (14, 0.5, [10, 9, 8, 7])] {
        let fingers = split(&[slap(position, &[0, 1, 2, 3], tilt_rad)]);
        assert_eq!(positions(&fingers), expected);
        let ink =
            fingers.iter().map(|finger| finger.image.iter().filter(|&&grey| grey < 128).count());
        assert!(ink.is_sorted());
        assert!(fingers.iter().all(|finger| (350..620).contains(&finger.image.height())));
    }
}

#[test]
fn a_slap_that_lacks_a_finger_names_no_positions() {
    assert_eq!(positions(&split(&[slap(13, &[0, 2, 3], 0.0)])), [0, 0, 0]);
}

#[test]
fn a_fingers_own_image_is_preferred_to_its_part_of_a_slap() {
    let fingers = split(&[slap(13, &[0, 1, 2, 3], 0.0), print(3, 100, 100)]);
    assert_eq!(positions(&fingers), [3, 2, 4, 5]);
    assert_eq!(fingers[0].image.width(), 100);
}

#[test]
fn latents_make_no_template() {
    let label = Label { position: 2, impression: 7 };
    let image = iso_image::write(&[Print { label, ..print(2, 64, 64) }]);
    for bytes in [image, minutiae::write(&[View { label, ..view(2) }], Standard::Iso)] {
        let bytes = bytes.unwrap();
        let record = Record::read(&bytes).unwrap();
        let refusal = pollster::block_on(record.template(async |_| Err(FormatError::Truncated)));
        assert!(refusal.unwrap_err().to_string().ends_with("latents, which are not matched"));
    }
}
