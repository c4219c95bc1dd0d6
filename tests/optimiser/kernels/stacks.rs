// Recursions whose depth counts down, counts up and halves, and tables that live one after the other.

fn tally(words: &[u32; 48], seed: u32) -> u32 {
    let mut counts = [0u32; 256];
    words.iter().for_each(|&word| counts[(word ^ seed) as usize % 256] ^= word);
    counts[(words[1] ^ seed) as usize % 256]
}

fn down(words: &[u32; 48], depth: u32) -> u32 {
    if depth == 0 { tally(words, 1) } else { down(words, depth - 1).rotate_left(depth) ^ tally(words, depth) }
}

fn up(seed: u32, depth: usize) -> u32 {
    if depth >= 5 { seed } else { up(seed ^ 5, depth + 1).wrapping_mul(3) ^ up(seed >> 1, depth + 1) }
}

fn halve(words: &[u32]) -> u32 {
    match words {
        [] => 0,
        [word] => *word,
        _ => halve(&words[..words.len() / 2]).rotate_left(1) ^ words[words.len() - 1],
    }
}

pub fn run(words: &mut [u32; 48]) {
    words[4] = down(words, words[0] % 8);
    words[5] = up(words[2], 0) ^ tally(words, 9);
    words[6] = halve(words) ^ tally(words, 3);
}
