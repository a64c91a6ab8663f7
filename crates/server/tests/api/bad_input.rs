use fastrand::Rng;
use hoverprint_template::{Cell, DescriptorSpace, Minutia, Template, limits};
use serde_json::{Value, json};

use crate::credentials::routes;
use crate::fingers::{base64, capture, descriptors, enrolment, probe, with};
use crate::server::{SUBJECTS, start};

#[test]
fn a_bad_request_gets_a_problem_that_names_the_cause() {
    let (_folder, server) = start(&[]);
    let bytes = capture(1, 0).encode().unwrap();
    let route = format!("POST {SUBJECTS}/alice/enrol");
    for (change, status, code, cause) in [
        (json!({"templates": [base64(&bytes[..99])]}), 422, "invalid-template", "cut short"),
        (json!({"templates": [base64(&bytes), ""]}), 422, "invalid-template", "templates[1]"),
        (json!({"templates": ["?"]}), 400, "invalid-request", "not base64"),
        (json!({"templates": []}), 400, "invalid-request", "send 1 to"),
        (json!({"images": [{"data": base64(b"text")}]}), 422, "invalid-image", "not a PNG"),
        (json!({"consent": " "}), 400, "invalid-request", "consent"),
        (json!({"if_exist": "add"}), 400, "invalid-request", "if_exist"),
        (json!({"expires_at": "2001-01-01T00:00:00Z"}), 400, "invalid-request", "in the past"),
    ] {
        let reply = server.call(&route, &with(enrolment(&[capture(1, 0)]), change));
        reply.assert_problem(status, code);
        assert!(reply.body["detail"].as_str().unwrap().contains(cause), "{reply:?}");
    }
    assert!(server.subjects().is_empty());

    server
        .post_bytes(&server.key, "/v1/sessions", b"{}")
        .assert_problem(415, "unsupported-media-type");
    server.post_bytes("token", "/v1/capture", &[0; 140_001]).assert_problem(413, "too-large");
    server.get("/v1/sessions/%00").assert_problem(404, "session-not-found");
    server.get("/v1/nothing").assert_problem(404, "not-found");
    server.get("/v1/sessions").assert_problem(405, "method-not-allowed");
    server.get("/v1/galleries/Staff/subjects").assert_problem(400, "invalid-request");
    server.get(&format!("{SUBJECTS}?limit=0")).assert_problem(400, "invalid-request");
}

#[test]
fn base64_wrapped_into_lines_is_read() {
    let (_folder, server) = start(&[]);
    let lines: Vec<_> = capture(1, 0).encode().unwrap().chunks(57).map(base64).collect();
    let body = json!({"templates": [lines.join("\r\n")], "consent": "Yes"});
    assert_eq!(server.call(&format!("POST {SUBJECTS}/alice/enrol"), &body).status, 201);
}

#[test]
fn no_odd_value_in_any_documented_field_causes_a_server_error() {
    let (_folder, server) = start(&["--browser-rate", "1000"]);
    let schemas = server.get("/v1/openapi.json").ok()["components"]["schemas"].take();
    let odd = json!([
        null,
        true,
        0,
        -1,
        255,
        65_535,
        4_294_967_295_u32,
        1e308,
        "",
        "\u{0}",
        "é",
        [],
        {},
        ["unknown"],
        [[]],
        "9999-12-30T22:00:00Z",
        "-009999-01-02T01:59:59Z"
    ]);
    let (odd, mut rng) = (odd.as_array().unwrap(), Rng::with_seed(1));
    let terms =
        json!({"purpose": "enrol", "subject": "s", "transaction_id": "t", "consent": "Yes"});
    for (route, schema, valid) in [
        ("POST /v1/sessions".to_owned(), "Terms", terms),
        (format!("POST {SUBJECTS}/s/enrol"), "Enrolment", enrolment(&[capture(1, 0)])),
        ("POST /v1/kiosks".to_owned(), "NewKiosk", json!({"name": "lobby"})),
        ("POST /v1/kiosk/pair".to_owned(), "OneTimeCode", json!({})),
        ("POST /v1/handoff/claim".to_owned(), "OneTimeCode", json!({})),
        ("PUT /v1/galleries/g".to_owned(), "GallerySettings", json!({})),
    ] {
        for field in schemas[schema]["properties"].as_object().unwrap().keys() {
            for value in odd {
                let reply = server.call(&route, &with(valid.clone(), json!({field: value})));
                assert!(reply.status < 500, "{route} {field} {value}: {reply:?}");
            }
        }
    }
    for (route, _) in routes(&server) {
        for query in ["after=-9223372036854775808", "limit=4294967295", "wait_s=255", "%ff=%00"] {
            let body: &Value = rng.choice(odd).unwrap();
            assert!(server.call(&format!("{route}?{query}"), body).status < 500, "{route}?{query}");
        }
    }
}

/// Within the format's limits, but like no finger: too few features, or all at the edges.
fn degenerate(rng: &mut Rng) -> Template {
    let mut template = capture(rng.u64(..2), 0);
    let edges = [0, 1, 9, 500, limits::MAX_CANVAS_PX - 1];
    let minutiae = (0..rng.choice([0, 1, 2, 3, 12]).unwrap()).map(|_| Minutia {
        x_px: rng.choice(edges).unwrap(),
        y_px: rng.choice(edges).unwrap(),
        direction: rng.choice([0, 128, 255]).unwrap(),
        confidence: rng.u8(1..=15),
    });
    template.fingers[0].minutiae = minutiae.collect();
    let cells = &mut descriptors(&mut template).cells;
    cells.truncate(rng.choice([1, 2, 16, 100]).unwrap());
    let last = limits::MAX_GRID_SIDE - 1;
    if rng.bool() {
        cells.push(Cell { column: last, row: last, weight: 1, descriptor: rng.u64(..) });
    }
    if rng.bool() && !template.fingers[0].minutiae.is_empty() {
        (template.space, template.fingers[0].descriptors) = (DescriptorSpace::NONE, None);
    }
    template
}

#[test]
fn a_degenerate_template_causes_no_server_error_and_no_score_that_is_not_a_number() {
    let ((_folder, server), mut rng) = (start(&[]), Rng::with_seed(1));
    for subject in 0..20 {
        let options = json!({"duplicate_check": false});
        let enrolled = server.enrol_with(&subject.to_string(), &[degenerate(&mut rng)], options);
        let found =
            server.call("POST /v1/galleries/default/identify", &probe(&[degenerate(&mut rng)]));
        assert!([201, 422].contains(&enrolled.status), "{enrolled:?}");
        assert!(found.status == 422 || found.body["score"].is_f64(), "{found:?}");
    }
    assert!(server.subjects().len() > 10);
}
