use std::time::Duration;

use serde_json::{Value, json};

use crate::database;
use crate::fingers::{capture, disguised};
use crate::server::{SUBJECTS, column, start};

#[test]
fn a_kiosk_sees_a_display_name_and_a_door_follows_its_events() {
    let (folder, server) = start(&[]);
    let (kiosk, door) =
        (folder.key("lobby", &["--scope", "kiosk"]), folder.key("door", &["--scope", "events"]));
    let show = |template: hoverprint_template::Template| {
        server.post_bytes(&kiosk, "/v1/kiosk/identify", &template.encode().unwrap()).ok()
    };
    let follow =
        |query: &str| server.call_as(&door, &format!("GET /v1/events?{query}"), &Value::Null).ok();
    server.enrol_with("e-17", &[capture(1, 0)], json!({"display_name": "Alice"})).ok();
    server.enrol("e-18", capture(2, 0)).ok();

    let (welcome, retry) = (
        json!({"status": "done", "display_name": "Alice"}),
        json!({"status": "retry", "display_name": null}),
    );
    assert_eq!(show(capture(1, 1)), welcome);
    assert_eq!(show(capture(1, 1)), welcome, "a resend");
    assert_eq!(show(disguised(capture(1, 1))), retry, "a replay");
    assert_eq!(show(capture(3, 1)), retry);
    let first = follow("");
    assert_eq!(column(&first["events"], "subject"), ["e-17"]);
    assert_eq!(first["events"][0]["kiosk"], "lobby");

    let second = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| follow(&format!("after={}&wait_s=30", first["next"])));
        std::thread::sleep(Duration::from_millis(200));
        show(capture(2, 1));
        waiting.join().unwrap()
    });
    assert_eq!(column(&second["events"], "subject"), ["e-18"]);

    server.delete(&format!("{SUBJECTS}/e-17")).ok();
    assert_eq!(column(&follow("")["events"], "subject"), ["e-18"]);
}

#[test]
fn a_kiosk_pairs_once_by_a_typed_code_and_its_operator_sees_its_heartbeat() {
    let (folder, server) = start(&[]);
    let pair = |code: &str| server.call_without_key("POST /v1/kiosk/pair", &json!({"code": code}));
    let listed = || server.get("/v1/kiosks").ok()["kiosks"][0].clone();
    let code = folder.admin(&["kiosks", "add", "lobby"]);
    assert!(listed()["pair_by"].is_string() && listed()["seen_at"].is_null());
    server.call_as(&code, "GET /v1/kiosk", &Value::Null).assert_problem(401, "invalid-credential");

    let paired =
        pair(&code.replace('-', " ").replace('0', "O").replace('1', "L").to_lowercase()).ok();
    pair(&code).assert_problem(401, "invalid-credential");
    let key = paired["key"].as_str().unwrap();
    let beat = || server.call_as(key, "GET /v1/kiosk?status=camera-absent", &Value::Null);
    assert_eq!(beat().ok()["name"], "lobby");
    let kiosk = listed();
    assert!(kiosk["pair_by"].is_null() && kiosk["seen_at"].is_string());
    assert_eq!(kiosk["status"], "camera-absent");
    assert_eq!(serde_json::from_str::<Value>(&folder.admin(&["kiosks", "list"])).unwrap(), kiosk);

    server.call("PUT /v1/galleries/staff", &json!({"retention_days": 10})).ok();
    let outsider = folder.key("staff", &["--gallery", "staff"]);
    let remove = format!("DELETE /v1/kiosks/{}", kiosk["id"].as_str().unwrap());
    assert_eq!(server.call_as(&outsider, "GET /v1/kiosks", &Value::Null).ok()["kiosks"], json!([]));
    server.call_as(&outsider, &remove, &Value::Null).ok();
    beat().ok();
    server.call(&remove, &Value::Null).ok();
    beat().assert_problem(401, "invalid-credential");
    assert_eq!(listed(), Value::Null);

    let added = server.call("POST /v1/kiosks", &json!({"name": "gate"})).ok();
    assert_eq!(pair(added["code"].as_str().unwrap()).ok()["name"], "gate");
    let late = folder.admin(&["kiosks", "add", "late"]);
    database::column(&folder, "UPDATE api_keys SET pair_by = pair_by - 86400 RETURNING id");
    pair(&late).assert_problem(401, "invalid-credential");
}
