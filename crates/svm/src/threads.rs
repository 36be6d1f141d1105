//! The granularity of parallel work.

/// Cycles per parallel task: several times the cost of scheduling one.
const CYCLES_PER_TASK: f64 = 60_000.0;
/// Work on fewer rows has too few parallel sections to amortise waking the thread pool.
const MIN_POOLED_ROWS: usize = 2000;

/// The number of items per task, if each takes `cycles_per_item`.
pub(crate) fn get_items_per_task(cycles_per_item: f64) -> usize {
    ((CYCLES_PER_TASK / cycles_per_item) as usize).saturating_add(1)
}

/// Runs `work` on a thread of the pool, unless `row_count` is small. Any other thread would sleep
/// and wake around each parallel section.
pub(crate) fn run_in_pool<R: Send>(row_count: usize, work: impl FnOnce() -> R + Send) -> R {
    if row_count < MIN_POOLED_ROWS { work() } else { rayon::scope(|_| work()) }
}
