//! The settings of a search.

use std::ops::RangeInclusive;
use std::time::Duration;

use rand::SeedableRng;

use crate::Rng;
use crate::classic::Classic;
use crate::context::Context;
use crate::error::{Error, check_setting};
use crate::evaluation::Goal;
use crate::limits::Limits;
use crate::progress::Progress;
use crate::space::{Axis, LinearConstraint, Polytope, Space};

/// The limit on particles × axes. Each such coordinate takes about 40 bytes.
const MAX_COORDINATES: usize = 100_000_000;
/// The limit on axes, at which a swarm of the default size still fits in [`MAX_COORDINATES`].
const MAX_AXES: usize = 100_000;
/// The tolerance of the CEC 2006 benchmark, which is customary.
const DEFAULT_EQUALITY_TOLERANCE: f64 = 1e-4;

/// The settings of a search. Only the axes are required.
///
/// Finish with [`minimize`](Self::minimize) or one of its variants, or with [`start`](Self::start)
/// to drive the search by ask and tell. The settings are validated then.
///
/// ```
/// use widemargin_pso::Pso;
///
/// let pso = Pso::new([0.0..=3.0]).seed(7).max_evaluations(200);
/// let best = pso.maximize(|x| x[0].sin())?;
/// assert!(best.cost > 0.999_999);
/// # Ok::<(), widemargin_pso::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Pso {
    axes: Vec<Axis>,
    seed: u64,
    goal: Goal,
    #[cfg_attr(feature = "serde", serde(rename = "particles"))]
    pub(crate) particle_count: Option<usize>,
    pub(crate) starting_points: Vec<Vec<f64>>,
    pub(crate) classic: Option<Classic>,
    pub(crate) refine: Option<bool>,
    pub(crate) history: bool,
    pub(crate) limits: Limits,
    #[cfg_attr(feature = "serde", serde(default))]
    linear_constraints: Vec<LinearConstraint>,
    equality_tolerance: Option<f64>,
    pub(crate) archive_size: Option<usize>,
}

impl Pso {
    /// A search over `axes`: ranges such as `-5.0..=5.0`, or [`Axis`] values. At most 100,000.
    pub fn new(axes: impl IntoIterator<Item = impl Into<Axis>>) -> Self {
        Self {
            axes: axes.into_iter().map(Into::into).collect(),
            seed: 0,
            goal: Goal::Minimize,
            particle_count: None,
            starting_points: Vec::new(),
            classic: None,
            refine: None,
            history: false,
            limits: Limits::default(),
            linear_constraints: Vec::new(),
            equality_tolerance: None,
            archive_size: None,
        }
    }

    /// The seed of the random number generator. Default: 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The direction of a search that is driven by ask and tell. Default: minimise.
    pub fn goal(mut self, goal: Goal) -> Self {
        self.goal = goal;
        self
    }

    /// Fixes the swarm size, at 2 or more. By default it depends on the dimension and the budget;
    /// the classic swarm has 40. The batches of [refinement](Self::refine) have their own sizes.
    pub fn particles(mut self, particle_count: usize) -> Self {
        self.particle_count = Some(particle_count);
        self
    }

    /// Points to evaluate first, exactly as given unless they violate a linear constraint. The other
    /// particles form a Latin hypercube.
    pub fn starting_points(mut self, points: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Self {
        self.starting_points = points.into_iter().map(|point| point.as_ref().to_vec()).collect();
        self
    }

    /// Adds the constraint that Σ aⱼ·xⱼ is within `bounds`, with a coefficient aⱼ for each axis.
    /// Either bound may be infinite, and equal bounds make an equality.
    ///
    /// No evaluated point violates it by more than rounding error: every candidate is first
    /// projected onto the constraints. A categorical axis must have the coefficient 0, and at most
    /// 1,000 axes may have non-zero ones.
    ///
    /// ```
    /// use widemargin_pso::Pso;
    ///
    /// // Three fractions that sum to 1.
    /// let pso = Pso::new(vec![0.0..=1.0; 3]).linear_constraint([1.0; 3], 1.0..=1.0);
    /// let best = pso.maximize(|x| x[0] * x[1] * x[2])?;
    /// assert!((best.cost - 1.0 / 27.0).abs() < 1e-6);
    /// # Ok::<(), widemargin_pso::Error>(())
    /// ```
    pub fn linear_constraint(
        mut self,
        coefficients: impl IntoIterator<Item = f64>,
        bounds: RangeInclusive<f64>,
    ) -> Self {
        let (lower, upper) = bounds.into_inner();
        self.linear_constraints.push(LinearConstraint {
            coefficients: coefficients.into_iter().collect(),
            lower: (lower != f64::NEG_INFINITY).then_some(lower),
            upper: (upper != f64::INFINITY).then_some(upper),
        });
        self
    }

    /// The largest |h(x)| at which an [equality](crate::Evaluation::with_equalities) h(x) = 0 is
    /// satisfied. The optimum usually lies at the edge of this band. Default: 10⁻⁴.
    pub fn equality_tolerance(mut self, tolerance: f64) -> Self {
        self.equality_tolerance = Some(tolerance);
        self
    }

    /// The maximum number of points in the front of a [multi-objective](Self::minimize_pareto)
    /// search, from 2 to 2,000. Default: 100.
    pub fn archive_size(mut self, size: usize) -> Self {
        self.archive_size = Some(size);
        self
    }

    /// Uses the standard inertia-weight swarm, with no restarts, learned basis or refinement.
    pub fn classic(mut self, classic: Classic) -> Self {
        self.classic = Some(classic);
        self
    }

    /// Whether local searches refine the default swarm's best points. When off, every batch is a
    /// generation of the swarm, as it always is if no axis is real-valued.
    ///
    /// Default: on, except for budgets of at most 20 generations, 150 evaluations if
    /// [`particles`](Self::particles) is set, or 60 evaluations if an axis is discrete.
    pub fn refine(mut self, refine: bool) -> Self {
        self.refine = Some(refine);
        self
    }

    /// Whether the solution includes the progress after each generation. Default: off.
    pub fn history(mut self, history: bool) -> Self {
        self.history = history;
        self
    }

    /// Stops after exactly this many evaluations, and schedules the search for that budget. Default:
    /// 2,000 for each axis that is not fixed, unless generations or time are limited.
    pub fn max_evaluations(mut self, evaluations: u64) -> Self {
        self.limits.evaluations = Some(evaluations);
        self
    }

    /// Stops after this many batches, the first included, and schedules the search for that budget.
    pub fn max_generations(mut self, generations: u64) -> Self {
        self.limits.generations = Some(generations);
        self
    }

    /// Stops at the first `tell` after this much time. The time between saving and loading a swarm
    /// does not count.
    pub fn max_time(mut self, time: Duration) -> Self {
        self.limits.time = Some(time);
        self
    }

    /// Stops once a feasible point has this cost or a better one.
    pub fn target(mut self, cost: f64) -> Self {
        self.limits.target = Some(cost);
        self
    }

    /// Stops once `generations` consecutive generations have together improved the best cost by at
    /// most `tolerance`.
    pub fn stall(mut self, generations: u64, tolerance: f64) -> Self {
        self.limits.stall = Some(generations);
        self.limits.stall_tolerance = tolerance;
        self
    }

    /// Validates the settings that every algorithm shares.
    pub(crate) fn create_context(&self) -> Result<Context, Error> {
        self.validate_sizes()?;
        let equality_tolerance = self.equality_tolerance.unwrap_or(DEFAULT_EQUALITY_TOLERANCE);
        let is_valid = (0.0..f64::INFINITY).contains(&equality_tolerance);
        check_setting(is_valid, "equality_tolerance", equality_tolerance, "finite and at least 0")?;
        let space = Space::new(&self.axes)?;
        let limits = self.limits.resolve(space.dimension_count())?;
        for (index, point) in self.starting_points.iter().enumerate() {
            space
                .validate_point(point)
                .map_err(|problem| Error::StartingPoint { index, problem })?;
        }
        let polytope = match self.linear_constraints.as_slice() {
            [] => None,
            constraints => Some(Polytope::new(constraints, &space, &self.starting_points)?),
        };
        Ok(Context {
            space,
            polytope,
            goal: self.goal,
            equality_tolerance,
            limits,
            progress: Progress::default(),
            rng: Rng::seed_from_u64(self.seed),
        })
    }

    fn validate_sizes(&self) -> Result<(), Error> {
        let axis_count = self.axes.len();
        let is_valid = (1..=MAX_AXES).contains(&axis_count);
        let expected = format_args!("between 1 and {MAX_AXES}");
        check_setting(is_valid, "the number of axes", axis_count, expected)?;

        let Some(count) = self.particle_count else { return Ok(()) };
        let max_count = MAX_COORDINATES / axis_count;
        let expected = format_args!("between 2 and {max_count}");
        check_setting((2..=max_count).contains(&count), "particles", count, expected)?;
        let min_count = self.starting_points.len();
        let expected = format_args!("at least {min_count}, the number of starting points");
        check_setting(count >= min_count, "particles", count, expected)
    }
}
