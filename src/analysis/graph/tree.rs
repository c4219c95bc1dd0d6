//! A forest over numbered nodes that tells in constant time whether one is above another.

use std::ops::Range;

pub struct Tree {
    parents: Vec<Option<usize>>,
    depths: Vec<usize>,
    /// The positions that each node and those below it have in a walk from the roots.
    spans: Vec<Range<usize>>,
}

impl Tree {
    pub fn new(parents: Vec<Option<usize>>) -> Self {
        let (mut children, mut pending) = (vec![Vec::new(); parents.len()], Vec::new());
        for (node, parent) in parents.iter().enumerate() {
            parent.map_or(&mut pending, |parent| &mut children[parent]).push(node);
        }
        let (mut depths, mut spans, mut walk) = (vec![0; parents.len()], vec![0..0; parents.len()], Vec::new());
        while let Some(node) = pending.pop() {
            depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
            spans[node] = walk.len()..walk.len() + 1;
            walk.push(node);
            pending.extend(&children[node]);
        }
        for (node, parent) in walk.into_iter().rev().filter_map(|node| Some((node, parents[node]?))) {
            spans[parent].end = spans[parent].end.max(spans[node].end);
        }
        Self { parents, depths, spans }
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.parents[node]
    }

    pub fn depth(&self, node: usize) -> usize {
        self.depths[node]
    }

    /// Sorted by this, the nodes below a node follow it directly.
    pub fn position(&self, node: usize) -> usize {
        self.spans[node].start
    }

    /// Whether `node` is `top` or below it.
    pub fn covers(&self, top: usize, node: usize) -> bool {
        self.spans[top].contains(&self.position(node))
    }

    /// The lowest node that covers all of `nodes`.
    pub fn common_ancestor(&self, nodes: impl IntoIterator<Item = usize>) -> Option<usize> {
        let mut nodes = nodes.into_iter();
        let first = nodes.next()?;
        nodes.try_fold(first, |top, node| {
            std::iter::successors(Some(top), |&top| self.parent(top)).find(|&top| self.covers(top, node))
        })
    }
}
