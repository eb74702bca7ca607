//! A table from nodes to numbers. A `BTreeMap` would add several kilobytes to every program.

use alloc::vec::Vec;
use core::{mem, ptr};

use super::node::Node;

/// Open addressing by a node's address. It is at most half full, so a search always ends.
#[derive(Default)]
pub(crate) struct NodeNumbers {
    /// An address and its number; the address is 0 in a free slot. The length is a power of two.
    slots: Vec<(usize, usize)>,
    len: usize,
}

impl NodeNumbers {
    /// Returns the number of `node`, which becomes `number` if it has none yet.
    #[inline(never)]
    pub(crate) fn get_or_insert(&mut self, node: &Node, number: usize) -> usize {
        if 2 * self.len >= self.slots.len() {
            let larger = alloc::vec![(0, 0); (2 * self.slots.len()).max(8)];
            for entry in mem::replace(&mut self.slots, larger) {
                if entry.0 != 0 {
                    *self.slot_for(entry.0) = entry;
                }
            }
        }
        let address = ptr::from_ref(node).addr();
        match self.slot_for(address) {
            free @ (0, _) => *free = (address, number),
            (_, known) => return *known,
        }
        self.len += 1;
        number
    }

    /// Returns the slot that has `address`, or the free one where it belongs.
    fn slot_for(&mut self, address: usize) -> &mut (usize, usize) {
        // Nodes lie at regular distances, which one multiplication alone can turn into clusters.
        let mix = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mask = self.slots.len() - 1;
        let mut index = (mix(mix(address as u64)) >> 32) as usize & mask;
        while ![0, address].contains(&self.slots[index].0) {
            index = (index + 1) & mask;
        }
        &mut self.slots[index]
    }
}
