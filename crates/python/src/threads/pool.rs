//! Reusable rayon thread pools that are safe across `fork`.

use std::process;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

struct IdlePool {
    /// The process that created the pool. A forked child inherits the pool but not its threads.
    process_id: u32,
    pool: ThreadPool,
}

/// The mutex is locked only under the GIL, which `os.fork` also holds, so a child process never
/// inherits it in the locked state.
fn lock_idle_pools(_gil: Python<'_>) -> MutexGuard<'static, Vec<IdlePool>> {
    static IDLE_POOLS: Mutex<Vec<IdlePool>> = Mutex::new(Vec::new());
    IDLE_POOLS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns a pool for the caller's exclusive use, so that calls from different Python threads do
/// not queue behind each other.
pub(super) fn acquire_pool(py: Python<'_>, thread_count: usize) -> PyResult<ThreadPool> {
    let mut idle_pools = lock_idle_pools(py);
    let process_id = process::id();
    let is_reusable = |idle: &IdlePool| {
        idle.process_id == process_id && idle.pool.current_num_threads() == thread_count
    };
    match idle_pools.iter().rposition(is_reusable) {
        Some(index) => Ok(idle_pools.remove(index).pool),
        None => ThreadPoolBuilder::new()
            .num_threads(thread_count)
            .thread_name(|_| "widemargin".into())
            .build()
            .map_err(|error| PyOSError::new_err(error.to_string())),
    }
}

pub(super) fn release_pool(py: Python<'_>, pool: ThreadPool) {
    lock_idle_pools(py).push(IdlePool { process_id: process::id(), pool });
}

/// Whether code may run outside an acquired pool. Its rayon calls would use the global pool, which
/// is limited to one thread here, and which has no threads in a forked child.
pub(super) fn is_global_pool_usable(_gil: Python<'_>) -> bool {
    static OWNER_PROCESS_ID: OnceLock<Option<u32>> = OnceLock::new();
    let owner_process_id = OWNER_PROCESS_ID.get_or_init(|| {
        let result = ThreadPoolBuilder::new().num_threads(1).build_global();
        result.is_ok().then(process::id)
    });
    *owner_process_id == Some(process::id())
}
