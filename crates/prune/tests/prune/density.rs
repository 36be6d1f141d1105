use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use rand::RngExt;
use widemargin_data::seeded_rng;
use widemargin_prune::{Mode, Observer, PruneError, Pruner, Rows, Search};

use crate::datasets::{Distribution, generate_dataset, generate_split_cube};

#[test]
fn default_quotas_follow_the_mean_class_size() {
    for (row_count, expected) in
        [(20, (4, 3)), (569, (19, 15)), (2000, (65, 49)), (16_000, (512, 384))]
    {
        let (rows, labels) = generate_split_cube(row_count, 1);
        let parameters = Pruner::new().parameters(&rows, &labels, None).unwrap();
        assert_eq!((parameters.min_pts, parameters.low_pts), expected);
    }
}

#[test]
fn fifty_thousand_duplicates_thin_to_the_quota_at_a_radius_of_zero() {
    let (rows, labels) = (vec![[0.25, 7.0]; 50_000], vec![0; 50_000]);
    // Visiting the first row removes the others in order, while more than 512 remain.
    let expected: Vec<usize> = [0].into_iter().chain(50_000 - 511..50_000).collect();
    for search in [Search::Scan, Search::Tree] {
        let pruner = Pruner::new().shuffle(false).search(search);
        assert_eq!(pruner.parameters(&rows, &labels, None).unwrap().epsilon, 0.0);
        assert_eq!(pruner.select(&rows, &labels).unwrap().kept, expected);
    }
}

#[test]
fn neighbourhoods_too_large_to_cache_give_the_same_selection() {
    // Every row is in every neighbourhood, so the result is that of duplicates.
    let rows = generate_split_cube(30_000, 2).0;
    let selection = Pruner::new().shuffle(false).epsilon(2.0).select(&rows, &[0; 30_000]).unwrap();
    assert!(selection.kept.into_iter().eq([0].into_iter().chain(30_000 - 511..30_000)));
}

#[test]
fn three_rows_are_all_kept() {
    let selection = Pruner::new().select(&[[0.0], [0.0], [1.0]], &["a", "a", "b"]).unwrap();
    assert_eq!((selection.rows_before(), selection.removed_row_count()), (3, 0));
}

#[test]
fn small_class_inside_a_dense_class_is_kept() {
    let (mut rows, _) = generate_dataset(5000, 3, 1, Distribution::Skewed, 1);
    rows.extend((0..10).map(|index| vec![0.01 + 1e-4 * f64::from(index), 0.5, 0.01]));
    let labels: Vec<bool> = (0..5010).map(|row| row >= 5000).collect();
    for mode in [Mode::Density, Mode::Boundary] {
        let counts = Pruner::new().mode(mode).select(&rows, &labels).unwrap().classes;
        assert!(counts[0].after < 4000);
        assert_eq!((counts[1].class, counts[1].before, counts[1].after), (true, 10, 10));
    }
}

#[test]
fn noisy_duplicates_sorted_by_class_keep_each_majority() {
    let mut rng = seeded_rng(2);
    let mut examples: Vec<(u32, u32)> =
        (0..4000).map(|row| ((row % 2) ^ u32::from(rng.random_bool(0.2)), row % 4)).collect();
    examples.sort_by_key(|&(class, _)| class);
    let rows: Vec<_> =
        examples.iter().map(|(_, group)| [f64::from(group % 2), f64::from(group / 2)]).collect();
    let labels: Vec<u32> = examples.iter().map(|&(class, _)| class).collect();
    let preserves_majorities = |pruner: Pruner| {
        let mut vote_margins = [0; 4];
        for row in pruner.select(&rows, &labels).unwrap().kept {
            let (class, group) = examples[row];
            vote_margins[group as usize] += if class == group % 2 { 1 } else { -1 };
        }
        vote_margins.iter().all(|&margin| margin > 0)
    };
    assert!((0..10).all(|seed| preserves_majorities(Pruner::new().seed(seed))));
    assert!(preserves_majorities(Pruner::new().mode(Mode::Boundary)));
    assert!(!preserves_majorities(Pruner::new().shuffle(false)), "the data must be a hard case");
}

#[test]
fn epsilon_of_equal_distances_is_exact() {
    let rows: Vec<[f64; 2]> =
        (0..2000).map(|row| [f64::from(row / 2), f64::from(row % 2) * 0.1]).collect();
    let parameters = Pruner::new().min_pts(1).parameters(&rows, &[0; 2000], None).unwrap();
    assert_eq!(parameters.epsilon, 0.1);
}

#[test]
fn zero_weight_equals_row_removal() {
    let (mut rows, mut labels) = generate_dataset(900, 3, 2, Distribution::Skewed, 3);
    let weights: Vec<f64> = (0..900).map(|row| if row < 100 { 0.0 } else { 2.5 }).collect();
    (rows[0][0], labels[1]) = (1e300, 77);
    for mode in [Mode::Density, Mode::Boundary] {
        let pruner = Pruner::new().mode(mode);
        let weighted = pruner.select_weighted(&rows, &labels, &weights).unwrap();
        let reduced = pruner.select(&rows[100..], &labels[100..]).unwrap();
        assert!(reduced.removed_row_count() > 0);
        assert_eq!(weighted.method, reduced.method);
        assert!(weighted.kept.into_iter().eq(reduced.kept.into_iter().map(|row| row + 100)));
    }
}

#[test]
fn selection_depends_on_the_seed_and_not_on_the_thread_count() {
    let (rows, labels) = generate_dataset(3000, 4, 3, Distribution::Skewed, 4);
    for mode in [Mode::Density, Mode::Boundary] {
        let select = |seed, thread_count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
            pool.install(|| Pruner::new().mode(mode).seed(seed).select(&rows, &labels).unwrap())
        };
        assert_eq!(select(1, 1), select(1, 3));
        assert_ne!(select(1, 1), select(2, 1));
    }
}

#[test]
fn unused_sparse_features_are_not_allocated() {
    let indices = vec![5, 5, 3_999_999_999];
    let rows = Rows::sparse(vec![0, 1, 2, 3], indices, vec![1.0, 2.0, 1.0], 4_000_000_000).unwrap();
    let neighbourhoods =
        Pruner::new().epsilon(1.0).neighbourhoods(&rows, &[0, 0, 1], None).unwrap();
    assert_eq!(neighbourhoods.of(0).unwrap().members(), [0, 1]);
    assert!(neighbourhoods.of(3).is_none());
}

#[test]
fn observer_can_cancel_at_any_stage() {
    let (rows, labels) = generate_dataset(3000, 3, 2, Distribution::Skewed, 5);
    for cancel_fraction in [0.2, 0.5, 0.75] {
        let last_fraction = Arc::new(Mutex::new(0.0_f64));
        let reported = Arc::clone(&last_fraction);
        let observer = Observer::new(move |progress| {
            *reported.lock().unwrap() = progress.fraction_complete;
            if progress.fraction_complete < cancel_fraction {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let result = Pruner::new().observer(observer).select(&rows, &labels);
        assert_eq!(result, Err(PruneError::Cancelled));
        assert!(*last_fraction.lock().unwrap() < 1.0);
    }
}
