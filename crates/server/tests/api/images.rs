//! Simulated fingers through the real extractor.

use std::io::Cursor;

use hoverprint::{Extractor, Options, Picture};
use hoverprint_simulate::Person;
use hoverprint_template::FingerPosition::RightIndex;
use image::{GrayImage, ImageFormat};
use serde_json::json;

use crate::fingers::base64;
use crate::server::{SUBJECTS, start};

fn png(image: &GrayImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

#[test]
fn photos_verify_against_a_scanner_file_and_a_second_photo_is_no_replay() {
    let (_folder, server) = start(&[]);
    let enrol = |subject: &str, file: &[u8]| {
        let body = json!({"images": [{"data": base64(file), "position": "right-index"}], "consent": "Yes"});
        server.call(&format!("POST {SUBJECTS}/{subject}/enrol"), &body)
    };
    let (alice, bob) = (Person::new(1), Person::new(2));
    enrol("alice", &png(&GrayImage::new(400, 400))).assert_problem(422, "poor-image");
    assert_eq!(
        enrol("alice", &png(&alice.scan(RightIndex, 1))).ok()["fingers"],
        json!(["right-index"])
    );
    let wsq = hoverprint_formats::wsq::encode(&alice.scan(RightIndex, 2), Some(500.0)).unwrap();
    enrol("alias", &wsq).assert_problem(409, "duplicate");

    let extractor = Extractor::new();
    for (person, seed, status) in [(&bob, 1, "retry"), (&alice, 1, "done"), (&alice, 2, "done")] {
        let picture = Picture::new(person.photo(RightIndex, seed).into()).unwrap();
        let template = extractor.template_of(&picture, &Options::default(), &mut ());
        let session = server.open("verify", "alice", json!({}));
        assert_eq!(server.submit(&session, &template.unwrap()).ok()["status"], status);
    }
}
