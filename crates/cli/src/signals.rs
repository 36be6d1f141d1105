//! SIGINT (Ctrl-C) and SIGTERM. Both discard the unfinished output file and terminate the process,
//! except that a fit can defer one SIGINT.

use std::ffi::c_int;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use signal_hook::consts::SIGINT;
use signal_hook::{flag, low_level};
use widemargin::io::AtomicFile;

use crate::failure::name_output;

/// Whether the next SIGINT terminates the process. A SIGINT that finds it false sets it.
static IS_SIGINT_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
/// The number of the last signal, or 0. The handler itself sets it, before any thread wakes.
static LAST_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Where the file system has no unnamed files, an `AtomicFile` relies on its destructor to delete
/// its temporary file. A signal runs no destructors, so [`terminate`] drops this one explicitly.
static PENDING_FILE: Mutex<Option<AtomicFile>> = Mutex::new(None);

/// Handles signals on a dedicated thread, since the main thread may be blocked on a pipe.
#[cfg(unix)]
pub(crate) fn install_handlers() -> io::Result<()> {
    let handled_signals = [SIGINT, signal_hook::consts::SIGTERM];
    for signal in handled_signals {
        flag::register_usize(signal, Arc::clone(&LAST_SIGNAL), signal as usize)?;
    }
    let mut signals = signal_hook::iterator::Signals::new(handled_signals)?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for signal in signals.forever() {
            if signal != SIGINT || IS_SIGINT_FATAL.swap(true, SeqCst) {
                terminate(signal);
            }
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn install_handlers() -> io::Result<()> {
    flag::register_conditional_default(SIGINT, Arc::clone(&IS_SIGINT_FATAL))?;
    flag::register(SIGINT, Arc::clone(&IS_SIGINT_FATAL))?;
    flag::register_usize(SIGINT, Arc::clone(&LAST_SIGNAL), SIGINT as usize)?;
    Ok(())
}

/// Terminates the process if it has received a signal. Call it after reading the input: Ctrl-C
/// also kills the writer of a pipe, and the resulting end of file can overtake the signal thread.
pub(crate) fn terminate_if_signalled() {
    match LAST_SIGNAL.load(SeqCst) {
        0 => {}
        signal => terminate(signal as c_int),
    }
}

/// Whether the process has received a signal that did not terminate it.
pub(crate) fn is_signalled() -> bool {
    LAST_SIGNAL.load(SeqCst) != 0
}

/// Re-raises `signal` with its default action, so that the parent process sees the cause.
fn terminate(signal: c_int) {
    let mut pending_file = lock_pending_file();
    *pending_file = None;
    // This fails only for an unknown signal number.
    _ = low_level::emulate_default_handler(signal);
}

fn lock_pending_file() -> MutexGuard<'static, Option<AtomicFile>> {
    PENDING_FILE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Creates the file `path`, fills it with `write` and commits it. A signal at any point before the
/// commit deletes its temporary file.
pub(crate) fn write_interruptibly(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    // A pipe or a device has no temporary file, and could block while holding the lock.
    if path.exists() && !path.is_file() {
        let mut file = AtomicFile::create(path)?;
        let result = write(&mut file);
        return commit_if_ok(file, result);
    }
    let mut pending_file = lock_pending_file();
    *pending_file = Some(AtomicFile::create(path)?);
    drop(pending_file);
    let result = write(&mut PendingFileWriter);
    terminate_if_signalled();
    let mut pending_file = lock_pending_file();
    commit_if_ok(pending_file.take().context("interrupted by a signal")?, result)
}

fn commit_if_ok(file: AtomicFile, result: anyhow::Result<()>) -> anyhow::Result<()> {
    result.map_err(|error| name_output(error, &file))?;
    Ok(file.commit()?)
}

/// Locks [`PENDING_FILE`] only during a write, not while the input blocks.
struct PendingFileWriter;

impl Write for PendingFileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock_pending_file().as_mut().map_or(Ok(0), |file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        lock_pending_file().as_mut().map_or(Ok(()), AtomicFile::flush)
    }
}

/// While it exists, the first SIGINT is recorded instead of terminating the process.
pub(crate) struct DeferredInterrupt(());

impl DeferredInterrupt {
    pub(crate) fn new() -> Self {
        IS_SIGINT_FATAL.store(false, SeqCst);
        Self(())
    }

    pub(crate) fn is_received(&self) -> bool {
        IS_SIGINT_FATAL.load(SeqCst)
    }
}

impl Drop for DeferredInterrupt {
    fn drop(&mut self) {
        IS_SIGINT_FATAL.store(true, SeqCst);
    }
}
