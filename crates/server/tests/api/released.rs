//! What released versions wrote, from one simulated finger. These files never change.

use std::fs::{self, File};

use flate2::read::GzDecoder;
use hoverprint_template::Template;
use serde_json::json;

use crate::fingers::base64;
use crate::server::{Folder, SUBJECTS};

const GALLERY: &[u8] = include_bytes!("../../../../tests/released/gallery-1.db.gz");
const PRINT: &[u8] = include_bytes!("../../../../tests/released/print-1.hpt");
const PHOTO: &[u8] = include_bytes!("../../../../tests/released/photo-1.hpt");

#[test]
fn a_gallery_and_templates_of_version_1_open_whole_and_match() {
    let folder = Folder::new();
    let mut backup = File::create(folder.path("backup.db")).unwrap();
    std::io::copy(&mut GzDecoder::new(GALLERY), &mut backup).unwrap();
    fs::write(folder.path("key"), "0".repeat(64)).unwrap();
    folder.admin(&["restore", "backup.db", "--key-file", "key", "--without-erasure-log"]);
    let mut server = folder.serve(&["--key-file", "key"]);
    server.key = folder.key("new", &["--key-file", "key"]);

    let subject = server.get(&format!("{SUBJECTS}/s-1/export")).ok();
    assert_eq!(subject["display_name"], "Simulated");
    assert_eq!(subject["consents"], json!([{"text": "I agree", "at": "2027-01-02T10:48:05Z"}]));
    let print = Template::decode(PRINT).unwrap().encode().unwrap();
    assert_eq!(subject["templates"], json!([base64(&print)]));
    assert_eq!(server.identify(Template::decode(PHOTO).unwrap())["subject"], "s-1");
}
