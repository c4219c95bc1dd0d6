//! Which loops hold which blocks.

use super::{BlockGraph, Tree};

/// A loop goes by its header, the block that its back edges lead to. A cycle with several entries counts as a loop
/// at the first of them, and may be taken to hold blocks that only lead into it.
pub struct LoopNest {
    /// A block's parent is the header of the innermost loop around it, other than its own.
    tree: Tree,
    is_header: Vec<bool>,
}

impl LoopNest {
    pub fn new(graph: &BlockGraph<'_>) -> Self {
        let (mut parents, mut is_header) = (vec![None; graph.blocks.len()], vec![false; graph.blocks.len()]);
        // Inner loops come first, and each then stands for its blocks, with their ways in.
        let mut outermost: Vec<_> = graph.nodes().collect();
        let mut ways_in = graph.predecessors.clone();
        for header in graph.nodes().rev() {
            let (mut pending, mut entries): (Vec<_>, Vec<_>) = ways_in[header].iter().partition(|&&it| it >= header);
            is_header[header] = !pending.is_empty();
            while let Some(mut node) = pending.pop() {
                while outermost[node] != node {
                    outermost[node] = outermost[outermost[node]];
                    node = outermost[node];
                }
                if node < header {
                    entries.push(node);
                } else if node > header {
                    (parents[node], outermost[node]) = (Some(header), header);
                    pending.append(&mut ways_in[node]);
                }
            }
            ways_in[header] = entries;
        }
        Self { tree: Tree::new(parents), is_header }
    }

    pub fn contains(&self, header: usize, node: usize) -> bool {
        self.tree.covers(header, node)
    }

    /// The header of the innermost loop that holds `node`.
    pub fn innermost(&self, node: usize) -> Option<usize> {
        if self.is_header[node] { Some(node) } else { self.tree.parent(node) }
    }

    /// The header of the outermost loop that an edge leaves.
    pub fn outermost_left(&self, from: usize, to: usize) -> Option<usize> {
        let around = std::iter::successors(self.innermost(from), |&header| self.tree.parent(header));
        around.take_while(|&header| !self.contains(header, to)).last()
    }

    /// For each block, whether it is the header of a loop that holds one of `nodes`.
    pub fn around(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut holds = vec![false; self.is_header.len()];
        for node in nodes {
            let mut next = self.innermost(node);
            while let Some(header) = next.filter(|&header| !holds[header]) {
                holds[header] = true;
                next = self.tree.parent(header);
            }
        }
        holds
    }
}
