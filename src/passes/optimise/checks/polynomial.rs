//! An index as a sum of products, so that the distance between two indices shows.

use std::collections::BTreeMap;

use crate::ir::{Builder, Map, Opcode, Type, Value};

const DEPTH: usize = 5;
const MOST_TERMS: usize = 12;
const MOST_FACTORS: usize = 3;

/// The numbers of some [`Atoms`], in rising order. With none it is 1.
pub type Product = Vec<usize>;
/// Each product with its coefficient. The sum wraps as the index does.
pub type Polynomial = BTreeMap<Product, i64>;

/// The values that are not taken apart, numbered in the order in which they were met.
#[derive(Default)]
pub struct Atoms<'ir> {
    values: Vec<Value<'ir>>,
    numbers: Map<Value<'ir>, usize>,
}

impl<'ir> Atoms<'ir> {
    pub fn expand(&mut self, index: Value<'ir>) -> Polynomial {
        self.within(index, DEPTH)
    }

    /// The factors of a product.
    pub fn of(&self, product: &Product) -> impl Iterator<Item = Value<'ir>> {
        product.iter().map(|&number| self.values[number])
    }

    pub fn build(&self, builder: &Builder<'ir>, sum: &Polynomial, ty: Type<'ir>) -> Value<'ir> {
        let term = |(product, &times)| self.of(product).fold(ty.constant(times), |all, next| builder.mul(all, next));
        sum.iter().map(term).fold(ty.zero(), |total, term| builder.add(total, term))
    }

    fn within(&mut self, value: Value<'ir>, depth: usize) -> Polynomial {
        if let Some(number) = value.as_signed() {
            return constant(number);
        }
        let is_small = |sum: &Polynomial| sum.len() <= MOST_TERMS && sum.keys().all(|it| it.len() <= MOST_FACTORS);
        let expanded = (depth > 0 && value.is_instruction()).then(|| self.take_apart(value, depth - 1));
        expanded.flatten().filter(is_small).unwrap_or_else(|| {
            let number = *self.numbers.entry(value).or_insert(self.values.len());
            self.values.extend((number == self.values.len()).then_some(value));
            Polynomial::from([(vec![number], 1)])
        })
    }

    fn take_apart(&mut self, value: Value<'ir>, depth: usize) -> Option<Polynomial> {
        let opcode = value.opcode().filter(|opcode| opcode.is_integer_binary())?;
        let (left, right) = (value.operand(0), value.operand(1));
        let only_adds = |bits: u64| bits.checked_shr(left.known_trailing_zeros(value.module())).unwrap_or(0) == 0;
        let mut expand = |operand| self.within(operand, depth);
        Some(match opcode {
            Opcode::Add => sum(expand(left), expand(right)),
            Opcode::Or if right.as_unsigned().is_some_and(only_adds) => sum(expand(left), expand(right)),
            Opcode::Sub => sum(expand(left), product(&expand(right), &constant(-1))),
            Opcode::Mul => product(&expand(left), &expand(right)),
            Opcode::Shl => product(&constant(1 << right.as_unsigned().filter(|&by| by < 63)?), &expand(left)),
            _ => return None,
        })
    }
}

fn constant(number: i64) -> Polynomial {
    sum(Polynomial::new(), [(Product::new(), number)])
}

fn sum(mut total: Polynomial, terms: impl IntoIterator<Item = (Product, i64)>) -> Polynomial {
    for (product, coefficient) in terms {
        let own = total.entry(product).or_default();
        *own = own.wrapping_add(coefficient);
    }
    total.retain(|_, coefficient| *coefficient != 0);
    total
}

fn product(left: &Polynomial, right: &Polynomial) -> Polynomial {
    let pairs = left.iter().flat_map(|left| right.iter().map(move |right| (left, right)));
    let terms = pairs.map(|((these, this), (those, that))| {
        let mut factors = [&these[..], those].concat();
        factors.sort_unstable();
        (factors, this.wrapping_mul(*that))
    });
    sum(Polynomial::new(), terms)
}
