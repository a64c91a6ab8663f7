//! Galleries too large to match in full.

use hoverprint_server::{DataArguments, EnrolOptions, Enrolled, IfExists, LocalGallery};
use hoverprint_template::FingerPosition::{LeftIndex, RightIndex};
use hoverprint_template::{DescriptorSpace, Template};

use crate::fingers::{at, capture, descriptors, joined};
use crate::server::{Folder, SUBJECTS};

/// A finger that is quick to store and to reject.
fn filler(finger: u64) -> Template {
    let mut template = capture(finger, 0);
    descriptors(&mut template).cells.truncate(8);
    template.fingers[0].minutiae.truncate(2);
    template
}

/// The same ridges, with an embedding that comes last in any shortlist.
fn with_opposite_embedding(mut template: Template) -> Template {
    descriptors(&mut template).embedding.0.iter_mut().for_each(|word| *word = !*word);
    template
}

#[test]
fn a_large_gallery_is_shortlisted_without_skipping_records_that_lack_an_embedding() {
    let folder = Folder::new();
    let data = DataArguments { data: folder.data(""), key_file: None, erasure_log: None };
    let gallery = LocalGallery::open(&data, "default").unwrap();
    let options = EnrolOptions {
        consent: "On file".to_owned(),
        display_name: None,
        if_exists: IfExists::Refuse,
        duplicate_check: false,
        expires_at: None,
    };
    let enrol = |subject: &str, template| gallery.enrol(subject, vec![template], &options).unwrap();
    let mut minutiae_alone = Template { space: DescriptorSpace::NONE, ..capture(2, 0) };
    minutiae_alone.fingers[0].descriptors = None;
    let hands = |first, take| joined(at(RightIndex, first), at(LeftIndex, capture(6, take)));
    enrol("alice", capture(1, 0));
    enrol("imported", minutiae_alone);
    enrol("older", Template { space: DescriptorSpace(!capture(3, 0).space.0), ..capture(3, 0) });
    enrol("two", hands(with_opposite_embedding(capture(5, 0)), 0));
    for finger in 100..640 {
        enrol(&finger.to_string(), filler(finger));
    }
    assert_eq!(enrol("alice", capture(1, 0)), Enrolled::Unchanged);
    assert_eq!(gallery.identify(vec![capture(1, 1)]).unwrap().subject.as_deref(), Some("alice"));
    drop(gallery);

    let server = folder.serve(&[]);
    assert_eq!(server.identify(capture(1, 1))["subject"], "alice");
    assert_eq!(server.identify(hands(capture(5, 1), 1))["subject"], "two");
    for (subject, finger) in [("imported", 2), ("older", 3)] {
        let in_full = server.verify(subject, capture(finger, 1)).ok();
        assert_eq!(in_full["match"], true);
        assert_eq!(server.identify(capture(finger, 1))["score"], in_full["score"]);
    }
    server.delete(&format!("{SUBJECTS}/alice")).ok();
    assert_eq!(server.identify(capture(1, 1))["match"], false);
}
