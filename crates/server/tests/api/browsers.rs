//! The demo's open access, CORS, and the headers on pages.

use serde_json::json;

use crate::fingers::capture;
use crate::server::{Folder, SUBJECTS, column, start};

const PORTAL: &str = "https://portal.example";

#[test]
fn the_demo_page_needs_no_key_for_its_own_gallery_alone() {
    let (folder, server) = start(&["--demo"]);
    let headers = [("origin", server.url.as_str()), ("content-type", "application/json")];
    let terms = json!({"purpose": "enrol", "subject": "me", "transaction_id": "1", "consent": "Yes", "captures": 1});
    let opened = server.send("POST /v1/sessions", &headers, terms.to_string().as_bytes()).ok();
    let bytes = capture(1, 0).encode().unwrap();
    server.post_bytes(opened["token"].as_str().unwrap(), "/v1/capture", &bytes).ok();

    let read = |path: &str| server.send(&format!("GET {path}"), &headers, b"");
    assert_eq!(
        read(&format!("/v1/sessions/{}", opened["id"].as_str().unwrap())).ok()["status"],
        "done"
    );
    assert_eq!(column(&read("/v1/galleries/demo/subjects").ok()["subjects"], "subject"), ["me"]);
    let greeting = server.send("POST /v1/kiosk/identify", &[], &capture(1, 1).encode().unwrap());
    assert_eq!(greeting.ok()["status"], "done");
    read(SUBJECTS).assert_problem(403, "wrong-scope");
    read("/metrics").assert_problem(403, "wrong-scope");
    assert!(server.subjects().is_empty());
    assert_eq!(server.get("/v1/events").ok()["events"], json!([]));

    drop(server);
    let server = folder.serve(&[]);
    server.send("GET /v1/galleries", &[], b"").assert_problem(401, "missing-credential");
    server.get("/v1/galleries/demo/subjects").assert_problem(404, "gallery-not-found");
}

#[test]
fn the_demo_refuses_other_hosts_origins_and_proxies() {
    let (_folder, server) = start(&["--demo"]);
    server.send("GET /v1/galleries", &[("host", "localhost:8080")], b"").ok();
    for header in [
        ("host", "rebound.example"),
        ("host", "localhost.example"),
        ("origin", PORTAL),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
        ("sec-fetch-site", "cross-site"),
        ("x-forwarded-for", "192.0.2.1"),
    ] {
        server.send("GET /v1/galleries", &[header], b"").assert_problem(403, "foreign-origin");
    }
}

#[test]
fn an_address_beyond_loopback_needs_a_public_url_and_no_demo() {
    let folder = Folder::new();
    folder.assert_refuses(&["serve", "--bind", "192.0.2.1", "--demo"], "needs a loopback address");
    folder.assert_refuses(&["serve", "--bind", "192.0.2.1"], "--public-url");
    folder.assert_refuses(&["serve", "--allow-origin", "*"], "a scheme and a host");
}

#[test]
fn only_named_origins_may_call_and_only_the_browsers_routes() {
    for (options, is_named) in
        [(&[][..], false), (&["--allow-origin", "HTTPS://Portal.example:443/"], true)]
    {
        let (_folder, server) = start(options);
        let is_allowed = |route, origin| {
            let headers = [("origin", origin), ("access-control-request-method", "POST")];
            server.send(route, &headers, b"").headers.contains_key("access-control-allow-origin")
        };
        assert_eq!(is_allowed("OPTIONS /v1/capture", PORTAL), is_named);
        assert_eq!(is_allowed("POST /v1/capture", PORTAL), is_named);
        assert!(!is_allowed("OPTIONS /v1/capture", "https://other.example"));
        assert!(!is_allowed("OPTIONS /v1/sessions", PORTAL));
    }
}

#[test]
fn pages_may_be_framed_only_by_named_origins_and_answers_are_not_cached() {
    let (_folder, server) = start(&["--allow-origin", PORTAL]);
    let page = server.send("GET /index.html", &[], b"").headers;
    let policy = page["content-security-policy"].to_str().unwrap();
    assert!(policy.ends_with(&format!("frame-ancestors 'self' {PORTAL}")), "{policy}");
    assert!(!page.contains_key("cache-control"));
    assert_eq!(server.get(SUBJECTS).headers["cache-control"], "no-store");
}
