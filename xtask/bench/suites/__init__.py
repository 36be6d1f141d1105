"""The suites of `cargo xtask bench`. Each chooses its inputs and returns its tables."""
