//! Crashes, a full disk, master keys, and backups.

use std::fs;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::database;
use crate::fingers::{capture, enrolment, with};
use crate::server::{Folder, PROGRAM, SUBJECTS, Server, in_parallel, read, start};

const SERVE: [&str; 3] = ["serve", "--port", "0"];

pub fn try_enrol(server: &Server, finger: u64) -> Option<u16> {
    let body = with(
        enrolment(&[capture(finger, 0), capture(finger, 1)]),
        json!({"duplicate_check": false}),
    );
    let reply = server.try_call_as(&server.key, &format!("POST {SUBJECTS}/{finger}/enrol"), &body);
    reply.map(|reply| reply.status)
}

#[track_caller]
pub fn assert_all_whole(server: &Server, acknowledged: &[u64]) {
    let subjects = server.subjects();
    assert!(acknowledged.iter().all(|finger| subjects.contains(&finger.to_string())));
    for subject in subjects {
        assert_eq!(server.get(&format!("{SUBJECTS}/{subject}")).ok()["captures"], 2);
        assert_eq!(
            server.verify(&subject, capture(subject.parse().unwrap(), 2)).ok()["match"],
            true
        );
    }
}

#[test]
fn kill_9_during_enrolments_loses_no_acknowledged_one_and_leaves_no_half() {
    let (folder, acknowledged) = (Folder::new(), Mutex::new(Vec::new()));
    for round in 1..=3 {
        let server = folder.serve(&[]);
        in_parallel(4, |thread| {
            for finger in round * 10_000 + thread * 1000.. {
                let Some(status) = try_enrol(&server, finger) else { break };
                assert_eq!(status, 201);
                let mut acknowledged = acknowledged.lock().unwrap();
                acknowledged.push(finger);
                if acknowledged.len() as u64 == round * 12 {
                    drop(acknowledged);
                    server.signal("KILL");
                }
            }
        });
    }
    assert_all_whole(&folder.serve(&[]), &acknowledged.into_inner().unwrap());
}

#[test]
fn when_files_cannot_grow_enrolments_fail_whole_and_reads_go_on() {
    let folder = Folder::on_sqlite();
    let limited = "trap '' XFSZ; ulimit -f 4800; exec \"$0\" serve --port 0";
    let server = folder.serve_with(folder.command("sh").args(["-c", limited, PROGRAM]));
    let statuses: Vec<_> = (0..30).map(|finger| try_enrol(&server, finger).unwrap()).collect();
    let acknowledged: Vec<_> = (0..30).filter(|&finger| statuses[finger as usize] == 201).collect();
    assert!(statuses[0] == 201 && statuses[29] >= 500, "{statuses:?}");
    assert_eq!(server.subjects().len(), acknowledged.len());

    drop(server);
    let server = folder.serve(&[]);
    assert_all_whole(&server, &acknowledged);
    assert_eq!(try_enrol(&server, 29), Some(201));
}

#[test]
fn a_wrong_or_missing_master_key_stops_the_server_and_harms_nothing() {
    let (folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    drop(server);

    fs::rename(folder.data("master.key"), folder.path("apart.key")).unwrap();
    folder.assert_refuses(&SERVE, "cannot read the key");
    for (text, cause) in [("ab".repeat(32), "wrong key"), ("secret".into(), "64 hex digits")] {
        fs::write(folder.data("master.key"), &text).unwrap();
        folder.assert_refuses(&SERVE, cause);
        folder.assert_refuses(&["admin", "rotate-key"], cause);
        assert_eq!(read(&folder.data("master.key")), text);
    }
    assert_eq!(
        folder.serve(&["--key-file", "apart.key"]).identify(capture(1, 1))["subject"],
        "alice"
    );
}

#[test]
fn an_interrupted_rotation_serves_and_resumes() {
    let (folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    folder.assert_refuses(&["admin", "rotate-key"], "a server or an import is using");
    drop(server);
    let masters = || database::column(&folder, "SELECT DISTINCT master_id FROM data_keys").len();

    // What an interruption leaves: both keys in the file, and data under each.
    let (old, new) = (read(&folder.data("master.key")), "cd".repeat(32) + "\n");
    fs::write(folder.data("master.key"), format!("{new}{old}")).unwrap();
    folder.serve(&[]).enrol("bob", capture(2, 0)).ok();
    assert_eq!(masters(), 2);
    folder.admin(&["rotate-key"]);
    assert_eq!((masters(), read(&folder.data("master.key"))), (1, new.clone()));

    let retired = folder.admin(&["rotate-key"]);
    let retired = retired.split(' ').next_back().unwrap();
    assert_eq!(read(&folder.path(retired)), new);
    folder.assert_refuses(&[&SERVE[..], &["--key-file", retired]].concat(), "wrong key");
    let server = folder.serve(&[]);
    assert_eq!(
        [1, 2].map(|finger| server.identify(capture(finger, 1))["subject"].take()),
        ["alice", "bob"]
    );
}

#[test]
fn a_restore_revives_no_token_no_erased_subject_and_no_revoked_key() {
    let (folder, server) = start(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    server.enrol("bob", capture(2, 0)).ok();
    let (leaked, kiosk) = (folder.key("leaked", &[]), folder.key("lobby", &["--scope", "kiosk"]));
    let session = server.open("verify", "alice", json!({}));
    let pairing = json!({"code": folder.admin(&["kiosks", "add", "gate"])});
    let clean = Folder::new();
    folder.admin(&["backup", clean.path("backup.db").to_str().unwrap()]);

    let greet = |server: &Server| {
        server.post_bytes(&kiosk, "/v1/kiosk/identify", &capture(1, 3).encode().unwrap()).ok()
    };
    server.submit(&session, &capture(1, 1)).ok();
    server.delete(&format!("{SUBJECTS}/bob")).ok();
    folder.revoke("leaked");
    greet(&server);
    let cursor = server.get("/v1/events").ok()["next"].take();

    fs::copy(folder.data("master.key"), clean.path("master.key")).unwrap();
    let restore = ["admin", "restore", "backup.db", "--key-file", "master.key"];
    clean.assert_refuses(&restore, "there is no erasure log");
    fs::write(clean.data("erasures.log"), "some other file").unwrap();
    clean.assert_refuses(&restore, "not this database's erasure log");
    fs::copy(folder.data("erasures.log"), clean.data("erasures.log")).unwrap();
    clean.admin(&restore[1..]);
    clean.assert_refuses(&restore, "already holds galleries");

    let mut restored = clean.serve(&restore[3..]);
    restored.key = server.key.clone();
    assert_eq!(restored.subjects(), ["alice"]);
    assert_eq!(restored.identify(capture(1, 2))["subject"], "alice");
    restored.submit(&session, &capture(1, 2)).assert_problem(401, "invalid-credential");
    restored
        .call_as(&leaked, "GET /v1/galleries", &Value::Null)
        .assert_problem(401, "invalid-credential");
    restored
        .call_without_key("POST /v1/kiosk/pair", &pairing)
        .assert_problem(401, "invalid-credential");
    greet(&restored);
    assert_eq!(
        restored.get(&format!("/v1/events?after={cursor}")).ok()["events"][0]["subject"],
        "alice"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_that_cannot_be_written_stops_no_request() {
    let folder = Folder::new();
    let script = "exec \"$0\" serve --port 0 2>/dev/full";
    let server = folder.serve_with(folder.command("sh").args(["-c", script, PROGRAM]));
    assert_eq!(server.enrol("alice", capture(1, 0)).status, 201);
}
