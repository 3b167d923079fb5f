//! Gives memory back to the system after a busy spell.
//!
//! The allocator returns free memory only in the course of allocating, and each thread only its own. An idle server
//! does not allocate, so it would stay at its peak.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;

use super::App;

const BETWEEN_LOOKS: Duration = Duration::from_secs(2);
/// The threads that ran documents end after ten idle seconds, and what they held is free only then.
const ROUNDS_AFTER_WORK: u32 = 8;
/// Long enough for each I/O thread to take one of the tasks.
const HOLD: Duration = Duration::from_millis(1);

/// It never returns.
pub async fn return_when_idle(app: Arc<App>) {
    let (mut seen, mut rounds_left) = (0, 0);
    loop {
        tokio::time::sleep(BETWEEN_LOOKS).await;
        let admitted = app.admission.admitted();
        if std::mem::replace(&mut seen, admitted) != admitted || app.runtime.budget.bytes_in_flight() > 0 {
            rounds_left = ROUNDS_AFTER_WORK;
        } else if rounds_left > 0 {
            rounds_left -= 1;
            app.runtime.on_each_helper(collect);
            for _ in 0..Handle::current().metrics().num_workers() {
                tokio::spawn(async {
                    collect();
                    std::thread::sleep(HOLD);
                });
            }
        }
    }
}

fn collect() {
    mimalloc::collect(true);
}
