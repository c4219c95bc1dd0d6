//! Reads the declarations in clang's `opencl-c.h`.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::values::Scalar;
use crate::Tool;

/// The extensions of other vendors; Intel's motion estimation, which no GPU since Gen12 has; and the timing of a
/// kernel's own launches, which IGC leaves to a driver that has them.
const LEFT_OUT: [&str; 5] = ["amd_", "arm_", "intel_sub_group_avc_", "intel_sub_group_ime_", "capture_event_"];

const WRITES_TO_A_LEVEL: &str = "writes to a mipmap's level";
const GRADIENTS_IN_3D: &str = "gradients in three dimensions";

/// Whether `spirv-val` refuses the only form of these overloads that IGC links.
pub(super) fn is_disputed(family: &str, complaint: &str) -> bool {
    [(WRITES_TO_A_LEVEL, "Operand Lod"), (GRADIENTS_IN_3D, "Operand Grad")]
        .iter()
        .any(|it| it.0 == family && complaint.contains(it.1))
}

/// One declaration.
#[derive(Clone, Debug)]
pub struct Overload {
    /// The function's name.
    pub name: String,
    /// The declaration without its attributes.
    pub text: String,
    pub(super) declaration: String,
    pub(super) standard: &'static str,
    pub(super) result: Type,
    pub(super) parameters: Vec<Type>,
}

#[derive(Clone, Debug)]
pub(super) struct Type {
    /// Such as `float4` or `read_only image2d_t`: what a pointer points to, without qualifiers.
    pub name: String,
    /// The space of a pointer, which is empty if the declaration names none.
    pub space: Option<&'static str>,
    pub is_const: bool,
}

impl Type {
    fn parse(text: &str) -> Result<Self> {
        let (is_pointer, implied) = (text.contains(['*', '[']), if text.contains('[') { "private" } else { "" });
        let text = text.replace("unsigned ", "u").replace(['*', '['], " ");
        let words: Vec<_> = text.split_whitespace().map(|word| word.trim_start_matches("__")).collect();
        let space = ["global", "local", "private", "constant"].into_iter().find(|space| words.contains(space));
        let is_qualifier = |word: &&&str| ["const", "volatile"].contains(word) || Some(**word) == space;
        let mut rest = words.iter().filter(|word| !is_qualifier(word));
        let mut name = rest.next().with_context(|| format!("`{text}` is no type"))?.to_string();
        if name.starts_with("read_") || name.starts_with("write_") {
            name = format!("{name} {}", rest.next().context("an image")?);
        }
        Ok(Self { name, space: is_pointer.then_some(space.unwrap_or(implied)), is_const: words.contains(&"const") })
    }

    /// The element and the lanes of the number that this is or points to.
    pub fn number(&self) -> Option<(Scalar, usize)> {
        let name = match self.name.trim_start_matches("atomic_") {
            "size_t" | "uintptr_t" => "ulong",
            "ptrdiff_t" | "intptr_t" => "long",
            "flag" => "int",
            "bool" => "uchar",
            "cl_mem_fence_flags" => "uint",
            name => name,
        };
        let element = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        Some((Scalar::named(element)?, name[element.len()..].parse().unwrap_or(1)))
    }
}

impl Overload {
    fn parse(declaration: &str, standard: &'static str) -> Result<Self> {
        let words = declaration.split_whitespace().filter(|word| !word.starts_with("__attribute__"));
        let text = words.collect::<Vec<_>>().join(" ");
        let (head, parameters) = text.trim_end_matches(')').split_once('(').context("no parameters")?;
        let (result, name) = head.trim().rsplit_once(' ').context("no result")?;
        let parameters = parameters.split(',').filter(|it| !matches!(it.trim(), "" | "void"));
        Ok(Self {
            name: name.to_owned(),
            result: Type::parse(result)?,
            parameters: parameters.map(Type::parse).collect::<Result<_>>()?,
            declaration: declaration.to_owned(),
            standard,
            text,
        })
    }

    /// Whether it gives or writes numbers, and takes nothing but numbers, their addresses and the modes of atomics.
    pub fn has_value(&self) -> bool {
        let is_plain = |ty: &Type| ty.number().is_some() || ty.name.starts_with("memory_");
        let writes = self.parameters.iter().any(|ty| ty.space.is_some() && !ty.is_const);
        let gives = self.result.number().is_some() || (self.result.name == "void" && writes);
        gives && self.parameters.iter().all(is_plain) && !self.name.starts_with("clock_")
    }

    /// The lanes of its longest vector, or 1.
    pub fn lanes(&self) -> usize {
        self.parameters.iter().chain([&self.result]).filter_map(Type::number).map(|it| it.1).max().unwrap_or(1)
    }

    /// Overloads that a compiler may lack are kept apart from the others, by their extension.
    pub(super) fn family(&self) -> Option<&'static str> {
        const STARTS: &str = "atom bit_reverse bitfield dot_ clock_ intel_convert intel_sub_group_block intel_ \
            sub_group_non_uniform sub_group_clustered_rotate sub_group_rotate sub_group_clustered sub_group_shuffle \
            sub_group_ get_sub_group work_group_ ndrange";
        if self.name.starts_with("write_image") && self.parameters.len() == 4 {
            return Some(WRITES_TO_A_LEVEL);
        }
        if self.text.contains("image3d_t") && self.parameters.len() == 5 {
            return Some(GRADIENTS_IN_3D);
        }
        if self.text.contains("read_write") && (self.text.contains("sampler_t") || self.text.contains("msaa")) {
            return Some("rare reads");
        }
        let is_integer_dot = self.name == "dot" && self.parameters[0].name.contains("char");
        STARTS.split_whitespace().find(|start| self.name.starts_with(start) || (is_integer_dot && *start == "dot_"))
    }
}

/// The overloads of OpenCL C 2.0, and then those of 1.2 that take a pointer into a named space in place of a generic one.
pub fn all() -> Result<Vec<Overload>> {
    let (mut overloads, mut seen) = (Vec::new(), BTreeSet::new());
    for standard in ["CL2.0", "CL1.2"] {
        let clang = Tool::new("clang-22").args(["-x", "cl", "-target", "spirv64", "-E", "-P", "-cl-no-stdinc"]);
        let header =
            clang.args(["-include", "opencl-c.h", &format!("-cl-std={standard}"), "-"]).stdin("").run()?.text();
        let code = header.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join(" ");
        for declaration in code.split(';').filter(|it| it.contains("overloadable")) {
            let overload = Overload::parse(declaration.trim(), standard).with_context(|| declaration.to_owned())?;
            if !LEFT_OUT.iter().any(|start| overload.name.starts_with(start)) && seen.insert(overload.text.clone()) {
                overloads.push(overload);
            }
        }
    }
    overloads.sort_by_key(|overload| (overload.standard, overload.family(), overload.has_value()));
    Ok(overloads)
}
