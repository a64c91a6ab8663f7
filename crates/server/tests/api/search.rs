//! Galleries too large to match in full.

use hoverprint_server::{DataArguments, LocalGallery};
use hoverprint_template::FingerPosition::{LeftIndex, RightIndex};
use hoverprint_template::{DescriptorSpace, Template};

use crate::fingers::{at, capture, descriptors, joined};
use crate::server::{Folder, SUBJECTS};

fn minutiae_alone(mut template: Template) -> Template {
    template.fingers[0].descriptors = None;
    Template { space: DescriptorSpace::NONE, ..template }
}

/// A finger that is quick to store and to reject.
fn filler(finger: u64) -> Template {
    let mut template = capture(finger, 0);
    descriptors(&mut template).cells.truncate(8);
    template.fingers[0].minutiae.truncate(4);
    template
}

/// The same ridges, with an embedding that comes last in any shortlist.
fn with_opposite_embedding(mut template: Template) -> Template {
    descriptors(&mut template).embedding.0.iter_mut().for_each(|word| *word = !*word);
    template
}

#[test]
fn a_large_gallery_is_shortlisted_by_embeddings_and_where_there_are_none_by_minutiae() {
    let folder = Folder::new();
    let data = DataArguments {
        database: folder.database.clone(),
        ..DataArguments::in_folder(folder.data(""))
    };
    let hands = |first, take| joined(at(RightIndex, first), at(LeftIndex, capture(6, take)));
    let named = [
        ("alice", capture(1, 0)),
        ("imported", minutiae_alone(capture(2, 0))),
        ("older", Template { space: DescriptorSpace(!capture(3, 0).space.0), ..capture(3, 0) }),
        ("two", hands(with_opposite_embedding(capture(5, 0)), 0)),
    ];
    // They come last, where a tie would leave them out.
    let fillers = (100..640).map(|finger| (finger.to_string(), vec![filler(finger)]));
    let subjects = fillers.chain(named.map(|(name, template)| (name.to_owned(), vec![template])));
    LocalGallery::open(&data, "default").unwrap().load(subjects, "On file").unwrap();

    let server = folder.serve(&[]);
    assert_eq!(server.identify(capture(1, 1))["subject"], "alice");
    assert_eq!(server.identify(hands(capture(5, 1), 1))["subject"], "two");
    for (subject, probe) in [
        ("imported", capture(2, 1)),
        ("imported", minutiae_alone(capture(2, 1))),
        ("older", capture(3, 1)),
        ("alice", minutiae_alone(capture(1, 1))),
    ] {
        let in_full = server.verify(subject, probe.clone()).ok();
        assert_eq!(in_full["match"], true);
        assert_eq!(server.identify(probe)["score"], in_full["score"]);
    }
    server.delete(&format!("{SUBJECTS}/alice")).ok();
    assert_eq!(server.identify(capture(1, 1))["match"], false);
}
