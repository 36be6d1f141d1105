use std::assert_matches;

use nalgebra::DMatrix;
use widemargin_data::{AsRows, DataError, Row, Rows, Values};

/// The rows (1, 0, 2), (0, 0, 0) and (0, 3, 4).
fn sparse() -> Rows<'static> {
    Rows::sparse(vec![0, 2, 2, 4], vec![0, 2, 1, 2], vec![1.0, 2.0, 3.0, 4.0], 3).unwrap()
}

#[test]
fn the_two_layouts_convert_into_each_other() {
    let dense = Rows::dense(vec![1.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 3.0, 4.0], 3).unwrap();
    assert_eq!(sparse().to_dense(), dense);
    assert_eq!(dense.to_sparse(), sparse());
    assert_eq!((dense.density(), sparse().density()), (4.0 / 9.0, 4.0 / 9.0));
}

#[test]
fn products_and_distances_are_the_same_in_any_pair_of_layouts() {
    let layouts = [sparse().to_dense().into_owned(), sparse()];
    for (a, b) in layouts.iter().flat_map(|a| layouts.iter().map(move |b| (a, b))) {
        assert_eq!(a.row(0).dot(b.row(2)), 8.0);
        assert_eq!(a.row(0).squared_distance(b.row(2)), 1.0 + 9.0 + 4.0);
        assert_eq!(a.row(1).squared_distance(b.row(2)), 25.0);
        assert_eq!((a.row(2).get(0), a.row(2).get(1), a.row(2).get(9)), (0.0, 3.0, 0.0));
    }
}

#[test]
fn selection_follows_the_order_listed() {
    for rows in [sparse().to_dense().into_owned(), sparse()] {
        let picked = rows.select(&[2, 0, 2]);
        assert_eq!(picked.to_dense().values(), [0.0, 3.0, 4.0, 1.0, 0.0, 2.0, 0.0, 3.0, 4.0]);
        assert_eq!(picked.is_sparse(), rows.is_sparse());
    }
}

#[test]
fn a_column_major_matrix_keeps_its_rows() {
    let matrix = DMatrix::from_column_slice(2, 3, &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    let rows = matrix.as_rows().unwrap();
    assert_eq!(rows.values(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(rows.to_matrix(), matrix);
}

#[test]
fn invalid_shapes_and_values_are_rejected_with_their_index() {
    let ragged = vec![vec![1.0, 2.0], vec![3.0]];
    assert_eq!(ragged.as_rows(), Err(DataError::RaggedRow { row: 1, found: 1, expected: 2 }));
    assert_eq!(Rows::dense(vec![1.0; 3], 2), Err(DataError::PartialRow { values: 3, features: 2 }));
    assert_eq!(Rows::dense::<f64>(vec![], 0), Err(DataError::NoFeatures));
    let value = f64::INFINITY;
    let error = DataError::NotFinite { row: 1, feature: 0, value };
    assert_eq!([[1.0, 2.0], [value, 4.0]].as_rows(), Err(error));
    for (offsets, indices) in
        [([0, 2, 2], [1, 1]), ([0, 2, 2], [0, 3]), ([0, 3, 2], [0, 1]), ([0, 1, 1], [0, 1])]
    {
        let rows = Rows::sparse(&offsets[..], &indices[..], vec![1.0, 2.0], 3);
        assert_matches!(rows, Err(DataError::BadSparseRow { .. }), "{offsets:?} {indices:?}");
    }
}

#[test]
fn only_sparse_rows_may_be_narrower_than_the_model() {
    assert_eq!(sparse().check_features(4), Ok(()));
    assert!(sparse().check_features(2).is_err());
    assert!(sparse().to_dense().check_features(4).is_err());
}

#[test]
fn deserialization_validates_like_the_constructors() {
    let saved = serde_json::to_string(&sparse()).unwrap();
    assert_eq!(serde_json::from_str::<Rows>(&saved).unwrap(), sparse());
    assert!(
        serde_json::from_str::<Rows>(&saved.replace("\"features\":3", "\"features\":2")).is_err()
    );
}

#[test]
fn f32_containers_give_the_same_rows() {
    let expected = Rows::dense(vec![1.0, 2.0, 3.0, 4.5], 2).unwrap();
    assert_eq!(vec![vec![1.0_f32, 2.0], vec![3.0, 4.5]].as_rows().unwrap(), expected);
    let matrix = nalgebra::DMatrix::from_row_slice(2, 2, &[1.0_f32, 2.0, 3.0, 4.5]);
    assert_eq!(matrix.as_rows().unwrap(), expected);
    #[cfg(feature = "ndarray")]
    {
        assert_eq!(ndarray::array![[1.0_f32, 2.0], [3.0, 4.5]].as_rows().unwrap(), expected);
        assert_eq!(ndarray::array![[1.0, 3.0], [2.0, 4.5]].t().as_rows().unwrap(), expected);
    }
}

#[test]
fn contiguous_f32_values_are_borrowed() {
    let values = [1.0_f32, 2.0, 3.0, 4.5];
    let is_borrowed = |rows: Rows| matches!(rows.values(), Values::F32(stored) if std::ptr::eq(stored, &values[..]));
    assert!(is_borrowed(Rows::dense(&values[..], 2).unwrap()));
    assert!(is_borrowed(Rows::sparse(&[0, 1, 4][..], &[0, 0, 1, 2][..], &values[..], 3).unwrap()));
    #[cfg(feature = "ndarray")]
    assert!(is_borrowed(
        ndarray::ArrayView2::from_shape((2, 2), &values).unwrap().as_rows().unwrap()
    ));
}

#[test]
fn hash_depends_on_the_values_and_their_features_but_not_on_the_storage() {
    let hash = sparse().row(0).compute_hash();
    assert_eq!(Row::from(&[1.0, -0.0, 2.0]).compute_hash(), hash);
    assert_eq!(Row::from(&[1.0_f32, 0.0, 2.0]).compute_hash(), hash);
    assert_ne!(Row::from(&[2.0, 0.0, 1.0]).compute_hash(), hash);
}
