//! A small cache whose missing entries are computed in parallel.

use rayon::prelude::*;

use crate::Error;

/// Its few keys hold floats, so they are compared one by one.
#[derive(Debug)]
pub(super) struct Memo<Key, Value> {
    entries: Vec<(Key, Value)>,
}

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<Key: PartialEq + Copy + Send + Sync, Value: Send + Sync> Memo<Key, Value> {
    pub(super) fn get(&self, key: Key) -> Result<&Value, Error> {
        let entry = self.entries.iter().find(|entry| entry.0 == key);
        entry
            .map(|entry| &entry.1)
            .ok_or_else(|| Error::Executor("a request was not prepared".into()))
    }

    /// Computes the value of each of `keys` that has none. `compute` may read the existing entries.
    pub(super) fn fill(
        &mut self,
        keys: &[Key],
        compute: impl Fn(&Self, Key) -> Result<Value, Error> + Sync,
    ) -> Result<(), Error> {
        let mut missing = deduplicate(keys);
        missing.retain(|&key| self.get(key).is_err());
        let entries =
            missing.into_par_iter().with_max_len(1).map(|key| Ok((key, compute(self, key)?)));
        let entries: Vec<(Key, Value)> = entries.collect::<Result<_, Error>>()?;
        self.entries.extend(entries);
        Ok(())
    }

    /// Drops every entry but those of `keys`.
    pub(super) fn retain(&mut self, keys: &[Key]) {
        self.entries.retain(|entry| keys.contains(&entry.0));
    }
}

pub(super) fn deduplicate<Key: PartialEq + Copy>(keys: &[Key]) -> Vec<Key> {
    let first_occurrences =
        keys.iter().enumerate().filter(|(index, key)| !keys[..*index].contains(key));
    first_occurrences.map(|(_, &key)| key).collect()
}
