//! An interval of integers, which stands for the machine integers that are congruent to one of them.
//!
//! So one interval serves signed and unsigned readers, and sums and products need not ask whether they wrap.

use crate::ir::IntPredicate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub least: i128,
    pub most: i128,
}

impl Range {
    pub const EMPTY: Self = Self::new(1, 0);

    pub const fn new(least: i128, most: i128) -> Self {
        Self { least, most }
    }

    pub const fn all_unsigned(bits: u32) -> Self {
        Self::new(0, (1 << bits) - 1)
    }

    pub const fn all_signed(bits: u32) -> Self {
        Self::new(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    }

    pub fn is_empty(self) -> bool {
        self.least > self.most
    }

    pub fn is_within(self, other: Self) -> bool {
        self.is_empty() || (other.least <= self.least && self.most <= other.most)
    }

    /// The bounds of its members for a reader whose numbers are `all`.
    pub fn read_as(self, all: Self) -> Self {
        let modulus = all.most - all.least + 1;
        let shift = (self.least - all.least).div_euclid(modulus) * modulus;
        let moved = Self::new(self.least - shift, self.most - shift);
        if moved.is_within(all) { moved } else { all }
    }

    pub fn unsigned(self, bits: u32) -> Self {
        self.read_as(Self::all_unsigned(bits))
    }

    pub fn signed(self, bits: u32) -> Self {
        self.read_as(Self::all_signed(bits))
    }

    pub fn hull(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::new(self.least.min(other.least), self.most.max(other.most)),
        }
    }

    /// The numbers that are in both, as they stand.
    pub fn clamped(self, bounds: Self) -> Self {
        Self::new(self.least.max(bounds.least), self.most.min(bounds.most))
    }

    /// The machine integers that are in both, in the reading that gives the shorter interval.
    pub fn meet(self, other: Self, bits: u32) -> Self {
        let [signed, unsigned] = [Self::signed, Self::unsigned].map(|read| read(self, bits).clamped(read(other, bits)));
        if unsigned.most - unsigned.least < signed.most - signed.least { unsigned } else { signed }
    }

    /// The results of an operation that rises or falls with each operand. `None` if it gives none for some.
    pub fn corners(self, other: Self, operation: impl Fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let pairs = [self.least, self.most].into_iter().flat_map(|left| [(left, other.least), (left, other.most)]);
        let mut results = pairs.map(|(left, right)| operation(left, right).filter(|it| it.unsigned_abs() < 1 << 120));
        results.try_fold(Self::EMPTY, |range, result| Some(range.hull(Self::new(result?, result?))))
    }

    pub fn offset(self, by: i128) -> Self {
        Self::new(self.least + by, self.most + by)
    }

    /// Its members that can pass a comparison with one of `other`.
    pub fn passing(self, predicate: IntPredicate, other: Self, bits: u32) -> Self {
        use IntPredicate::*;
        let all = if predicate.is_signed() { Self::all_signed(bits) } else { Self::all_unsigned(bits) };
        let (own, bounds) = (self.read_as(all), other.read_as(all));
        let passing = match predicate {
            _ if other.is_empty() || self.is_empty() => return Self::EMPTY,
            Eq => other,
            Ne if bounds == Self::new(own.least, own.least) => Self::new(own.least + 1, own.most),
            Ne if bounds == Self::new(own.most, own.most) => Self::new(own.least, own.most - 1),
            Ne => return self,
            Ult | Slt => Self::new(all.least, bounds.most - 1),
            Ule | Sle => Self::new(all.least, bounds.most),
            Ugt | Sgt => Self::new(bounds.least + 1, all.most),
            Uge | Sge => Self::new(bounds.least, all.most),
        };
        self.meet(passing, bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BITS: u32 = 3;

    fn ranges() -> impl Iterator<Item = Range> + Clone {
        (-10..10).flat_map(|least| (least..least + 10).map(move |most| Range::new(least, most)))
    }

    fn holds(range: Range, member: i128) -> bool {
        (range.least..=range.most).any(|it| (it - member) % (1 << BITS) == 0)
    }

    #[test]
    fn no_member_is_lost() {
        use IntPredicate::*;
        for (one, other) in ranges().flat_map(|one| ranges().step_by(7).map(move |other| (one, other))) {
            for (left, right) in (0..8).flat_map(|left| (0..8).map(move |right| (left, right))) {
                if !holds(one, left) || !holds(other, right) {
                    continue;
                }
                let signed = |it: i128| (it + 4) % 8;
                let outcomes = [
                    (Eq, left == right),
                    (Ne, left != right),
                    (Ult, left < right),
                    (Uge, left >= right),
                    (Sle, signed(left) <= signed(right)),
                    (Sgt, signed(left) > signed(right)),
                ];
                for (predicate, is_true) in outcomes {
                    let predicate = if is_true { predicate } else { predicate.inverse() };
                    assert!(holds(one.passing(predicate, other, BITS), left), "{one:?} {predicate:?} {other:?}");
                    assert!(holds(other.passing(predicate.swapped(), one, BITS), right));
                }
            }
        }
    }
}
