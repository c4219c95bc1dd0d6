//! Dominators, by the method of Lengauer and Tarjan. petgraph's takes quadratic time on a chain of early exits.

use super::{Edges, Tree, reversed};

/// The tree in which each node's parent is its immediate dominator. A node that `root` does not reach has none.
pub fn dominators(edges: &Edges, root: usize) -> Tree {
    // From here on, nodes go by their position in a depth-first walk.
    let (mut walk, mut callers, mut positions) = (Vec::new(), Vec::new(), vec![None; edges.len()]);
    let mut pending = vec![(root, 0)];
    while let Some((node, caller)) = pending.pop() {
        if positions[node].is_none() {
            positions[node] = Some(walk.len());
            pending.extend(edges[node].iter().map(|&next| (next, walk.len())));
            walk.push(node);
            callers.push(caller);
        }
    }

    let (sources, all) = (reversed(edges), 0..walk.len());
    let mut forest = Forest { links: vec![None; walk.len()], best: all.clone().collect(), semi: all.clone().collect() };
    let (mut dominator, mut waiting) = (vec![0; walk.len()], vec![Vec::new(); walk.len()]);
    for at in all.clone().skip(1).rev() {
        for source in sources[walk[at]].iter().filter_map(|&source| positions[source]) {
            let best = forest.best_above(source);
            forest.semi[at] = forest.semi[at].min(forest.semi[best]);
        }
        waiting[forest.semi[at]].push(at);
        forest.links[at] = Some(callers[at]);
        for node in std::mem::take(&mut waiting[callers[at]]) {
            let best = forest.best_above(node);
            dominator[node] = if forest.semi[best] < forest.semi[node] { best } else { callers[at] };
        }
    }
    let mut parents = vec![None; edges.len()];
    for at in all.skip(1) {
        if dominator[at] != forest.semi[at] {
            dominator[at] = dominator[dominator[at]];
        }
        parents[walk[at]] = Some(walk[dominator[at]]);
    }
    Tree::new(parents)
}

/// The part of the walk's tree that has been dealt with.
struct Forest {
    links: Vec<Option<usize>>,
    /// The node with the earliest semidominator among those that a link skips.
    best: Vec<usize>,
    semi: Vec<usize>,
}

impl Forest {
    /// The node with the earliest semidominator on the way from `node` to just below its root. Shortens that way.
    fn best_above(&mut self, node: usize) -> usize {
        let step = |&node: &usize| self.links[node].filter(|&above| self.links[above].is_some());
        let way: Vec<_> = std::iter::successors(Some(node), step).collect();
        for pair in way.windows(2).rev() {
            let (below, above) = (pair[0], pair[1]);
            if self.semi[self.best[above]] < self.semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.links[below] = self.links[above];
        }
        self.best[node]
    }
}

#[cfg(test)]
mod tests {
    use super::{super::reached, *};

    #[test]
    fn a_dominator_is_a_node_whose_removal_cuts_another_off() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let count = random.usize(2..14);
            let mut targets = |_| (0..random.usize(1..4)).map(|_| random.usize(1..count)).collect();
            let edges: Edges = (0..count).map(&mut targets).collect();
            let (tree, is_live) = (dominators(&edges, 0), reached(&edges, [0]));
            for top in (0..count).filter(|&node| is_live[node]) {
                let mut without = edges.clone();
                without[top].clear();
                let stays = reached(&without, [0]);
                for node in (0..count).filter(|&node| is_live[node] && node != top) {
                    assert_eq!(tree.covers(top, node), !stays[node], "{top} and {node} in {edges:?}");
                }
            }
        }
    }
}
