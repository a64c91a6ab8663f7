use std::fs;
use std::time::Duration;

use hoverprint_server::Time;
use serde_json::json;

use crate::database;
use crate::fingers::{base64, capture, descriptors};
use crate::server::{Folder, SUBJECTS, column, start};

/// The database, its write-ahead log, the erasure log and the server's log.
fn on_disk(folder: &Folder) -> Vec<u8> {
    let read = |name| fs::read(folder.data(name)).unwrap();
    [database::files(folder), read("erasures.log"), read("../log")].concat()
}

fn holds(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.windows(needle.len()).any(|window| window == needle)
}

#[test]
fn no_name_template_or_credential_is_readable_on_disk() {
    let (folder, server) = start(&[]);
    let session =
        server.open("enrol", "alice-4711", json!({"captures": 2, "display_name": "Liddell"}));
    server.submit(&session, &capture(1, 0)).ok();
    server.submit(&session, &capture(1, 1)).ok();
    server.verify("alice-4711", capture(1, 2)).ok();

    let disk = on_disk(&folder);
    assert!(holds(&disk, b"default") && holds(&disk, b"/verify"));
    let mut template = capture(1, 0);
    let encoded = base64(&template.encode().unwrap());
    for text in ["alice-4711", "Liddell", "I agree", &server.key, &session.token, &encoded[..40]] {
        assert!(!holds(&disk, text.as_bytes()), "{text}");
    }
    let found = descriptors(&mut template);
    assert!(!holds(&disk, &found.embedding.0[0].to_le_bytes()));
    assert!(!holds(&disk, &found.cells[0].descriptor.to_le_bytes()));
}

#[test]
fn erasure_leaves_no_copy_of_a_subjects_keys_or_sessions_in_sqlite() {
    let folder = Folder::on_sqlite();
    let server = folder.serve(&[]);
    // Enough for the table of keys to outgrow several pages.
    for finger in 0..120 {
        let options = json!({"duplicate_check": false});
        server.enrol_with(&format!("s{finger}"), &[capture(finger, 0)], options).ok();
    }
    let session = server.open("verify", "s0", json!({}));
    let keys =
        database::column(&folder, "SELECT wrapped FROM data_keys WHERE slot > 1 ORDER BY slot");
    let template =
        &database::column(&folder, "SELECT sealed_captures FROM subjects ORDER BY id")[0];
    let template_end = &template[template.len() - 32..];
    assert!(holds(&on_disk(&folder), template_end));

    for finger in (0..120).step_by(8) {
        server.delete(&format!("{SUBJECTS}/s{finger}")).ok();
    }
    let disk = on_disk(&folder);
    for place in (0..=120).step_by(4) {
        assert_eq!(holds(&disk, &keys[place]), place % 8 != 0, "key {place}");
    }
    assert!(!holds(&disk, template_end));
    server.submit(&session, &capture(0, 1)).assert_problem(401, "invalid-credential");
}

#[test]
fn an_expired_subject_stops_matching_at_once_and_is_then_erased() {
    let (folder, server) = start(&[]);
    let visit = json!({"expires_at": Time::now().plus_s(3)});
    server.enrol_with("visitor", &[capture(1, 0)], visit).ok();
    server.enrol("resident", capture(2, 0)).ok();
    std::thread::sleep(Duration::from_secs(3));
    assert_eq!(server.identify(capture(1, 1))["match"], false);
    server.verify("visitor", capture(1, 1)).assert_problem(404, "subject-not-found");
    assert_eq!(server.subjects(), ["resident"]);

    drop(server);
    let _server = folder.serve(&[]);
    let is_erased = |_| {
        std::thread::sleep(Duration::from_millis(100));
        database::column(&folder, "SELECT sealed_captures FROM subjects").len() == 1
    };
    assert!((0..200).any(is_erased));
}

#[test]
fn no_request_outlasts_the_gallerys_retention() {
    let (_folder, server) = start(&[]);
    server.call("PUT /v1/galleries/default", &json!({"retention_days": 2})).ok();
    let far = json!({"expires_at": "2999-01-01T00:00:00+02:00"});
    let record = server.enrol_with("alice", &[capture(1, 0)], far).ok();
    let time = |field: &str| serde_json::from_value::<Time>(record[field].clone()).unwrap();
    assert_eq!(time("expires_at"), time("enrolled_at").plus_s(2 * 86_400));
}

#[test]
fn the_audit_trail_says_who_did_what_to_a_subject() {
    let (folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    server.enrol("bob", capture(2, 0)).ok();
    server.verify("alice", capture(2, 1)).ok();
    server.identify(capture(1, 1));
    server.get(&format!("{SUBJECTS}/alice/export")).ok();
    server.delete(&format!("{SUBJECTS}/alice")).ok();

    let entries = &server.get("/v1/galleries/default/audit?subject=alice").ok()["entries"];
    assert_eq!(column(entries, "action"), ["enrol", "verify", "identify", "export", "erase"]);
    assert_eq!(column(entries, "outcome"), ["created", "no-match", "match", "done", "done"]);
    assert!(column(entries, "actor").iter().all(|actor| actor.starts_with("first (")));
    assert!(!entries.to_string().contains("alice"));
    let later = server.get("/v1/galleries/default/audit?after=1&limit=2").ok();
    assert_eq!(column(&later["entries"], "action"), ["enrol", "verify"]);
    assert_eq!(folder.admin(&["audit"]).lines().count(), 6);
}
