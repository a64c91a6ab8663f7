use serde_json::{Value, json};

use crate::serve::Server;
use crate::support::{Folder, Run, hoverprint};

fn counts(tally: &Value) -> [usize; 3] {
    let count = |name| tally[name].as_u64().unwrap() as usize;
    [count("new_subjects"), count("known_subjects"), tally["refused"].as_array().unwrap().len()]
}

#[test]
fn a_folder_goes_in_once_however_often_it_is_imported_and_bad_files_are_listed() {
    let folder = Folder::with_set();
    folder.copy("1-contact-1.png", "in/e_1_02.png");
    folder.copy("2-contact-1.hpt", "in/old/e_1_Left-Index.hpt");
    folder.copy("3-contact-1.hpt", "in/e_2_0.hpt");
    for name in ["in/e_2_3.png", "in/notes.txt", "in/.hidden"] {
        folder.write(name, "text");
    }
    let import = "import in --pattern {subject}_{position} --consent signed --data data --json";
    assert_eq!(counts(&folder.run(&format!("{import} --dry-run")).expect(1).json()), [2, 0, 2]);
    assert!(!folder.path("data").exists());
    let first = folder
        .run(import)
        .expect(1)
        .says("notes.txt: its name does not fit")
        .says("e_2_3.png: not a PNG");
    assert_eq!(counts(&first.json()), [2, 0, 2]);
    assert_eq!(counts(&folder.run(import).json()), [0, 2, 2]);
    folder.run(&format!("{import} --if-exists replace")).says("e_2_0.hpt: replacing would lose");

    let subject = Server::start(&folder).json("/v1/galleries/default/subjects/e_1");
    assert_eq!(
        (&subject["fingers"], &subject["captures"]),
        (&json!(["right-index", "left-index"]), &json!(1))
    );
}

#[test]
fn a_list_goes_to_a_running_server_and_duplicates_are_reported() {
    let folder = Folder::with_set();
    let server = Server::start(&folder);
    let import = |key: &str, switch: &str| {
        let arguments =
            format!("import list.csv --gallery staff --json --server {} {switch}", server.url());
        Run::of(hoverprint(&folder.path(""), &arguments).env("HOVERPRINT_API_KEY", key))
    };
    let header = "Path;Subject;Position;Display name;Consent\r\n";
    folder.write(
        "list.csv",
        format!("{header}1-contact-1.hpt;a/b?c;Right Thumb;Zoë;Form 7\r\n2-contact-1.hpt;d;;;\r\n"),
    );
    import("wrong", "").expect(2).says("401");
    assert_eq!(
        counts(&import(&server.key, "").expect(1).says("2-contact-1.hpt: no consent").json()),
        [1, 0, 1]
    );
    assert_eq!(server.json("/v1/galleries/staff/subjects/a%2Fb%3Fc")["display_name"], "Zoë");

    folder.write("list.csv", format!("{header}1-contact-2.hpt;twin;1;;Form 7\r\n"));
    assert_eq!(counts(&import(&server.key, "").expect(1).json()), [0, 0, 1]);
    assert_eq!(counts(&import(&server.key, "--allow-duplicates").expect(0).json()), [1, 0, 0]);
}

#[test]
fn transactions_name_their_own_subjects() {
    let folder = Folder::with_set();
    for finger in 1..=2 {
        folder.run(&format!("convert {finger}-contact-1.png in/{finger}.an2 --ppi 500")).expect(0);
    }
    let named = b"2.001:45\x1d2.002:00\x1d2.014:77AB\x1d2.018:DOE, JO A\x1c";
    let (plain, card) = (b"2.001:18\x1d2.002:00\x1c", folder.read("in/1.an2"));
    let at = card.windows(plain.len()).position(|bytes| bytes == plain).unwrap();
    folder.write("in/1.an2", [&card[..at], named, &card[at + plain.len()..]].concat());
    folder.copy("3-contact-1.png", "in/3.png");

    let run = folder.run("import in --from-records --consent signed --data data --json").expect(1);
    assert_eq!(counts(&run.says("3.png: it is not a readable transaction").json()), [2, 0, 1]);
    let subject = Server::start(&folder).json("/v1/galleries/default/subjects/77AB");
    assert_eq!(subject["display_name"], "DOE, JO A");
}

#[test]
fn a_gallery_is_extracted_again_from_its_originals() {
    let folder = Folder::with_set();
    let import = |action: &str| {
        let naming = "--pattern {subject} --consent signed";
        folder.run(&format!("import in {naming} --data data --json --if-exists {action}"))
    };
    // Minutiae alone stand for what other weights made.
    folder.run("convert 1-contact-1.png in/e1.iso").expect(0);
    assert_eq!(counts(&import("refuse").expect(0).json()), [1, 0, 0]);
    std::fs::remove_file(folder.path("in/e1.iso")).unwrap();
    folder.copy("1-contact-1.png", "in/e1.png");
    import("refuse").expect(1).says("already enrolled");
    assert_eq!(counts(&import("replace").expect(0).json()), [0, 1, 0]);
    // Now the gallery holds just what the original gives.
    assert_eq!(counts(&import("refuse").expect(0).json()), [0, 1, 0]);
}

#[test]
fn an_import_without_subjects_or_consent_does_not_start() {
    let folder = Folder::empty();
    folder.write("in/a.png", "");
    folder.run("import in --consent signed").expect(2).says("--pattern");
    folder.run("import in --pattern {subject}").expect(2).says("--consent");
    assert!(!folder.path("hoverprint-data").exists());
}
