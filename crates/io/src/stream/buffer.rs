//! A growing buffer over a file, or over a pipe that is read as its data arrives.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use super::source::Input;
use crate::error::IoErrorKind;

/// The number of bytes requested at once.
const READ_BYTES: usize = 128 << 10;
/// The reads that may wait in the channel, which bounds the memory of a fast producer.
const MAX_QUEUED_READS: usize = 64;

enum Source {
    Blocking(Input),
    /// A thread does the blocking reads, so that waiting for them can time out.
    Background(Receiver<io::Result<Vec<u8>>>),
}

pub(super) struct InputBuffer {
    source: Source,
    /// The bytes that have been read and not yet consumed.
    pub pending: Vec<u8>,
    pub is_exhausted: bool,
}

impl InputBuffer {
    pub(super) fn new(input: Input) -> Self {
        Self { source: Source::Blocking(input), pending: Vec::new(), is_exhausted: false }
    }

    /// Moves the reads to a thread, which ends with the input or after this buffer is dropped.
    pub(super) fn read_in_background(&mut self) -> Result<(), IoErrorKind> {
        let (sender, receiver) = sync_channel(MAX_QUEUED_READS);
        let mut input = match std::mem::replace(&mut self.source, Source::Background(receiver)) {
            Source::Blocking(input) => input,
            background => {
                self.source = background;
                return Ok(());
            }
        };
        let forward = move || {
            let mut buffer = vec![0; READ_BYTES];
            loop {
                let result = match input.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    result => result.map(|length| buffer[..length].to_vec()),
                };
                let has_failed = result.is_err();
                if sender.send(result).is_err() || has_failed {
                    return;
                }
            }
        };
        std::thread::Builder::new().spawn(forward).map(drop).map_err(IoErrorKind::Read)
    }

    /// Extends `pending`, and returns false if `timeout` passed first. Only background reads time out.
    pub(super) fn read_more(&mut self, timeout: Option<Duration>) -> Result<bool, IoErrorKind> {
        // Growing geometrically keeps a long row from being searched over and over.
        let growth = self.pending.len() / 4;
        match &mut self.source {
            Source::Blocking(input) => {
                let requested = READ_BYTES.max(growth);
                self.pending.reserve_exact(requested);
                let result = input.take(requested as u64).read_to_end(&mut self.pending);
                self.is_exhausted = result.map_err(IoErrorKind::from_read_error)? < requested;
            }
            Source::Background(receiver) => {
                let goal = self.pending.len() + growth;
                let mut received = receiver.recv_timeout(timeout.unwrap_or(Duration::MAX));
                if matches!(received, Err(RecvTimeoutError::Timeout)) {
                    return Ok(false);
                }
                while let Ok(bytes) = received {
                    self.pending.extend(bytes.map_err(IoErrorKind::from_read_error)?);
                    if self.pending.len() > goal {
                        return Ok(true);
                    }
                    received = receiver.recv_timeout(Duration::ZERO);
                }
                self.is_exhausted = matches!(received, Err(RecvTimeoutError::Disconnected));
            }
        }
        Ok(true)
    }

    /// Reads all the rest, and returns a copy of it.
    pub(super) fn copy_rest(&mut self) -> Result<Vec<u8>, IoErrorKind> {
        while !self.is_exhausted {
            self.read_more(None)?;
        }
        let rest = std::mem::take(&mut self.pending);
        *self = Self::new(Box::new(io::Cursor::new(rest.clone())));
        Ok(rest)
    }
}
