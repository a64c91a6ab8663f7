use hoverprint_template::FingerPosition::{LeftIndex, RightIndex};
use serde_json::{Value, json};

use crate::fingers::{at, capture, descriptors, disguised, joined, probe, with};
use crate::server::{SUBJECTS, in_parallel, start};

#[track_caller]
fn assert_threshold(decision: &Value, expected: f64) {
    assert!((decision["threshold"].as_f64().unwrap() - expected).abs() < 0.05, "{decision}");
}

#[test]
fn the_threshold_follows_the_error_rate_and_the_comparisons() {
    let (_folder, server) = start(&[]);
    let verify = |body| server.call(&format!("POST {SUBJECTS}/s0/verify"), &body).ok();
    for finger in 0..10 {
        server.enrol(&format!("s{finger}"), capture(finger, 0)).ok();
    }
    assert_threshold(&verify(probe(&[capture(0, 1)])), 40.0);
    assert_threshold(&verify(with(probe(&[capture(0, 1)]), json!({"error_rate": 1e-6}))), 60.0);
    assert_threshold(&verify(probe(&[capture(0, 1), capture(0, 2)])), 43.0);
    assert_threshold(&server.identify(capture(0, 1)), 50.0);
}

#[test]
fn two_subjects_above_the_threshold_are_no_match() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    server.enrol_with("twin", &[capture(1, 1)], json!({"duplicate_check": false})).ok();
    let decision = server.identify(capture(1, 2));
    assert_eq!([&decision["match"], &decision["subject"]], [&json!(false), &json!(null)]);
    assert_eq!(decision["reason"], "ambiguous");
}

#[test]
fn a_finger_sent_twice_counts_once() {
    let (_folder, server) = start(&[]);
    let verify =
        |templates: &[_]| server.call(&format!("POST {SUBJECTS}/a/verify"), &probe(templates)).ok();
    server.enrol("a", joined(at(RightIndex, capture(1, 0)), at(LeftIndex, capture(2, 0)))).ok();
    let once = verify(&[capture(1, 1)]);
    assert_eq!(verify(&[capture(1, 1), disguised(capture(1, 1))]), once);
    assert_eq!(verify(&[joined(capture(1, 1), capture(1, 2))]), once);
}

#[test]
fn a_template_of_repeated_features_is_refused() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    let (mut same_cells, mut same_minutiae) = (capture(2, 0), capture(2, 0));
    descriptors(&mut same_cells).cells.iter_mut().for_each(|cell| cell.descriptor &= 0xf);
    same_minutiae.fingers[0].minutiae = vec![capture(2, 0).fingers[0].minutiae[0]; 200];
    for crafted in [same_cells, same_minutiae] {
        server.verify("alice", crafted.clone()).assert_problem(422, "invalid-template");
        server.enrol("wolf", crafted).assert_problem(422, "invalid-template");
    }
}

#[test]
fn parallel_guesses_get_five_tries_until_the_backend_lifts_the_throttle() {
    let (folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    let guesses = in_parallel(16, |guess| server.verify("alice", capture(100 + guess, 0)));
    assert_eq!(guesses.iter().filter(|reply| reply.status == 200).count(), 5);

    drop(server);
    let server = folder.serve(&[]);
    let throttled = server.verify("alice", capture(1, 1));
    throttled.assert_problem(429, "throttled");
    let wait_s: u32 = throttled.headers["retry-after"].to_str().unwrap().parse().unwrap();
    assert!((600..=900).contains(&wait_s));
    let session = server.open("verify", "alice", json!({}));
    assert_eq!(server.submit(&session, &capture(1, 1)).ok()["status"], "failed");
    assert_eq!(server.redeem(&session).ok()["reason"], "throttled");

    server.delete(&format!("{SUBJECTS}/alice/throttle")).ok();
    assert_eq!(server.verify("alice", capture(1, 1)).ok()["match"], true);
}

#[test]
fn a_success_forgets_the_subjects_failures() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    for finger in [2, 2, 2, 2, 1, 2, 2, 2, 2, 1] {
        assert_eq!(server.verify("alice", capture(finger, 1)).ok()["match"], finger == 1);
    }
}

#[test]
fn a_keys_budget_counts_failures_alone() {
    let (folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    let key = folder.key("small", &["--failure-budget", "2"]);
    let identify = |finger| {
        server.call_as(&key, "POST /v1/galleries/default/identify", &probe(&[capture(finger, 1)]))
    };
    assert_eq!([1, 1, 1, 2, 1, 2].map(|finger| identify(finger).status), [200; 6]);
    identify(1).assert_problem(429, "failure-budget-spent");
    assert_eq!(server.identify(capture(1, 1))["match"], true);
}
