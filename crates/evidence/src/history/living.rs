//! The objects that a run of entries leaves alive.

use std::collections::{BTreeMap, HashMap};

use super::entry::{Change, Deed, Entry, agree};

/// An address may hold several objects: unnamed workspaces share addresses, and lost state doubles objects.
#[derive(Default)]
pub(super) struct Living {
    by_address: BTreeMap<String, Vec<Change>>,
    /// Where each type and id was last seen, to follow a `state mv`, which no plan shows.
    last_address: HashMap<(String, String), String>,
}

impl Living {
    pub fn after<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut living = Self::default();
        entries.into_iter().for_each(|entry| living.apply(&entry.changes));
        living
    }

    fn apply(&mut self, changes: &[Change]) {
        // All leave before any arrives, since moves may swap addresses.
        let known: Vec<_> = changes.iter().map(|change| self.take(change)).collect();
        for (change, known) in changes.iter().zip(known) {
            if matches!(change.action, Deed::Delete | Deed::Forget) {
                continue;
            }
            let id = change.id.clone().or(known.and_then(|known| known.id));
            if let Some(id) = &id {
                self.last_address.insert((change.resource_type.clone(), id.clone()), change.address.clone());
            }
            let object = Change { action: Deed::Seen, from: None, id, values: Vec::new(), ..change.clone() };
            self.by_address.entry(change.address.clone()).or_default().push(object);
        }
    }

    fn take(&mut self, change: &Change) -> Option<Change> {
        let moved = change.id.clone().and_then(|id| self.last_address.get(&(change.resource_type.clone(), id)));
        let moved = moved.filter(|_| change.action == Deed::Seen);
        [change.from.as_ref(), Some(&change.address), moved].into_iter().flatten().find_map(|address| {
            let objects = self.by_address.get_mut(address)?;
            let position = objects.iter().rposition(|object| same_object(object, change))?;
            Some(objects.remove(position))
        })
    }

    /// Whether a `seen` entry would add nothing.
    pub fn knows(&self, seen: &Change) -> bool {
        let objects = self.by_address.get(&seen.address);
        seen.from.is_none()
            && objects.is_some_and(|all| all.iter().any(|one| one.id == seen.id && one.name == seen.name))
    }

    pub fn into_changes(self) -> Vec<Change> {
        self.by_address.into_values().flatten().collect()
    }
}

fn same_object(object: &Change, change: &Change) -> bool {
    match (&object.id, &change.id) {
        (Some(one), Some(other)) => one == other,
        // An update may be what renames it.
        _ => change.action == Deed::Update || agree(object.name.as_deref(), change.name.as_deref()),
    }
}
