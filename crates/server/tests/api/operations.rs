use std::time::Duration;

use serde_json::{Value, json};

use crate::fingers::capture;
use crate::server::{Folder, Server, in_parallel, read, start};

#[test]
fn metrics_and_logs_name_routes_but_no_subjects() {
    let (folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    server.verify("alice", capture(2, 0)).ok();
    let key = folder.key("prometheus", &["--scope", "metrics"]);
    let metrics = server.call_as(&key, "GET /metrics", &Value::Null).ok();
    let metrics = metrics.as_str().unwrap();
    assert!(
        metrics.contains(r#"hoverprint_decisions_total{purpose="verify",outcome="no-match"} 1"#)
    );
    assert!(metrics.contains(r#"hoverprint_subjects{gallery="default"} 1"#));
    assert!(!metrics.contains("alice"));

    let line: Value =
        serde_json::from_str(read(&folder.path("log")).lines().next().unwrap()).unwrap();
    assert_eq!(line["route"], "/v1/galleries/{gallery}/subjects/{subject}/enrol");
    assert_eq!(line["status"], 201);
}

#[test]
fn sigterm_answers_the_requests_in_flight_and_exits_cleanly() {
    let (_folder, mut server) = start(&[]);
    server.get("/readyz").ok();
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| server.get("/v1/events?wait_s=30"));
        std::thread::sleep(Duration::from_secs(1));
        server.signal("TERM");
        assert_eq!(waiting.join().unwrap().ok()["events"], json!([]));
    });
    assert!(server.process.0.wait().unwrap().success());
}

/// How many of 12 requests were refused for their rate.
fn refusals(server: &Server, forwarded_for: impl Fn(u8) -> String) -> usize {
    let send =
        |index| server.send("GET /v1/capture", &[("x-forwarded-for", &forwarded_for(index))], b"");
    (0..12).map(send).filter(|reply| reply.body["code"] == "rate-limited").count()
}

#[test]
fn browsers_are_limited_by_address_which_only_a_trusted_proxy_can_state() {
    let (_folder, direct) = start(&["--browser-rate", "1"]);
    assert!(refusals(&direct, |index| format!("192.0.2.{index}")) > 0);

    let (_folder, proxied) = start(&["--browser-rate", "1", "--trusted-proxy", "127.0.0.1"]);
    assert_eq!(refusals(&proxied, |index| format!("192.0.2.{index}")), 0);
    assert!(refusals(&proxied, |index| format!("198.51.100.{index}, 203.0.113.1")) > 0);
    assert!(refusals(&proxied, |index| format!("2001:db8::{index}")) > 0);
}

#[test]
fn a_key_is_limited_in_rate() {
    let (_folder, server) = start(&["--key-rate", "1"]);
    let mut replies = (0..12).map(|_| server.get("/v1/galleries"));
    replies.find(|reply| reply.status != 200).unwrap().assert_problem(429, "rate-limited");
}

#[test]
fn a_full_queue_refuses_at_once() {
    let folder = Folder::on_sqlite();
    let server = folder.serve(&["--queue-length", "1"]);
    // A writer that waits for this lock keeps the only place in the queue.
    let database = rusqlite::Connection::open(folder.data("hoverprint.db")).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    let database = std::sync::Mutex::new(Some(database));
    let replies = in_parallel(2, |finger| {
        let reply = server.enrol(&finger.to_string(), capture(finger, 0));
        database.lock().unwrap().take();
        reply
    });
    let refused = replies.iter().find(|reply| reply.status != 201).unwrap();
    refused.assert_problem(503, "busy");
    assert_eq!(refused.body["detail"], "the server is busy");
}
