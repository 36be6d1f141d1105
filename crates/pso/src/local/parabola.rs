//! Parabolic interpolation.

/// Returns the minimum (x, y) of the parabola through three points in ascending order of x, if it is
/// convex.
pub(super) fn find_vertex([(a, fa), (b, fb), (c, fc)]: [(f64, f64); 3]) -> Option<(f64, f64)> {
    let left_slope = (fb - fa) / (b - a);
    let right_slope = (fc - fb) / (c - b);
    let curvature = (right_slope - left_slope) / (c - a);
    let x = a.midpoint(b) - left_slope / (2.0 * curvature);
    (curvature > 0.0 && x.is_finite()).then(|| (x, fb - curvature * (b - x).powi(2)))
}
