//! The renumbering of sparse features, in memory proportional to the non-zeros.

use hashbrown::HashMap;

/// A direct table is used if it has at most this many entries per non-zero value.
const MAX_TABLE_ENTRIES_PER_VALUE: usize = 4;

/// A map from feature keys to positive integers.
#[derive(Debug, Clone)]
enum KeyMap {
    /// Indexed by key, with zero for an absent key. It is about three times as fast.
    Table(Vec<u32>),
    Hashed(HashMap<usize, u32>),
}

/// Numbers the keys that occur: first the frequent ones, then the rare ones, each in ascending order.
#[derive(Debug, Clone)]
pub(super) struct FeatureSlots {
    /// The slot plus one.
    map: KeyMap,
    pub(super) frequent_count: usize,
    pub(super) rare_count: usize,
}

impl FeatureSlots {
    /// `keys` has about `value_count` elements, all below `key_limit`. A key is rare if it occurs at
    /// most `max_rare_frequency` times.
    pub(super) fn new(
        keys: impl Iterator<Item = usize>,
        value_count: usize,
        key_limit: usize,
        max_rare_frequency: usize,
    ) -> Self {
        let mut map = if key_limit / MAX_TABLE_ENTRIES_PER_VALUE <= value_count {
            let mut frequencies = vec![0; key_limit];
            keys.for_each(|key| frequencies[key] += 1);
            KeyMap::Table(frequencies)
        } else {
            let mut frequencies = HashMap::new();
            keys.for_each(|key| *frequencies.entry(key).or_default() += 1);
            KeyMap::Hashed(frequencies)
        };
        let entries: Vec<&mut u32> = match &mut map {
            KeyMap::Table(table) => table.iter_mut().filter(|frequency| **frequency > 0).collect(),
            KeyMap::Hashed(map) => {
                let mut entries = Vec::from_iter(map.iter_mut());
                entries.sort_unstable_by_key(|&(&key, _)| key);
                entries.into_iter().map(|(_, frequency)| frequency).collect()
            }
        };
        let (rare, frequent): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|frequency| **frequency as usize <= max_rare_frequency);
        let frequent_count = frequent.len();
        let rare_count = rare.len();
        frequent.into_iter().chain(rare).zip(1..).for_each(|(entry, number)| *entry = number);
        Self { map, frequent_count, rare_count }
    }

    #[inline]
    pub(super) fn get_slot(&self, key: usize) -> Option<u32> {
        let entry = match &self.map {
            KeyMap::Table(table) => table.get(key),
            KeyMap::Hashed(map) => map.get(&key),
        };
        entry?.checked_sub(1)
    }
}
