//! Summation orders.

/// Σ term(value), in eight independent sums so that it vectorises.
#[inline]
pub(super) fn sum_terms<T: Copy>(values: &[T], term: impl Fn(T) -> f64) -> f64 {
    let (chunks, tail) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for chunk in chunks {
        sums.iter_mut().zip(chunk).for_each(|(sum, &value)| *sum += term(value));
    }
    tail.iter().fold(sums.iter().sum(), |sum, &value| sum + term(value))
}

/// A permutation of `weights` that keeps the partial sums, and hence their rounding errors, small:
/// each chunk of `chunk_size` weights has the sign opposite to the sum before it.
pub(crate) fn order_for_cancellation(weights: &[f64], chunk_size: usize) -> Vec<usize> {
    let (negative, positive): (Vec<_>, Vec<_>) =
        (0..weights.len()).partition(|&index| weights[index] < 0.0);
    let mut negative = negative.chunks(chunk_size);
    let mut positive = positive.chunks(chunk_size);
    let mut order = Vec::with_capacity(weights.len());
    let mut partial_sum = 0.0;
    loop {
        let opposite = if partial_sum > 0.0 { negative.next() } else { positive.next() };
        let Some(chunk) = opposite.or_else(|| positive.next()).or_else(|| negative.next()) else {
            return order;
        };
        partial_sum += chunk.iter().map(|&index| weights[index]).sum::<f64>();
        order.extend(chunk);
    }
}
