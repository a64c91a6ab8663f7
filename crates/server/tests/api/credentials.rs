use std::time::Duration;

use serde_json::{Value, json};

use crate::fingers::{capture, enrolment};
use crate::server::{Folder, SUBJECTS, Server, column, read, start};

/// Each route in the OpenAPI document, with the credentials that it says it takes.
pub fn routes(server: &Server) -> Vec<(String, Vec<String>)> {
    let api = server.send("GET /v1/openapi.json", &[], b"").ok();
    let mut routes = Vec::new();
    for (path, methods) in api["paths"].as_object().unwrap() {
        let path = path.replace("{gallery}", "default").replace(['{', '}'], "");
        for (method, operation) in methods.as_object().unwrap() {
            let options = operation["security"].as_array().into_iter().flatten();
            let credentials =
                options.flat_map(|option| option.as_object().unwrap().keys().cloned());
            routes.push((format!("{} {path}", method.to_uppercase()), credentials.collect()));
        }
    }
    routes
}

#[test]
fn every_route_takes_only_a_live_credential_of_its_scope() {
    let (folder, server) = start(&["--browser-rate", "1000"]);
    let scopes = ["backend", "kiosk", "events", "metrics"];
    let live = scopes.map(|scope| (scope, folder.key(scope, &["--scope", scope])));
    let doomed = scopes.map(|scope| folder.key(&format!("old-{scope}"), &["--scope", scope]));
    let orphan = server.open_as(&doomed[0], "identify", None, json!({})).token;
    scopes.iter().for_each(|scope| folder.revoke(&format!("old-{scope}")));
    let token = server.open("enrol", "a", json!({})).token;
    let expired = server.open("enrol", "b", json!({"ttl_s": 1}));
    let spent = server.open("enrol", "c", json!({}));
    server.submit(&spent, &capture(1, 0)).ok();
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(server.get(&expired.path).ok()["status"], "expired");

    let (open, guarded): (Vec<_>, Vec<_>) =
        routes(&server).into_iter().partition(|(_, accepted)| accepted.is_empty());
    let open: Vec<_> = open.iter().map(|(route, _)| route).collect();
    assert_eq!(
        open,
        ["GET /healthz", "GET /readyz", "POST /v1/handoff/claim", "POST /v1/kiosk/pair"]
    );
    for (route, accepted) in guarded {
        let call =
            |credential: &str| server.call_as(credential, &route, &json!({"confirmation": ""}));
        let takes_token = accepted == ["token"];
        server.send(&route, &[], b"").assert_problem(401, "missing-credential");
        for credential in doomed.iter().map(String::as_str).chain([&orphan, "hpk_unknown"]) {
            call(credential).assert_problem(401, "invalid-credential");
        }
        for (scope, key) in &live {
            match (takes_token, accepted.iter().any(|name| name == scope)) {
                (true, _) => call(key).assert_problem(401, "invalid-credential"),
                (false, false) => call(key).assert_problem(403, "wrong-scope"),
                (false, true) => assert!(![401, 403].contains(&call(key).status), "{route}"),
            }
        }
        if takes_token {
            assert_ne!(call(&token).status, 401);
            call(&expired.token).assert_problem(401, "token-expired");
            call(&spent.token).assert_problem(401, "token-spent");
        } else {
            call(&token).assert_problem(401, "invalid-credential");
        }
    }
}

#[test]
fn a_key_for_one_gallery_reaches_no_other_and_no_other_keys_session() {
    let (folder, server) = start(&[]);
    server.call("PUT /v1/galleries/staff", &json!({"retention_days": 10})).ok();
    let key = folder.key("staff", &["--gallery", "staff"]);
    let call = |route: &str, body| server.call_as(&key, route, &body);

    assert_eq!(column(&call("GET /v1/galleries", json!({})).ok()["galleries"], "name"), ["staff"]);
    let terms = json!({"purpose": "identify", "transaction_id": "t", "gallery": "default"});
    for reply in [
        call(&format!("GET {SUBJECTS}"), json!({})),
        call(&format!("POST {SUBJECTS}/a/enrol"), enrolment(&[capture(1, 0)])),
        call("PUT /v1/galleries/default", json!({"retention_days": 1})),
        call("GET /v1/events?gallery=default", json!({})),
        call("POST /v1/sessions", terms),
        call("POST /v1/kiosks", json!({"name": "lobby", "gallery": "default"})),
    ] {
        reply.assert_problem(403, "wrong-scope");
    }
    let session = server.open("enrol", "a", json!({"gallery": "staff"}));
    call(&format!("GET {}", session.path), json!({})).assert_problem(404, "session-not-found");
}

#[test]
fn the_first_key_is_private_and_is_made_once() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::on_sqlite();
    let server = folder.serve(&[]);
    for name in ["first-api-key", "master.key", "hoverprint.db"] {
        assert_eq!(folder.data(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    let key = read(&folder.data("first-api-key"));
    std::fs::remove_file(folder.data("first-api-key")).unwrap();
    drop(server);
    let server = folder.serve(&[]);
    assert!(!folder.data("first-api-key").exists());
    server.call_as(key.trim(), "GET /v1/galleries", &Value::Null).ok();
}
