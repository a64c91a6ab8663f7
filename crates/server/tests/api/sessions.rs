use hoverprint_template::FingerPosition::{LeftIndex, RightIndex, RightMiddle};
use hoverprint_template::{DescriptorSpace, Kind, Template};
use serde_json::{Value, json};

use crate::fingers::{at, capture, disguised, joined, with};
use crate::server::{SUBJECTS, in_parallel, start};

fn answer(status: &str, captures_left: u8, tries_left: u8) -> Value {
    json!({"status": status, "captures_left": captures_left, "tries_left": tries_left})
}

#[test]
fn the_browser_learns_only_a_status_and_the_backend_redeems_once() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    let session = server.open("verify", "alice", json!({}));
    let plan = server.call_as(&session.token, "GET /v1/capture", &Value::Null).ok();
    assert_eq!(plan["allow_upload"], false);
    assert!(!plan.to_string().contains("alice"));

    assert_eq!(server.submit(&session, &capture(2, 0)).ok(), answer("retry", 1, 2));
    server.redeem(&session).assert_problem(409, "session-open");
    assert_eq!(server.submit(&session, &capture(1, 1)).ok(), answer("done", 0, 2));

    for other in
        [json!({"purpose": "enrol"}), json!({"subject": "bob"}), json!({"transaction_id": "x"})]
    {
        let route = format!("POST {}/redeem", session.path);
        let reply = server.call(&route, &with(session.binding.clone(), other));
        reply.assert_problem(409, "session-mismatch");
    }
    let (won, lost): (Vec<_>, Vec<_>) = in_parallel(6, |_| server.redeem(&session))
        .into_iter()
        .partition(|reply| reply.status == 200);
    assert_eq!(won.len(), 1);
    assert_eq!(won[0].body["status"], "done");
    assert_eq!(won[0].body["decision"]["subject"], "alice");
    lost.iter().for_each(|reply| reply.assert_problem(409, "already-redeemed"));
}

#[test]
fn parallel_posts_get_three_tries() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    let session = server.open("verify", "alice", json!({}));
    let replies = in_parallel(8, |guess| server.submit(&session, &capture(100 + guess, 0)));
    assert_eq!(replies.iter().filter(|reply| reply.status == 200).count(), 3);
    server.submit(&session, &capture(1, 1)).assert_problem(401, "token-spent");
    assert_eq!(server.redeem(&session).ok()["status"], "failed");
}

#[test]
fn resending_returns_the_stored_answer() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    let session = server.open("verify", "alice", json!({}));
    for (finger, expected) in [(2, answer("retry", 1, 2)), (1, answer("done", 0, 2))] {
        for _ in 0..3 {
            assert_eq!(server.submit(&session, &capture(finger, 1)).ok(), expected);
        }
    }
}

#[test]
fn repeating_a_transaction_returns_the_same_session() {
    let (_folder, server) = start(&[]);
    let terms = json!({"purpose": "identify", "transaction_id": "t"});
    let open = |terms| server.call("POST /v1/sessions", terms);
    assert_eq!(open(&terms).ok(), open(&terms).ok());
    open(&with(terms.clone(), json!({"ttl_s": 9}))).assert_problem(409, "transaction-reused");
}

#[test]
fn a_copy_from_another_session_or_from_the_enrolment_is_a_replay() {
    let (folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    let first = server.open("verify", "alice", json!({}));
    assert_eq!(server.submit(&first, &capture(1, 1)).ok()["status"], "done");
    drop(server);

    let server = folder.serve(&[]);
    for (purpose, subject) in
        [("verify", Some("alice")), ("identify", None), ("enrol", Some("alice"))]
    {
        for copy in [capture(1, 0), capture(1, 1), disguised(capture(1, 1))] {
            let session =
                server.open_as(&server.key, purpose, subject, json!({"if_exists": "add"}));
            assert_eq!(server.submit(&session, &copy).ok()["status"], "failed");
            let result = server.redeem(&session).ok();
            assert_eq!(result["reason"], "replay");
            assert_eq!(result["decision"]["subject"], Value::Null);
        }
    }
    for (take, terms) in [(2, json!({})), (1, json!({"allow_replay": true}))] {
        let session = server.open("verify", "alice", terms);
        assert_eq!(server.submit(&session, &capture(1, take)).ok()["status"], "done");
    }
}

#[test]
fn an_identification_names_its_subject_to_the_backend() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    server.enrol("bob", capture(2, 0)).ok();
    let session = server.open_as(&server.key, "identify", None, json!({}));
    assert_eq!(server.submit(&session, &capture(2, 1)).ok(), answer("done", 0, 3));
    assert_eq!(server.redeem(&session).ok()["subject"], "bob");
}

#[test]
fn an_enrolment_takes_two_different_captures_that_agree() {
    let (_folder, server) = start(&[]);
    let terms = json!({"captures": null, "fingers": ["right-index"], "display_name": "Alice"});
    let session = server.open("enrol", "alice", terms);
    assert_eq!(server.submit(&session, &capture(1, 0)).ok(), answer("retry", 1, 3));
    assert_eq!(server.submit(&session, &disguised(capture(1, 0))).ok(), answer("retry", 1, 3));
    assert_eq!(server.submit(&session, &capture(2, 0)).ok(), answer("retry", 1, 2));
    assert!(server.subjects().is_empty());
    assert_eq!(server.submit(&session, &capture(1, 1)).ok(), answer("done", 0, 2));

    let record = server.get(&format!("{SUBJECTS}/alice")).ok();
    assert_eq!([&record["captures"], &record["fingers"]], [&json!(2), &json!(["right-index"])]);
    assert_eq!([&record["display_name"], &record["consents"][0]["text"]], ["Alice", "I agree"]);
    assert_eq!(server.verify("alice", capture(2, 1)).ok()["match"], false);
}

#[test]
fn a_duplicate_enrolment_tells_the_browser_only_that_it_failed() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    let session = server.open("enrol", "mallory", json!({}));
    assert_eq!(server.submit(&session, &capture(1, 1)).ok(), answer("failed", 1, 0));
    assert_eq!(server.redeem(&session).ok()["reason"], "duplicate");
    assert_eq!(server.subjects(), ["alice"]);
}

#[test]
fn the_session_fixes_the_evidence() {
    let (_folder, server) = start(&[]);
    let pair = |first, second| joined(at(RightIndex, first), at(RightMiddle, second));
    server.enrol("alice", pair(capture(1, 0), capture(2, 0))).ok();
    let session =
        server.open("verify", "alice", json!({"fingers": ["right-index", "right-middle"]}));
    let good = pair(capture(1, 1), capture(2, 1));
    for (capture, status, code) in [
        (at(RightIndex, capture(1, 1)), 422, "wrong-fingers"),
        (pair(capture(1, 1), capture(1, 2)), 422, "wrong-fingers"),
        (joined(good.clone(), at(LeftIndex, capture(3, 1))), 422, "wrong-fingers"),
        (Template { kind: Kind::Contact, ..good.clone() }, 422, "wrong-kind"),
        (
            Template { space: DescriptorSpace(!good.space.0), ..good.clone() },
            409,
            "outdated-client",
        ),
    ] {
        server.submit(&session, &capture).assert_problem(status, code);
    }
    assert_eq!(server.submit(&session, &good).ok(), answer("done", 0, 3));

    let session = server.open("verify", "alice", json!({"fingers": ["right-index"]}));
    assert_eq!(server.submit(&session, &capture(2, 2)).ok()["status"], "retry");
}

#[test]
fn a_session_that_cannot_succeed_is_not_opened() {
    let (_folder, server) = start(&[]);
    server.enrol("alice", at(RightIndex, capture(1, 0))).ok();
    let verify = json!({"purpose": "verify", "subject": "alice", "transaction_id": "t"});
    for (terms, status, code) in [
        (json!({"subject": "bob"}), 404, "subject-not-found"),
        (json!({"fingers": ["left-index"]}), 422, "finger-not-enrolled"),
        (json!({"purpose": "enrol", "consent": "Yes"}), 409, "subject-exists"),
        (json!({"purpose": "enrol", "subject": "bob"}), 400, "invalid-request"),
        (json!({"purpose": "identify"}), 400, "invalid-request"),
        (json!({"subject": null}), 400, "invalid-request"),
        (json!({"fingers": ["right-index"], "min_fingers": 2}), 400, "invalid-request"),
        (json!({"error_rate": 0.5}), 400, "invalid-request"),
    ] {
        server.call("POST /v1/sessions", &with(verify.clone(), terms)).assert_problem(status, code);
    }
}
