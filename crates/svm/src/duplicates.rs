//! Detection of duplicate rows.

use hashbrown::HashTable;
use rayon::prelude::*;
use widemargin_data::Rows;

const VALUES_PER_TASK: usize = 1 << 16;

/// For each of `members`, the index in `members` of the first one with the same values and key.
pub(crate) fn find_first_duplicates(
    rows: &Rows,
    members: &[u32],
    get_key: impl Fn(u32) -> u64 + Sync,
) -> Vec<u32> {
    let rows_per_task = VALUES_PER_TASK * rows.len() / rows.values().len().max(1) + 1;
    let hash_member = |&row: &u32| {
        // A key's information may be in either half.
        rows.row(row as usize).compute_hash() ^ get_key(row) ^ get_key(row) >> 32
    };
    let hashes: Vec<u64> =
        members.par_iter().with_min_len(rows_per_task).map(hash_member).collect();

    let mut table = HashTable::with_capacity(members.len());
    let get_hash = |&index: &u32| hashes[index as usize];
    let find_or_insert = |(index, &hash): (u32, &u64)| {
        *table.entry(hash, |other| get_hash(other) == hash, get_hash).or_insert(index).get()
    };
    let mut first_indices: Vec<u32> = (0..).zip(&hashes).map(find_or_insert).collect();

    let are_equal = |a: u32, b: u32| {
        let first = rows.row(a as usize);
        let second = rows.row(b as usize);
        get_key(a) == get_key(b) && first.has_same_values(second)
    };
    // After a hash collision the rows stay separate, which costs only time.
    let candidates = first_indices.par_iter_mut().enumerate().with_min_len(rows_per_task);
    candidates.for_each(|(index, first)| {
        if *first as usize != index && !are_equal(members[index], members[*first as usize]) {
            *first = index as u32;
        }
    });
    first_indices
}
