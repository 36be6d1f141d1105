//! Size limits of the readers. Each is checked before the memory is allocated.

pub use widemargin_data::table::MAX_VALUES;

/// The maximum number of columns in a table.
pub const MAX_COLUMNS: usize = 1_000_000;
/// The maximum number of bytes in one row.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// The largest feature index in LIBSVM format.
pub const MAX_FEATURE_INDEX: u32 = 100_000_000;
/// A file may decompress to this many bytes, whatever its own size.
pub const ALWAYS_ALLOWED_BYTES: u64 = 32 << 20;
/// Beyond [`ALWAYS_ALLOWED_BYTES`], it may decompress to this many times its size. Real data stays
/// far below: pixels that are mostly zero reach about 10.
pub const MAX_COMPRESSION_RATIO: u64 = 500;

pub(crate) fn get_max_decompressed_bytes(compressed_bytes: u64) -> u64 {
    ALWAYS_ALLOWED_BYTES.max(compressed_bytes.saturating_mul(MAX_COMPRESSION_RATIO))
}

/// Sparse rows of ARFF and JSON Lines are stored densely, so one block of text may expand to no
/// more cells than this.
pub(crate) const MAX_BLOCK_CELLS: usize = 1 << 24;
