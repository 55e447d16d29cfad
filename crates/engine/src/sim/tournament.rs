//! The least of many changing values, in logarithmic time.

#[derive(Clone)]
pub(super) struct Tournament<T> {
    /// The second half holds the entrants; each place in the first holds the lesser of its two children.
    tree: Vec<T>,
}

impl<T: Copy + Ord> Tournament<T> {
    pub fn new(entrants: usize, each: T) -> Self {
        Self { tree: vec![each; 2 * entrants] }
    }

    pub fn least(&self) -> T {
        self.tree[1]
    }

    #[inline(never)]
    pub fn set(&mut self, entrant: usize, mut value: T) {
        let tree = self.tree.as_mut_slice();
        let mut place = tree.len() / 2 + entrant;
        while place > 1 {
            tree[place] = value;
            value = std::hint::select_unpredictable(value < tree[place ^ 1], value, tree[place ^ 1]);
            place /= 2;
        }
        tree[1] = value;
    }
}
