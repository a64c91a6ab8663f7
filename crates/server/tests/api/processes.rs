//! Several servers on one store, and galleries that move between stores.

use std::process::Command;

use serde_json::{Value, json};

use crate::durability::{assert_all_whole, try_enrol};
use crate::fingers::capture;
use crate::server::{Folder, SUBJECTS, Server, column, in_parallel};

fn two_servers() -> (Folder, [Server; 2]) {
    let folder = Folder::new();
    let servers = [(); 2].map(|()| folder.serve(&[]));
    (folder, servers)
}

#[test]
fn an_enrolment_or_an_erasure_through_one_server_holds_at_once_on_the_other() {
    let (_folder, [one, other]) = two_servers();
    let found = |finger| other.identify(capture(finger, 1))["subject"].take();
    assert_eq!(found(1), Value::Null);
    one.enrol("alice", capture(1, 0)).ok();
    assert_eq!(found(1), "alice");
    one.enrol_with("alice", &[capture(2, 0)], json!({"if_exists": "replace"})).ok();
    assert_eq!([found(1), found(2)], [Value::Null, json!("alice")]);
    one.delete(&format!("{SUBJECTS}/alice")).ok();
    assert_eq!(found(2), Value::Null);
    assert_eq!(other.get("/v1/galleries").ok()["galleries"][0]["subjects"], 0);
}

#[test]
fn servers_share_the_duplicate_check_throttles_tries_and_redemption() {
    let (_folder, servers) = two_servers();
    let any = |index: u64| &servers[index as usize % 2];
    let successes = |replies: Vec<crate::server::Reply>| {
        assert!(replies.iter().all(|reply| reply.status < 500), "{replies:?}");
        replies.iter().filter(|reply| reply.status < 300).count()
    };
    let enrol = |take| any(take).enrol(&format!("name-{take}"), capture(1, take));
    assert_eq!(successes(in_parallel(8, enrol)), 1);
    let subject = &servers[0].subjects()[0];
    let guess = |index| any(index).verify(subject, capture(100 + index, 0));
    assert_eq!(successes(in_parallel(12, guess)), 5);

    let session = servers[0].open_as(&servers[0].key, "identify", None, json!({}));
    let guess = |index| any(index).submit(&session, &capture(100 + index, 0));
    assert_eq!(successes(in_parallel(8, guess)), 3);
    assert_eq!(successes(in_parallel(6, |index| any(index).redeem(&session))), 1);
}

#[test]
fn a_follower_on_one_server_hears_of_a_kiosk_on_the_other() {
    let (folder, [one, other]) = two_servers();
    let kiosk = folder.key("lobby", &["--scope", "kiosk"]);
    one.enrol("alice", capture(1, 0)).ok();
    let feed = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| one.get("/v1/events?wait_s=30").ok());
        other.post_bytes(&kiosk, "/v1/kiosk/identify", &capture(1, 1).encode().unwrap()).ok();
        waiting.join().unwrap()
    });
    assert_eq!(column(&feed["events"], "subject"), ["alice"]);
}

#[test]
fn a_server_that_missed_a_rotation_writes_nothing_under_the_old_key() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    let server = folder.serve(&[]);
    server.enrol("alice", capture(1, 0)).ok();
    // A server on another machine holds no lock on this folder.
    std::fs::rename(folder.data("lock"), elsewhere.path("lock")).unwrap();
    folder.admin(&["rotate-key"]);
    assert_eq!(try_enrol(&server, 2), Some(500));
    assert_eq!(folder.serve(&[]).subjects(), ["alice"]);
}

#[test]
fn a_gallery_is_copied_to_the_store_and_back_and_nothing_is_overwritten() {
    let (first, second, third) = (Folder::on_sqlite(), Folder::new(), Folder::on_sqlite());
    let copy = |from: &Folder, to: &Folder| {
        let mut command = from.command(crate::server::PROGRAM);
        command.args(["admin", "copy", "default", "--to-data"]).arg(to.data(""));
        let output =
            command.args(to.database.iter().flat_map(|url| ["--to-database", url])).output();
        output
            .map(|output| String::from_utf8([output.stdout, output.stderr].concat()))
            .unwrap()
            .unwrap()
    };
    let source = first.serve(&[]);
    source.enrol_with("alice", &[capture(1, 0)], json!({"display_name": "Alice"})).ok();
    source.enrol("bob", capture(2, 0)).ok();
    source.submit(&source.open("verify", "alice", json!({})), &capture(1, 1)).ok();
    assert!(copy(&first, &second).contains("Copied 2 subjects; 0 were"));
    assert!(copy(&first, &second).contains("Copied 0 subjects; 2 were"));

    let target = third.serve(&[]);
    target.enrol("bob", capture(3, 0)).ok();
    assert!(copy(&second, &third).contains("1 subjects have other records"));
    let export = format!("{SUBJECTS}/alice/export");
    assert_eq!(target.get(&export).ok(), source.get(&export).ok());
    assert_eq!(
        [1, 3].map(|finger| target.identify(capture(finger, 2))["subject"].take()),
        ["alice", "bob"]
    );
    let replay = target.submit(&target.open("verify", "alice", json!({})), &capture(1, 1));
    assert_eq!(replay.ok()["status"], "failed");
}

/// A PostgreSQL that no other test uses.
struct Cluster(tempfile::TempDir);

impl Cluster {
    fn run(&self, verb: &str) -> String {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/postgres.sh");
        let output = Command::new(script).arg(verb).arg(self.0.path()).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.run("crash");
    }
}

#[test]
#[ignore = "needs PostgreSQL: ./dev test postgres"]
fn postgres_crashes_and_returns_and_no_acknowledged_enrolment_is_lost() {
    let (cluster, mut folder) = (Cluster(tempfile::tempdir().unwrap()), Folder::on_sqlite());
    folder.database = Some(cluster.run("start"));
    let server = folder.serve(&[]);
    let acknowledged = in_parallel(4, |thread| {
        let is_enrolled = |&finger: &u64| {
            std::thread::scope(|scope| {
                if finger == 5 {
                    scope.spawn(|| cluster.run("crash"));
                }
                let status = try_enrol(&server, finger);
                assert!(matches!(status, Some(201 | 503)), "{status:?}");
                status == Some(201)
            })
        };
        (thread * 10_000..).take_while(is_enrolled).collect::<Vec<_>>()
    });
    server.get("/readyz").assert_problem(503, "busy");
    cluster.run("start");
    server.get("/readyz").ok();
    assert!(acknowledged[0].len() >= 5);
    assert_all_whole(&server, &acknowledged.concat());
    assert_eq!(try_enrol(&server, 99_999), Some(201));
}
