//! A public view of the ε-neighbourhoods.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::parameters::Parameters;
use super::table::{NeighbourhoodInfo, NeighbourhoodTable};
use crate::bit_set::iterate_points;
use crate::dataset::IndexedDataset;
use crate::error::PruneError;
use crate::settings::Settings;

/// How the size of a row's neighbourhood compares with `min_pts`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Density {
    /// |N(x)| < `min_pts`.
    Low,
    /// |N(x)| = `min_pts`.
    Uniform,
    /// |N(x)| > `min_pts`.
    High,
}

/// The ε-neighbourhood of every row. Its memory is linear in the rows, however large ε is.
///
/// ```
/// use widemargin_prune::{Density, Pruner};
///
/// let rows = [[0.0], [1.0], [2.0], [3.0]];
/// let pruner = Pruner::new().epsilon(1.0).min_pts(3);
/// let neighbourhoods = pruner.neighbourhoods(&rows, &[0, 0, 0, 1], None)?;
/// let second = neighbourhoods.of(1).unwrap();
/// assert_eq!(second.members(), [0, 1, 2]);
/// assert!(second.is_interior());
/// assert_eq!(second.density(), Density::Uniform);
/// assert_eq!(second.reachable(Density::Low), [0]);
/// # Ok::<(), widemargin_prune::PruneError>(())
/// ```
#[derive(Debug)]
pub struct Neighbourhoods<'a> {
    dataset: IndexedDataset<'a>,
    table: NeighbourhoodTable,
    row_points: Vec<Option<u32>>,
}

impl<'a> Neighbourhoods<'a> {
    pub(crate) fn new(
        dataset: IndexedDataset<'a>,
        settings: &Settings,
    ) -> Result<Self, PruneError> {
        let parameters = Parameters::compute(&dataset, settings)?;
        let table = NeighbourhoodTable::new(&dataset, settings, parameters)?;
        Ok(Self { row_points: dataset.map_rows_to_points(), dataset, table })
    }

    /// The ε, `min_pts` and `low_pts` in use.
    pub fn parameters(&self) -> Parameters {
        self.table.parameters
    }

    /// The neighbourhood of a row, or `None` if the index is out of range or the weight is zero.
    pub fn of(&self, row: usize) -> Option<Neighbourhood<'_>> {
        let point = self.row_points.get(row).copied().flatten()?;
        Some(Neighbourhood { dataset: &self.dataset, table: &self.table, point: point as usize })
    }
}

/// N(x): the rows at a distance of at most ε from a row x, including x.
#[derive(Debug, Clone, Copy)]
pub struct Neighbourhood<'a> {
    dataset: &'a IndexedDataset<'a>,
    table: &'a NeighbourhoodTable,
    point: usize,
}

impl Neighbourhood<'_> {
    /// The rows of N(x), ascending.
    pub fn members(self) -> Vec<usize> {
        self.filter_members(|_| true)
    }

    /// |N(x)|.
    pub fn size(self) -> usize {
        self.entry().size as usize
    }

    /// Whether all of N(x) have the class of x. Otherwise x is a boundary row.
    pub fn is_interior(self) -> bool {
        self.entry().is_interior
    }

    /// The density at x.
    pub fn density(self) -> Density {
        match self.size().cmp(&self.table.parameters.min_pts) {
            Ordering::Less => Density::Low,
            Ordering::Equal => Density::Uniform,
            Ordering::Greater => Density::High,
        }
    }

    /// The rows of N(x) that have `density`, ascending: the reachable set RH(x), RA(x) or RL(x).
    pub fn reachable(self, density: Density) -> Vec<usize> {
        self.filter_members(|member| member.density() == density)
    }

    /// The size that pruning thins N(x) to: `low_pts` for an interior row, and otherwise `min_pts`.
    pub fn quota(self) -> usize {
        self.entry().quota(self.table.parameters)
    }

    fn entry(&self) -> &NeighbourhoodInfo {
        &self.table.entries[self.point]
    }

    fn filter_members(self, predicate: impl Fn(Self) -> bool) -> Vec<usize> {
        let mut masks = Vec::new();
        self.table.load_neighbourhood(self.dataset, self.point, &mut masks);
        let points = masks.into_iter().flat_map(iterate_points);
        let points = points.filter(|&point| predicate(Self { point, ..self }));
        let rows = points.flat_map(|point| self.dataset.points.members(point));
        let mut rows: Vec<usize> = rows.map(|&row| row as usize).collect();
        rows.sort_unstable();
        rows
    }
}
