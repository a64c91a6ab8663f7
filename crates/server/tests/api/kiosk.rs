use std::time::Duration;

use serde_json::{Value, json};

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
fn the_key_list_shows_a_kiosks_heartbeat() {
    let (folder, server) = start(&[]);
    let kiosk = folder.key("lobby", &["--scope", "kiosk"]);
    let heartbeats = || folder.admin(&["keys", "list"]).matches(r#""seen_at":"2"#).count();
    assert_eq!(heartbeats(), 0);
    assert_eq!(server.call_as(&kiosk, "GET /v1/kiosk", &Value::Null).ok()["name"], "lobby");
    assert_eq!(heartbeats(), 1);
}
