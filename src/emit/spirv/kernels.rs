//! Entry points: their execution modes, and what a driver can tell a host about their arguments.

use rspirv::{
    dr,
    spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, SourceLanguage},
};

use super::{Id, Operand, Result, Writer, contraction::Stance, refuse};
use crate::{
    ir::{Function, Map, Set, Slot, Type, TypeKind, Value},
    target::{
        decorations::{literals, string_words},
        features::Feature,
    },
};

/// The modes of a kernel, each once, with their operands.
type Modes = Vec<(ExecutionMode, Vec<u32>)>;

impl<'ir> Writer<'ir> {
    /// IGC chooses the rules for work-groups and generic pointers by this version.
    pub(super) fn source_language(&mut self) {
        let version = |node: Value<'_>| match numbers(node)?[..] {
            [major @ ..10, minor @ ..10, ..] => Some(major * 100_000 + minor * 1000),
            _ => None,
        };
        let operands = match self.module.named_metadata("opencl.ocl.version").into_iter().filter_map(version).max() {
            Some(version) => [SourceLanguage::OpenCL_C as u32, version],
            None => [SourceLanguage::OpenCL_CPP as u32, 100_000],
        };
        self.binary.sources.push(Op::Source, &[&operands]);
    }

    /// Makes the function with this id and these parameters an entry point.
    pub(super) fn make_launchable(&mut self, kernel: Function<'ir>, id: Id, parameters: &[Operand]) {
        self.binary.name(id, &kernel.name());
        self.describe_arguments(kernel, parameters);
        self.register_file(kernel, id);
        self.body.kernels.push((kernel, id));
    }

    fn describe_arguments(&mut self, kernel: Function<'ir>, parameters: &[Operand]) {
        let texts = |kind| {
            let texts =
                kernel.attachment_list(kind).into_iter().map(Value::metadata_string).collect::<Option<Vec<_>>>();
            texts.filter(|texts| texts.len() == parameters.len() && !texts.is_empty())
        };
        let (names, qualifiers) = (texts("kernel_arg_name"), texts("kernel_arg_type_qual"));
        for (index, parameter) in parameters.iter().enumerate() {
            let name = names.as_ref().map_or_else(|| kernel.parameter(index).name(), |names| names[index].clone());
            self.binary.name(parameter.id, &name);
            if qualifiers.as_ref().is_some_and(|all| all[index].contains("volatile")) {
                self.decorate(parameter.id, Decoration::Volatile, &[]);
            }
        }
        // SPIR-V's types have no sign, name or `const`. Intel's drivers read those from strings of this form, which
        // they take apart at dots and at commas.
        let name = kernel.name();
        for kind in ["kernel_arg_type", "kernel_arg_type_qual"].into_iter().filter(|_| !name.contains('.')) {
            if let Some(texts) = texts(kind).filter(|texts| texts.iter().all(|text| is_one_item(text))) {
                self.binary.string(&format!("{kind}.{name}.{},", texts.join(",")));
            }
        }
    }

    /// DPC++ asks for a size of the register file. IGC takes it as the number of threads that share the registers.
    fn register_file(&mut self, kernel: Function<'ir>, id: Id) {
        let mode = kernel.attachment_list("RegisterAllocMode").first().copied();
        let size = kernel.string_attribute(Slot::Function, "sycl-grf-size");
        let threads = match (mode.and_then(Value::as_unsigned), size.as_deref()) {
            (Some(0), _) | (None, Some("0")) => 0,
            (Some(1), _) | (None, Some("128")) => 8,
            (Some(2), _) | (None, Some("256")) => 4,
            _ => return,
        };
        if self.binary.minor_version >= 4 {
            self.decorate(id, Decoration::UserSemantic, &string_words(&format!("num-thread-per-eu {threads}")));
        }
    }

    /// Writes the entry points, once all functions are written.
    pub(super) fn entry_points(&mut self) {
        let kernels = std::mem::take(&mut self.body.kernels);
        let (interfaces, stances): (Vec<_>, Vec<_>) = kernels.iter().map(|&(_, id)| self.reached_from(id)).unzip();
        let turned_off = self.contraction.turned_off(&stances);
        let mut listed = Map::<_, Vec<_>>::default();
        for node in self.module.named_metadata("spirv.ExecutionMode") {
            listed.entry(node.metadata_operands().first().copied().flatten()).or_default().push(node);
        }
        for (((kernel, id), interface), is_off) in kernels.into_iter().zip(interfaces).zip(turned_off) {
            self.attempt(*kernel, |writer| {
                let parts: [&[u32]; 3] =
                    [&[ExecutionModel::Kernel as u32, id], &string_words(&kernel.name()), &interface];
                writer.binary.entry_points.push(Op::EntryPoint, &parts);
                let mut modes = writer.required_modes(kernel)?;
                modes.extend(is_off.then(|| (ExecutionMode::ContractionOff, Vec::new())));
                for node in listed.remove(&Some(*kernel)).unwrap_or_default() {
                    modes.extend(writer.listed_mode(node)?.filter(|new| modes.iter().all(|old| old != new)));
                }
                for (mode, operands) in modes {
                    writer.binary.execution_modes.push(Op::ExecutionMode, &[&[id, mode as u32], &operands]);
                }
                Ok(())
            });
        }
    }

    /// The variables that an entry point has to list, and what the code that it reaches says about contraction.
    fn reached_from(&self, entry: Id) -> (Vec<Id>, Stance) {
        let (mut pending, mut seen) = (vec![entry], Set::from_iter([entry]));
        let (mut interface, mut stance) = (Vec::new(), Stance::Silent);
        while let Some(id) = pending.pop() {
            interface.extend(self.variables.is_interface(id, self.binary.minor_version).then_some(id));
            stance = stance.max(self.contraction.functions.get(&id).copied().unwrap_or_default());
            pending.extend(self.references.get(&id).into_iter().flatten().filter(|&&next| seen.insert(next)));
        }
        interface.sort_unstable();
        (interface, stance)
    }

    fn required_modes(&mut self, kernel: Function<'ir>) -> Result<Modes> {
        let mut modes = Modes::new();
        for (kind, mode, count) in [
            ("reqd_work_group_size", ExecutionMode::LocalSize, 3),
            ("work_group_size_hint", ExecutionMode::LocalSizeHint, 3),
            ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize, 1),
        ] {
            let Some(node) = kernel.attachment(kind) else { continue };
            let Some(mut sizes) = numbers(node).filter(|sizes| (1..=count).contains(&sizes.len())) else {
                return refuse(
                    format!("`!{kind}` is not a list of up to {count} numbers"),
                    "give it the sizes as `i32`",
                );
            };
            sizes.resize(count, 1);
            if mode == ExecutionMode::SubgroupSize {
                self.binary.require(Feature::of(Capability::SubgroupDispatch))?;
            }
            modes.push((mode, sizes));
        }
        let hint = kernel.attachment_list("vec_type_hint").first().and_then(|value| vector_hint(value.ty()));
        modes.extend(hint.map(|hint| (ExecutionMode::VecTypeHint, vec![hint])));
        Ok(modes)
    }

    /// A node of `!spirv.ExecutionMode`: the kernel, the mode's number and its operands. `None` for an FPGA's.
    fn listed_mode(&mut self, node: Value<'ir>) -> Result<Option<(ExecutionMode, Vec<u32>)>> {
        const REMEDY: &str = "take it out of `!spirv.ExecutionMode`";
        let given = node.metadata_operands();
        let number = given.get(1).and_then(|number| (*number)?.as_unsigned()?.try_into().ok());
        let Some(mode) = number.and_then(ExecutionMode::from_u32) else {
            return refuse("this kernel has an execution mode that SPIR-V does not know", REMEDY);
        };
        let grammar = dr::Operand::ExecutionMode(mode);
        let capabilities = grammar.required_capabilities();
        if capabilities.iter().any(|capability| format!("{capability:?}").contains("KernelAttributes")) {
            return Ok(None);
        }
        let Some((feature, operands)) = Feature::any_of(&capabilities).zip(literals(&grammar, &given[2..])) else {
            return refuse(format!("a kernel cannot have the execution mode `{mode:?}` with these operands"), REMEDY);
        };
        self.binary.require(feature)?;
        Ok(Some((mode, operands)))
    }
}

fn numbers(node: Value<'_>) -> Option<Vec<u32>> {
    node.metadata_operands().into_iter().map(|operand| operand?.as_unsigned()?.try_into().ok()).collect()
}

/// Whether a text has no comma outside angle brackets, and closes all of those.
fn is_one_item(text: &str) -> bool {
    let depth = text.chars().try_fold(0u32, |depth, letter| match letter {
        '<' => Some(depth + 1),
        '>' => depth.checked_sub(1),
        ',' if depth == 0 => None,
        _ => Some(depth),
    });
    depth == Some(0)
}

/// The lanes in the upper half, and SPIR-V's number for the element in the lower.
fn vector_hint(ty: Type<'_>) -> Option<u32> {
    use TypeKind::*;
    let element =
        [Int(8), Int(16), Int(32), Int(64), Half, Float, Double].iter().position(|&it| it == ty.scalar().kind())?;
    Some(ty.lanes().unwrap_or(0) << 16 | element as u32)
}
