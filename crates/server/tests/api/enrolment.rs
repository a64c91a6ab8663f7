use hoverprint_template::FingerPosition::{LeftIndex, RightIndex};
use serde_json::json;

use crate::fingers::{at, base64, capture, enrolment, probe};
use crate::server::{SUBJECTS, column, in_parallel, start};

#[test]
fn a_subject_is_enrolled_verified_identified_and_erased() {
    let (_folder, server) = start(&[]);
    assert_eq!(server.enrol("alice", capture(1, 0)).status, 201);
    server.enrol("bob", capture(2, 0)).ok();

    assert_eq!(server.verify("alice", capture(1, 1)).ok()["match"], true);
    assert_eq!(server.verify("alice", capture(2, 1)).ok()["reason"], "no-match");
    assert_eq!(server.identify(capture(2, 1))["subject"], "bob");
    assert_eq!(server.identify(capture(3, 1))["subject"], json!(null));

    assert_eq!(server.delete(&format!("{SUBJECTS}/bob")).status, 204);
    assert_eq!(server.delete(&format!("{SUBJECTS}/bob")).status, 204);
    assert_eq!(server.identify(capture(2, 1))["match"], false);
    server.verify("bob", capture(2, 1)).assert_problem(404, "subject-not-found");
}

#[test]
fn fingers_change_only_when_the_request_says_so() {
    let (_folder, server) = start(&[]);
    let matches = |finger| server.verify("alice", capture(finger, 9)).ok()["match"] == true;
    server.enrol("alice", capture(1, 0)).ok();
    server.enrol("alice", capture(2, 0)).assert_problem(409, "subject-exists");
    assert_eq!([matches(1), matches(2)], [true, false]);

    server.enrol_with("alice", &[capture(2, 0)], json!({"if_exists": "add"})).ok();
    assert_eq!([matches(1), matches(2)], [true, true]);

    server.enrol_with("alice", &[capture(3, 0)], json!({"if_exists": "replace"})).ok();
    assert_eq!([matches(1), matches(2), matches(3)], [false, false, true]);
}

#[test]
fn repeating_an_enrolment_changes_nothing() {
    let (_folder, server) = start(&[]);
    for (take, if_exists) in [(0, "refuse"), (1, "add"), (2, "replace")] {
        let enrol =
            || server.enrol_with("alice", &[capture(1, take)], json!({"if_exists": if_exists}));
        let (first, again) = (enrol().ok(), enrol());
        assert_eq!((again.status, again.body), (200, first));
    }
}

#[test]
fn one_finger_enrolled_under_many_names_at_once_is_enrolled_once() {
    let (_folder, server) = start(&[]);
    let replies = in_parallel(8, |take| server.enrol(&format!("name-{take}"), capture(1, take)));
    let refusals: Vec<_> = replies.iter().filter(|reply| reply.status != 201).collect();
    assert_eq!(refusals.len(), 7);
    refusals.iter().for_each(|reply| reply.assert_problem(409, "duplicate"));
    assert_eq!(server.subjects().len(), 1);
}

#[test]
fn different_fingers_join_into_one_capture_but_one_finger_cannot_be_two() {
    let (_folder, server) = start(&[]);
    let one_finger = [at(RightIndex, capture(1, 0)), at(LeftIndex, capture(1, 1))];
    server.enrol_with("alice", &one_finger, json!({})).assert_problem(422, "wrong-fingers");

    let two_fingers = [at(RightIndex, capture(1, 0)), at(LeftIndex, capture(2, 0))];
    let record = server.enrol_with("alice", &two_fingers, json!({})).ok();
    assert_eq!(record["fingers"], json!(["right-index", "left-index"]));
    assert_eq!(record["captures"], 1);
}

#[test]
fn galleries_are_separate_and_must_be_created() {
    let (_folder, server) = start(&[]);
    let enrol =
        || server.call("POST /v1/galleries/staff/subjects/a/enrol", &enrolment(&[capture(1, 0)]));
    enrol().assert_problem(404, "gallery-not-found");
    server.call("PUT /v1/galleries/staff", &json!({"retention_days": 10})).ok();
    enrol().ok();

    assert_eq!(server.identify(capture(1, 1))["match"], false);
    let found = server.call("POST /v1/galleries/staff/identify", &probe(&[capture(1, 1)])).ok();
    assert_eq!(found["subject"], "a");
    let staff = json!({"name": "staff", "retention_days": 10, "subjects": 1});
    assert_eq!(server.get("/v1/galleries").ok()["galleries"][1], staff);
}

#[test]
fn pages_list_each_subject_once() {
    let (_folder, server) = start(&[]);
    for finger in 0..4 {
        server.enrol(&format!("s{finger}"), capture(finger, 0)).ok();
    }
    let first = server.get(&format!("{SUBJECTS}?limit=2")).ok();
    server.delete(&format!("{SUBJECTS}/s0")).ok();
    let second = server.get(&format!("{SUBJECTS}?limit=2&after={}", first["next"])).ok();
    assert_eq!(column(&first["subjects"], "subject"), ["s0", "s1"]);
    assert_eq!(column(&second["subjects"], "subject"), ["s2", "s3"]);
    assert_eq!(second["next"], json!(null));
}

#[test]
fn an_export_holds_the_templates_and_the_consent_whatever_the_name() {
    let (_folder, server) = start(&[]);
    let path = "Zo%C3%AB%2F%27%3B%20--%25";
    server.enrol(path, capture(1, 0)).ok();
    let export = server.get(&format!("{SUBJECTS}/{path}/export")).ok();
    assert_eq!(export["subject"], "Zoë/'; --%");
    assert_eq!(export["consents"][0]["text"], "I agree");
    assert_eq!(export["templates"], json!([base64(&capture(1, 0).encode().unwrap())]));
}
