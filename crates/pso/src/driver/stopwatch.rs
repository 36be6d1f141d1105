//! Elapsed time that survives a checkpoint.

use std::time::{Duration, Instant};

/// Accumulates time while it is in memory.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Stopwatch {
    elapsed: Duration,
    #[cfg_attr(feature = "serde", serde(skip, default = "Instant::now"))]
    last_reading: Instant,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self { elapsed: Duration::ZERO, last_reading: Instant::now() }
    }

    pub(super) fn read_elapsed(&mut self) -> Duration {
        let previous_reading = std::mem::replace(&mut self.last_reading, Instant::now());
        self.elapsed += self.last_reading - previous_reading;
        self.elapsed
    }
}
