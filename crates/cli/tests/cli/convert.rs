use hoverprint_formats::{Label, Record};

use crate::support::Folder;

#[test]
fn a_scanner_print_in_every_format_matches_its_finger_and_no_other() {
    let folder = Folder::with_set();
    for name in ["print.wsq", "print.fir", "print.AN2", "print.iso", "print.ansi", "print.hpt"] {
        folder.run(&format!("convert 1-contact-1.png {name} --ppi 500")).expect(0);
        folder.run(&format!("compare 1-contact-2.hpt {name}")).expect(0);
        folder.run(&format!("compare 2-contact-2.hpt {name}")).expect(1);
    }
}

#[test]
fn a_scanner_print_keeps_its_pixels() {
    let folder = Folder::with_set();
    folder.run("convert 1-contact-1.png copy.png").expect(0);
    let [copy, original] =
        ["copy.png", "1-contact-1.png"].map(|name| image::open(folder.path(name)).unwrap());
    assert!(copy == original);
}

#[test]
fn a_photo_becomes_a_flat_print_that_matches_the_scanners() {
    let folder = Folder::with_set();
    folder.run("convert 1-photo-1.jpg flat.an2").expect(0);
    let print = &Record::read(&folder.read("flat.an2")).unwrap().fingers().unwrap()[0];
    assert_eq!((print.label.impression, print.ppi), (Label::CONTACTLESS, Some(500.0)));
    folder.run("compare flat.an2 1-contact-1.hpt").expect(0);
}

#[test]
fn a_card_gives_one_template_or_an_image_for_each_finger() {
    let folder = Folder::with_set();
    let prints = [(2, "1-contact-1.png"), (7, "2-contact-1.png")].map(|(position, name)| {
        let image = image::open(folder.path(name)).unwrap().into_luma8();
        hoverprint_formats::Print {
            label: Label { position, impression: 0 },
            ppi: Some(500.0),
            image,
        }
    });
    folder.write("card.eft", hoverprint_formats::ansi_nist::write(&prints, "20240229").unwrap());
    let fingers = &folder.run("extract card.eft --json").expect(0).json()["fingers"];
    assert_eq!([&fingers[0]["position"], &fingers[1]["position"]], ["right-index", "left-index"]);
    let written = folder.run("convert card.eft finger.png").expect(0).stdout;
    assert_eq!(written, "finger-1-right-index.png\nfinger-2-left-index.png\n");
    folder.run("compare finger-2-left-index.png 2-contact-2.hpt").expect(0);
}

#[test]
fn what_cannot_be_converted_is_named_and_nothing_is_overwritten() {
    let folder = Folder::with_set();
    folder.run("convert 1-photo-1.hpt print.wsq").expect(2).says("holds no image");
    folder.run("convert 1-photo-1.hpt print.xyz").expect(2).says(".fir");
    folder.run("convert 1-contact-1.png ./1-contact-1.png").expect(2).says("both input and output");
}
