//! OpenCL C's samplers, and its reads, writes and queries of images.

use rspirv::spirv::{Capability, Dim, ImageOperands, Op};

use super::constant_argument;
use crate::{
    emit::spirv::{
        Operand, Result, Writer,
        body::mistaken_handle,
        refuse,
        types::{Image, Shape},
    },
    ir::Value,
    target::builtins::Extent,
};

fn no_such_overload<T>() -> Result<T> {
    refuse("this image builtin does not take such arguments", "declare it as OpenCL C does")
}

impl<'ir> Writer<'ir> {
    /// Reads OpenCL's bits: whether coordinates are normalised, then the addressing mode, then the filter plus one.
    pub(super) fn sampler(&mut self, call: Value<'ir>) -> Result<Operand> {
        let bits = constant_argument(call, 0)?;
        let operands = [bits >> 1 & 7, bits & 1, (bits >> 4 & 3).saturating_sub(1)];
        if operands[0] > 4 || operands[2] > 1 {
            return refuse(format!("{bits:#x} describes no sampler"), "name one addressing mode and one filter");
        }
        self.binary.declare(Capability::LiteralSampler);
        let ty = self.simple_type(Op::TypeSampler);
        Ok(Operand { id: self.binary.constant(Op::ConstantSampler, ty, &operands), ty })
    }

    /// The first argument of a call.
    fn image(&mut self, call: Value<'ir>) -> Result<(Operand, Image)> {
        let operand = self.operand(call.operand(0))?;
        match self.shape(operand.ty) {
            Shape::Image(image) => Ok((operand, image)),
            Shape::Pointer { .. } => Err(mistaken_handle()),
            _ => no_such_overload(),
        }
    }

    /// The first two arguments of a call, joined.
    pub(super) fn sampled_image(&mut self, call: Value<'ir>) -> Result<Operand> {
        let (image, sampler) = (self.image(call)?.0, self.simple_type(Op::TypeSampler));
        let (sampler, ty) = (self.operand_as(call.operand(1), sampler)?, self.sampled_image_type(image.ty));
        Ok(self.op(Op::SampledImage, ty, &[image.id, sampler.id]))
    }

    /// A mask and its operands, or nothing for an empty mask.
    ///
    /// The image's format decides the sign of a texel. IGC 1.0.12504 cannot link `SignExtend` or `ZeroExtend`.
    fn image_operands(&mut self, mask: ImageOperands, values: &[Value<'ir>]) -> Result<Vec<u32>> {
        let values = values.iter().map(|&value| Ok(self.operand(value)?.id));
        (!mask.is_empty()).then_some(Ok(mask.bits())).into_iter().chain(values).collect()
    }

    pub(super) fn read_image(&mut self, call: Value<'ir>) -> Result<Operand> {
        let (ty, (operand, image), arguments) = (self.ty(call.ty())?, self.image(call)?, call.arguments());
        if arguments[1].ty().primitive_bits().is_some() {
            let mask = match (arguments.len(), image.is_multisampled) {
                (2, false) => ImageOperands::NONE,
                (3, true) => ImageOperands::SAMPLE,
                _ => return no_such_overload(),
            };
            let (place, rest) = (self.operand(arguments[1])?, self.image_operands(mask, &arguments[2..])?);
            return Ok(self.op(Op::ImageRead, ty, &[&[operand.id, place.id], &rest[..]].concat()));
        }

        let first_level = call.ty().context().float().zero();
        let rest = match arguments[2..] {
            [_] => self.image_operands(ImageOperands::LOD, &[first_level])?,
            [_, level] => self.image_operands(ImageOperands::LOD, &[level])?,
            [_, across, down] => self.image_operands(ImageOperands::GRAD, &[across, down])?,
            _ => return no_such_overload(),
        };
        if arguments.len() > 3 {
            self.binary.declare(Capability::ImageMipmap);
        }
        let (sampled, place, texel) =
            (self.sampled_image(call)?, self.operand(arguments[2])?, self.vector(self.scalar(ty), 4));
        let read = self.op(Op::ImageSampleExplicitLod, texel, &[&[sampled.id, place.id], &rest[..]].concat());
        // SPIR-V samples a depth as the first of four channels.
        Ok(if ty == texel { read } else { self.op(Op::CompositeExtract, ty, &[read.id, 0]) })
    }

    pub(super) fn write_image(&mut self, call: Value<'ir>) -> Result<()> {
        let ((image, _), arguments) = (self.image(call)?, call.arguments());
        let [_, place, ref level @ .., texel] = arguments[..] else { return no_such_overload() };
        let mask = if level.is_empty() { ImageOperands::NONE } else { ImageOperands::LOD };
        if !level.is_empty() {
            self.binary.declare(Capability::ImageMipmap);
        }
        let (place, texel, rest) = (self.operand(place)?, self.operand(texel)?, self.image_operands(mask, level)?);
        self.body.code.push(Op::ImageWrite, &[&[image.id, place.id, texel.id], &rest]);
        Ok(())
    }

    /// SPIR-V gives all sizes at once: one for each dimension, and then the number of layers.
    pub(super) fn image_size(&mut self, call: Value<'ir>, extent: Extent) -> Result<Operand> {
        let (ty, (operand, image), word) = (self.ty(call.ty())?, self.image(call)?, self.int(32));
        let dimensions = match image.dim {
            Dim::Dim2D => 2,
            Dim::Dim3D => 3,
            _ => 1,
        };
        let all = self.vector(word, dimensions + u32::from(image.is_arrayed));
        let sizes = if image.dim == Dim::DimBuffer || image.is_multisampled {
            self.op(Op::ImageQuerySize, all, &[operand.id])
        } else {
            let first_level = self.word(0);
            self.op(Op::ImageQuerySizeLod, all, &[operand.id, first_level])
        };
        let lane = match extent {
            Extent::Along(axis) if axis < dimensions => axis,
            Extent::Layers if image.is_arrayed => dimensions,
            Extent::All if self.lanes(ty) == dimensions.next_power_of_two() => {
                // The fourth lane of a 3D image's size is zero.
                let operands = [sizes.id, self.zero(all).id].into_iter().chain(0..self.lanes(ty));
                return Ok(self.op(Op::VectorShuffle, ty, &operands.collect::<Vec<_>>()));
            }
            _ => return no_such_overload(),
        };
        let size = if all == word { sizes } else { self.op(Op::CompositeExtract, word, &[sizes.id, lane]) };
        Ok(self.resized(size, ty, false))
    }

    pub(super) fn image_format(&mut self, call: Value<'ir>, op: Op, first: u32) -> Result<Operand> {
        let ((image, _), word, first) = (self.image(call)?, self.int(32), self.word(first));
        let number = self.op(op, word, &[image.id]);
        Ok(self.op(Op::IAdd, word, &[number.id, first]))
    }
}
