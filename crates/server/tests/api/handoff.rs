use serde_json::{Value, json};

use crate::fingers::capture;
use crate::server::{Folder, Reply, Server, Session, in_parallel, read, start};

const PORTAL: &str = "https://portal.example";

fn hand_off(server: &Server, session: &Session, origin: &str) -> Value {
    let bearer = format!("Bearer {}", session.token);
    let headers = [("authorization", bearer.as_str()), ("origin", origin)];
    server.send("POST /v1/capture/handoff", &headers, b"").ok()
}

fn claim(server: &Server, code: &Value) -> Reply {
    server.call_without_key("POST /v1/handoff/claim", code)
}

#[test]
fn one_phone_claims_the_code_and_captures_once_the_laptop_confirms() {
    let (_folder, server) = start(&["--allow-origin", PORTAL]);
    server.enrol("alice", capture(1, 0)).ok();
    let session = server.open("verify", "alice", json!({}));
    let watch = |token| server.call_as(token, "GET /v1/capture/handoff", &Value::Null);
    let confirm = |token, digits: &Value| {
        server.call_as(token, "POST /v1/capture/handoff/confirm", &json!({"confirmation": digits}))
    };
    watch(&session.token).assert_problem(404, "handoff-not-found");
    let code = hand_off(&server, &session, PORTAL);
    assert_eq!(watch(&session.token).ok()["stage"], "waiting");
    confirm(&session.token, &json!("")).assert_problem(409, "wrong-confirmation");
    watch(code["code"].as_str().unwrap()).assert_problem(401, "invalid-credential");

    let (won, lost): (Vec<_>, Vec<_>) = in_parallel(4, |_| claim(&server, &code))
        .into_iter()
        .partition(|reply| reply.status == 200);
    assert_eq!(won.len(), 1);
    lost.iter().for_each(|reply| reply.assert_problem(409, "handoff-claimed"));
    let phone = &won[0].body;
    let (token, digits) = (phone["token"].as_str().unwrap(), &phone["confirmation"]);
    assert_eq!([&phone["site"], &phone["purpose"]], [PORTAL, "verify"]);
    assert_eq!(&watch(&session.token).ok()["confirmation"], digits);

    let submit = || server.post_bytes(token, "/v1/capture", &capture(1, 1).encode().unwrap());
    submit().assert_problem(409, "handoff-unconfirmed");
    confirm(token, digits).assert_problem(401, "invalid-credential");
    assert_eq!(confirm(&session.token, digits).ok()["stage"], "confirmed");
    assert_eq!(submit().ok()["status"], "done");
    assert_eq!(watch(&session.token).ok()["status"], "done");
    assert_eq!(server.redeem(&session).ok()["status"], "done");
}

#[test]
fn a_new_code_cancels_the_old_one_and_its_phone_and_no_unknown_site_is_named() {
    let (_folder, server) = start(&[]);
    let session = server.open("enrol", "alice", json!({}));
    let first = hand_off(&server, &session, PORTAL);
    let phone = claim(&server, &first).ok();
    assert_eq!(phone["site"], Value::Null);
    hand_off(&server, &session, PORTAL);
    for code in [first, json!({"code": session.token}), json!({"code": "é\0".repeat(20)})] {
        claim(&server, &code).assert_problem(404, "handoff-not-found");
    }
    let plan = server.call_as(phone["token"].as_str().unwrap(), "GET /v1/capture", &Value::Null);
    plan.assert_problem(401, "invalid-credential");

    let named = server.open("enrol", "bob", json!({"site": "Example Bank"}));
    assert_eq!(claim(&server, &hand_off(&server, &named, PORTAL)).ok()["site"], "Example Bank");
}

#[test]
fn https_is_a_second_listener_that_phones_are_sent_to_and_that_has_no_demo_access() {
    let folder = Folder::new();
    folder.assert_refuses(&["serve", "--port", "0", "--https", "0.0.0.0:0"], "phones will open");
    let options = ["--demo", "--https", "127.0.0.1:0"];
    drop(folder.serve(&options));
    let pem = read(&folder.data("https-127.0.0.1.pem"));

    let mut server = folder.serve(&options);
    let session = server.open("enrol", "alice", json!({}));
    let plan = server.call_as(&session.token, "GET /v1/capture", &Value::Null).ok();
    server.send("GET /v1/galleries", &[], b"").ok();
    server.switch_to_https(&pem);
    assert_eq!(plan["phone_origin"], server.url);
    // A client that never finishes its handshake holds nobody up.
    let _silent = std::net::TcpStream::connect(&server.url["https://".len()..]).unwrap();
    assert_eq!(server.submit(&session, &capture(1, 0)).ok()["status"], "done");
    server.send("GET /v1/galleries", &[], b"").assert_problem(403, "foreign-origin");
}
