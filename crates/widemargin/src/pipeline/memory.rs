//! The memory budget.

use std::sync::LazyLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use widemargin_data::Rows;

use crate::Error;

/// A fit keeps the preprocessed rows in `f64`, the solver's copy in `f32`, and a few arrays by row.
const BYTES_PER_VALUE: usize = 12;
const BYTES_PER_ROW: usize = 64;
/// By default, caches take this fraction of the memory, and at least this many bytes.
const DEFAULT_CACHE_DIVISOR: usize = 4;
const MIN_DEFAULT_CACHE_BYTES: usize = 64 << 20;

/// The memory of this process's cgroup, or of the machine. Asking reads several files, so it is done
/// once.
static TOTAL_BYTES: LazyLock<Option<usize>> = LazyLock::new(|| {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let cgroup_limits = system.process(pid).and_then(|process| process.cgroup_limits());
    let total_bytes = cgroup_limits.map_or(system.total_memory(), |limits| limits.total_memory);
    usize::try_from(total_bytes).ok().filter(|&bytes| bytes > 0)
});

/// The bytes that are left for caches when `rows` have their working copies, or an error if those
/// do not fit in the `budget`.
pub(super) fn compute_cache_memory(budget: Option<usize>, rows: &Rows) -> Result<usize, Error> {
    let required = rows.values().len() * BYTES_PER_VALUE + rows.len() * BYTES_PER_ROW;
    let (budget, max_cache_bytes) = match (budget, *TOTAL_BYTES) {
        (Some(budget), _) => (budget, budget),
        (None, Some(total_bytes)) => {
            let max_cache_bytes =
                (total_bytes / DEFAULT_CACHE_DIVISOR).max(MIN_DEFAULT_CACHE_BYTES);
            (total_bytes.saturating_sub(rows.values().byte_count()), max_cache_bytes)
        }
        (None, None) => (usize::MAX, 1 << 30),
    };
    let spare_bytes =
        budget.checked_sub(required).ok_or(Error::InsufficientMemory { budget, required })?;
    Ok(spare_bytes.min(max_cache_bytes))
}
