//! Runs tasks on a thread pool with the GIL released, until they finish or Ctrl-C cancels them.

mod pool;

use std::fmt::Display;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::prelude::*;
use widemargin::data::{Observer, Rows, Stage};

use crate::value_error;
use pool::{acquire_pool, is_global_pool_usable, release_pool};

/// Short enough to feel immediate, and long enough that acquiring the GIL has negligible cost.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Multiply-adds per thread between cancellation checks during prediction: tens of milliseconds
/// when vectorized, and under a second otherwise.
const OPERATIONS_PER_CHUNK: usize = 1 << 30;

type PythonCallback = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// A channel from a task to the Python thread that started it, which blocks until this is dropped.
pub(crate) struct Caller(mpsc::Sender<PythonCallback>);

impl Caller {
    /// Runs `callback` on that thread, where its joblib configuration applies and signals are
    /// delivered. If the callback raises, this returns `None` and the task is cancelled.
    pub(crate) fn call<T: Send + 'static>(
        &self,
        callback: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (result_sender, result_receiver) = mpsc::channel();
        let send_result: PythonCallback = Box::new(move |py| {
            _ = result_sender.send(callback(py)?);
            Ok(())
        });
        self.0.send(send_result).ok()?;
        result_receiver.recv().ok()
    }
}

/// Runs `task` in a pool while this thread polls for signals. If a signal handler raises, as the
/// `SIGINT` handler does, the observer cancels the task and the exception replaces its result.
pub(crate) fn run<T: Send, E: Display + Send>(
    py: Python<'_>,
    thread_count: usize,
    task: impl FnOnce(Observer) -> Result<T, E> + Send,
) -> PyResult<T> {
    run_with_caller(py, thread_count, |observer, _| task(observer))
}

/// Like [`run`], for a task that calls back into Python.
pub(crate) fn run_with_caller<T: Send, E: Display + Send>(
    py: Python<'_>,
    thread_count: usize,
    task: impl FnOnce(Observer, &Caller) -> Result<T, E> + Send,
) -> PyResult<T> {
    let is_cancelled = Arc::new(AtomicBool::new(false));
    let observer = create_observer(Arc::clone(&is_cancelled));
    let pool = acquire_pool(py, thread_count)?;
    let mut task_result = None;
    let event_loop_result = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, callbacks) = mpsc::channel();
            let task_result = &mut task_result;
            scope.spawn(move |_| *task_result = Some(task(observer, &Caller(sender))));
            run_event_loop(callbacks).inspect_err(|_| is_cancelled.store(true, Relaxed))
        })
    });
    release_pool(py, pool);
    event_loop_result?;
    task_result.expect("a scope joins its tasks").map_err(value_error)
}

fn create_observer(is_cancelled: Arc<AtomicBool>) -> Observer {
    Observer::new(move |_| {
        if is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

/// Runs callbacks and signal handlers until the task finishes or one of them raises.
fn run_event_loop(callbacks: mpsc::Receiver<PythonCallback>) -> PyResult<()> {
    loop {
        let result = match callbacks.recv_timeout(SIGNAL_POLL_INTERVAL) {
            Ok(callback) => Python::try_attach(callback),
            Err(RecvTimeoutError::Timeout) => Python::try_attach(|py| py.check_signals()),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        result.transpose()?;
    }
}

/// Applies `predict_batch`, which costs about `row_cost` multiply-adds per row. Models take no
/// observer, so a large batch is split into chunks with a cancellation check between them.
pub(crate) fn predict<T: Send, E: Display + Send>(
    py: Python<'_>,
    thread_count: usize,
    rows: &Rows,
    row_cost: usize,
    predict_batch: impl Fn(&Rows) -> Result<Vec<T>, E> + Sync,
) -> PyResult<Vec<T>> {
    // Waking a pool thread takes longer than predicting one row.
    if rows.len() == 1 && is_global_pool_usable(py) {
        return py.detach(|| predict_batch(rows)).map_err(value_error);
    }
    let chunk_size = thread_count * (OPERATIONS_PER_CHUNK / row_cost.max(1)).max(1);
    run(py, thread_count, |observer| {
        if rows.len() <= chunk_size {
            return predict_batch(rows);
        }
        let mut predictions = Vec::new();
        for start in (0..rows.len()).step_by(chunk_size) {
            if observer.should_stop(Stage::Train, 0.0) {
                break;
            }
            let row_indices: Vec<usize> = (start..rows.len()).take(chunk_size).collect();
            predictions.append(&mut predict_batch(&rows.select(&row_indices))?);
        }
        Ok(predictions)
    })
}
