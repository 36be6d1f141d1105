//! Size limits of a table.

/// The maximum number of values in a table or in its encoded rows: 16 GiB of `f64`.
pub const MAX_VALUES: usize = 1 << 31;

/// The maximum number of classes in a target.
pub const MAX_CLASSES: usize = 1000;
