//! Counters of failed attempts. An attempt is charged before it is matched and refunded if it
//! succeeds, so that requests in parallel cannot outrun the limit.

use super::Tx;
use crate::database::params;
use crate::parameters::THROTTLE_S;
use crate::problem::Result;
use crate::values::Time;

impl Tx<'_> {
    /// Returns the seconds to wait if the holder has reached the limit.
    pub fn charge(&self, holder: &str, limit: u32) -> Result<Option<i64>> {
        let now = Time::now();
        let sql = "SELECT count, ends_at FROM failures
                   WHERE holder = $1 AND ends_at > $2 AND count > 0";
        let counted = self.sql.row(sql, params![holder, now])?;
        let (count, ends_at): (u32, Time) = counted.unwrap_or((0, now.plus_s(THROTTLE_S)));
        if count >= limit {
            return Ok(Some(ends_at.unix_s() - now.unix_s()));
        }
        let ends_at = if count + 1 == limit { now.plus_s(THROTTLE_S) } else { ends_at };
        let sql = "INSERT INTO failures (holder, count, ends_at) VALUES ($1, $2, $3)
                   ON CONFLICT (holder) DO UPDATE SET count = $2, ends_at = $3";
        self.sql.execute(sql, params![holder, count + 1, ends_at])?;
        Ok(None)
    }

    pub fn refund(&self, holder: &str) -> Result<()> {
        let sql = "UPDATE failures SET count = count - 1 WHERE holder = $1 AND count > 0";
        self.sql.execute(sql, params![holder])
    }

    pub fn clear_failures(&self, holder: &str) -> Result<()> {
        self.sql.execute("DELETE FROM failures WHERE holder = $1", params![holder])
    }

    pub fn delete_old_failures(&self) -> Result<()> {
        self.sql.execute("DELETE FROM failures WHERE ends_at <= $1", params![Time::now()])
    }
}
