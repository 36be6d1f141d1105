"""Each module runs widemargin or a peer on one input, and returns a `Measurement`."""
