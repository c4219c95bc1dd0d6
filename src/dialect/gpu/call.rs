//! One use of a row, and the words of its name that change any operation alike.

use std::{cell::OnceCell, ops::Index};

use crate::{
    ir::{Builder, Type, TypeKind, Value},
    rebuild::{arithmetic::float::Format, term::Term},
    target::legal::Obstacle,
};

/// Some names, their signature, and what they build.
pub struct Row(pub &'static str, pub &'static str, pub for<'a> fn(&Call<'a>) -> Term<'a>);

/// Indexing gives an argument.
pub struct Call<'a> {
    pub builder: &'a Builder<'a>,
    pub name: String,
    pub arguments: Vec<Term<'a>>,
    pub result: Type<'a>,
    refusal: OnceCell<Obstacle>,
}

impl<'a> Index<usize> for Call<'a> {
    type Output = Term<'a>;

    fn index(&self, index: usize) -> &Term<'a> {
        &self.arguments[index]
    }
}

impl<'a> Call<'a> {
    pub fn new(builder: &'a Builder<'a>, name: &str, arguments: &[Value<'a>], result: Type<'a>) -> Self {
        let arguments = arguments.iter().map(|&value| Term { builder, value }).collect();
        Self { builder, name: name.to_owned(), arguments, result, refusal: OnceCell::new() }
    }

    /// Builds the result. Where both it and the first argument are vectors, each lane is built alone.
    pub fn build(mut self, row: &Row) -> Result<Value<'a>, Obstacle> {
        let lanes =
            self.result.lanes().filter(|&lanes| self.arguments.first().and_then(|it| it.ty().lanes()) == Some(lanes));
        let Some(lanes) = lanes else {
            self.arguments = self.arguments.iter().map(|&argument| self.flushed(argument)).collect();
            let mut result = row.2(&self);
            if result.ty().lanes().is_some() && result.ty().element().float_bits().is_some() {
                let lanes = (0..result.ty().member_count()).map(|lane| self.finished(result.member(lane)).value);
                result = result.with(self.builder.assemble(result.ty(), &lanes.collect::<Vec<_>>()));
            }
            let result = self.finished(result).value;
            return self.refusal.into_inner().map_or(Ok(result), Err);
        };
        let lane = |lane| {
            let of_lane = |it: &Term<'a>| if it.ty().lanes() == Some(lanes) { it.member(lane) } else { *it }.value;
            let arguments: Vec<_> = self.arguments.iter().map(of_lane).collect();
            Self::new(self.builder, &self.name, &arguments, self.result.element()).build(row)
        };
        let results = (0..lanes.into()).map(lane).collect::<Result<Vec<_>, _>>()?;
        Ok(self.builder.assemble(results[0].ty().vector(lanes), &results))
    }

    /// `ftz` takes denormals as zero. A conversion does so only on its side that is `float`.
    fn flushed(&self, value: Term<'a>) -> Term<'a> {
        let is_single = |ty: Type<'_>| ty.kind() == TypeKind::Float;
        let has_single = is_single(self.result) || self.arguments.iter().any(|it| is_single(it.ty()));
        if !self.has("ftz") || !value.is_float() || is_single(value.ty()) != has_single {
            return value;
        }
        let (format, bits) = (Format::of(value.ty()), value.bits());
        let is_tiny = (bits & (format.sign() - 1)).below(1i128 << format.fraction_bits);
        bits.unless(is_tiny, bits & format.sign()).reinterpret(value.ty())
    }

    fn finished(&self, result: Term<'a>) -> Term<'a> {
        if !result.is_float() {
            return result;
        }
        let mut result = self.flushed(result);
        if self.has("satfinite") {
            let greatest = (result.bits() - 1).reinterpret(result.ty());
            result = result.unless(result.abs().eq(f64::INFINITY), greatest);
        }
        if self.has("relu") {
            result = result.unless(result.le(0.0), 0.0);
        }
        if self.has("sat") { saturate(result) } else { result }
    }

    /// The parts of the name.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.name.split(['.', '_']).filter(|word| !word.is_empty())
    }

    pub fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    /// The meaning of the first word of the name that `choices` lists.
    pub fn choose<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        self.words().find_map(|word| choices.iter().find(|(own, _)| *own == word)).map(|&(_, meaning)| meaning)
    }

    pub fn term(&self, value: Value<'a>) -> Term<'a> {
        Term { builder: self.builder, value }
    }

    pub fn int(&self, value: u32) -> Term<'a> {
        self.term(self.builder.int(32, value))
    }

    pub fn truth(&self, value: bool) -> Term<'a> {
        self.term(self.builder.int(1, value))
    }

    /// What a row with no result gives.
    pub fn nothing(&self) -> Term<'a> {
        self.int(0)
    }

    /// An integer, widened with zeros or cut to the type of the result.
    pub fn fit(&self, value: Term<'a>) -> Term<'a> {
        self.result.int_bits().map_or(value, |bits| value.resize(bits, false))
    }

    /// `value`, with `flag` beside it if the result is a struct.
    pub fn with_flag(&self, value: Term<'a>, flag: Term<'a>) -> Term<'a> {
        if !self.result.is_aggregate() {
            return value;
        }
        let pair = self.builder.context().structure(&[value.ty(), flag.ty()], false);
        self.term(self.builder.assemble(pair, &[value.value, flag.value]))
    }

    /// Makes the call an error, for what only its arguments show.
    pub fn refuse(&self, what: &str, remedy: &'static str) -> Term<'a> {
        self.refusal.get_or_init(|| Obstacle::of(format!("`{}` cannot be translated {what}", self.name), remedy));
        self.nothing()
    }
}

/// Clamps to the range from +0 to 1. A NaN gives 0.
pub fn saturate(value: Term<'_>) -> Term<'_> {
    value.unless(value.gt(1.0), 1.0).unless(!value.gt(0.0), 0.0)
}
