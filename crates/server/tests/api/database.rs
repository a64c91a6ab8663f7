//! The store under test: SQLite, or PostgreSQL if `postgres.sh with` runs the suite.

use postgres::{Client, NoTls};

/// The URL of a new, empty database, if the suite runs on PostgreSQL.
pub fn create() -> Option<String> {
    let cluster = std::env::var("HOVERPRINT_TEST_DATABASE").ok()?;
    let name = format!("test_{}", fastrand::u64(..));
    let mut client = Client::connect(&cluster, NoTls).unwrap();
    client.batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
    Some(format!("{cluster}&dbname={name}"))
}

/// The first column of each row, which holds bytes or text.
pub fn column(folder: &crate::server::Folder, query: &str) -> Vec<Vec<u8>> {
    let Some(url) = &folder.database else {
        let database = rusqlite::Connection::open(folder.data("hoverprint.db")).unwrap();
        let mut statement = database.prepare(query).unwrap();
        let rows = statement.query_map([], |row| Ok(row.get_ref(0)?.as_bytes()?.to_vec()));
        return rows.unwrap().map(Result::unwrap).collect();
    };
    let rows = Client::connect(url, NoTls).unwrap().query(query, &[]).unwrap();
    let bytes =
        |row: &postgres::Row| row.try_get(0).unwrap_or_else(|_| row.get::<_, &str>(0).into());
    rows.iter().map(bytes).collect()
}

/// The files that hold the database and its write-ahead log.
pub fn files(folder: &crate::server::Folder) -> Vec<u8> {
    let Some(url) = &folder.database else {
        let read = |name| std::fs::read(folder.data(name)).unwrap();
        return ["hoverprint.db", "hoverprint.db-wal"].map(read).concat();
    };
    Client::connect(url, NoTls).unwrap().batch_execute("CHECKPOINT").unwrap();
    // Object IDs from 16384 on are not PostgreSQL's own.
    let query = "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
                 WHERE oid >= 16384";
    column(folder, query).concat()
}
