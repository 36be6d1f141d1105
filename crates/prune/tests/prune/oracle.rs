//! A direct implementation of the rules, on the full distance matrix.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use widemargin_prune::Parameters;

pub(crate) struct Oracle<'a> {
    squared_distances: Vec<Vec<f64>>,
    labels: &'a [u32],
}

impl<'a> Oracle<'a> {
    pub(crate) fn new(rows: &[Vec<f64>], labels: &'a [u32]) -> Self {
        let measure = |x: &[f64], z: &[f64]| x.iter().zip(z).map(|(x, z)| (x - z) * (x - z)).sum();
        let measure_from = |x: &Vec<f64>| rows.iter().map(|z| measure(x, z)).collect();
        Self { squared_distances: rows.iter().map(measure_from).collect(), labels }
    }

    fn rows(&self) -> std::ops::Range<usize> {
        0..self.labels.len()
    }

    /// The squared distance to the `k`-th nearest other row, or else to the farthest.
    fn select_squared_radius(&self, x: usize, k: usize) -> f64 {
        let mut distances = self.squared_distances[x].clone();
        *distances.select_nth_unstable_by(k.min(self.labels.len() - 1), f64::total_cmp).1
    }

    pub(crate) fn compute_epsilon(&self, min_pts: usize) -> f64 {
        let radii = self.rows().map(|x| self.select_squared_radius(x, min_pts).sqrt());
        radii.sum::<f64>() / self.labels.len() as f64
    }

    pub(crate) fn find_neighbourhood(&self, x: usize, epsilon: f64) -> Vec<usize> {
        self.rows().filter(|&z| self.squared_distances[x][z].sqrt() <= epsilon).collect()
    }

    pub(crate) fn is_pure(&self, rows: &[usize]) -> bool {
        rows.iter().all(|&z| self.labels[z] == self.labels[rows[0]])
    }

    /// Density pruning in input order.
    pub(crate) fn select_by_density(
        &self,
        Parameters { epsilon, min_pts, low_pts }: Parameters,
    ) -> Vec<usize> {
        let neighbourhoods: Vec<_> =
            self.rows().map(|x| self.find_neighbourhood(x, epsilon)).collect();
        let quota = |x: usize| if self.is_pure(&neighbourhoods[x]) { low_pts } else { min_pts };
        let within_quota = self.rows().filter(|&x| neighbourhoods[x].len() <= quota(x));
        let protected: BTreeSet<usize> =
            within_quota.flat_map(|x| neighbourhoods[x].clone()).collect();
        let mut is_removed = vec![false; neighbourhoods.len()];
        let count = |x: usize, is_removed: &[bool]| {
            neighbourhoods[x].iter().filter(|&&z| !is_removed[z]).count()
        };
        for x in self.rows() {
            if is_removed[x] {
                continue;
            }
            let mut candidates = neighbourhoods[x].clone();
            candidates.sort_by_cached_key(|&z| Reverse(count(z, &is_removed)));
            for z in candidates {
                if count(x, &is_removed) <= quota(x) {
                    break;
                }
                let same_class =
                    self.rows().filter(|&y| !is_removed[y] && self.labels[y] == self.labels[z]);
                is_removed[z] |= z != x
                    && !protected.contains(&z)
                    && count(z, &is_removed) > min_pts
                    && same_class.count() > min_pts;
            }
        }
        self.rows().filter(|&x| !is_removed[x]).collect()
    }

    /// The rows with another class among their `k` nearest neighbours, and those, ties included. Of
    /// duplicates that all share a class, only the first `k`.
    pub(crate) fn find_boundary_rows(&self, k: usize) -> BTreeSet<usize> {
        let within = |x: usize, squared_radius| {
            self.rows().filter(move |&z| self.squared_distances[x][z] <= squared_radius)
        };
        let nearest = |x| within(x, self.select_squared_radius(x, k)).collect::<Vec<_>>();
        let mixed = self.rows().map(nearest).filter(|nearest| !self.is_pure(nearest));
        let mut boundary_rows: BTreeSet<usize> = mixed.flatten().collect();
        boundary_rows.retain(|&x| {
            let duplicates: Vec<usize> = within(x, 0.0).collect();
            !self.is_pure(&duplicates) || duplicates.iter().take(k).any(|&duplicate| duplicate == x)
        });
        boundary_rows
    }
}
