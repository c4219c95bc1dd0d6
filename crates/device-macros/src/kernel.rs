//! `#[kernel]` keeps the function, and on the device adds an entry with C's ABI that calls it.

use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};

use crate::tokens::{Mistake, assignment, code, inside, is, refuse, splice, split_list, stream, unwrapped};

const PRIVATE: &str = "::xelower_device::__private";

pub fn expand(settings: TokenStream, function: TokenStream) -> Result<TokenStream, Mistake> {
    let mut function = unwrapped(&Vec::from_iter(function));
    let Some(keyword) = function.iter().position(|token| is(token, "fn")) else {
        return Err(Mistake(Span::call_site(), "only a function can be a kernel".into()));
    };
    let (name, list, body) = (function[keyword + 1].clone(), keyword + 2, keyword + 3);
    let Some(parameters) = inside(&function[list], Delimiter::Parenthesis) else {
        return refuse(&function[list], "a kernel cannot be generic; have it call a generic function");
    };
    let Some(statements) = inside(&unwrapped(&function[body..=body])[0], Delimiter::Brace) else {
        return refuse(&function[body], "a kernel returns nothing; write the result to a `&[Shared<T>]`");
    };
    let mut entry = Entry::default();
    for parameter in split_list(&parameters, true) {
        entry.add(parameter)?;
    }
    let requirements = requirements(&Vec::from_iter(settings))?;

    let mut replace = |index: usize, delimiter, contents| {
        let mut group = Group::new(delimiter, contents);
        group.set_span(function[index].span());
        function[index] = group.into();
    };
    replace(list, Delimiter::Parenthesis, entry.kept);
    if !requirements.is_empty() {
        let check = splice("::xelower_device::__device_or_host! { {} { __0 } }", std::slice::from_ref(&requirements));
        let inner_attributes =
            statements.chunks(3).take_while(|it| it.len() == 3 && is(&it[0], "#") && is(&it[1], "!"));
        let (attributes, rest) = statements.split_at(3 * inner_attributes.count());
        replace(body, Delimiter::Brace, [stream(attributes), check, stream(rest)].into_iter().collect());
    }
    let symbol = name.to_string().replace("r#", "");
    let text = format!(
        r#"__0
        ::xelower_device::__device_or_host! {{ {{
            const _: () = {{
                #[unsafe(export_name = "{symbol}")]
                #[unsafe(link_section = ".kernel")]
                #[allow(improper_ctypes_definitions, unused_unsafe)]
                unsafe extern "C" fn __entry(__1) {{ __2 unsafe {{ __3(__4) }} }}
            }};
        }} {{}} }}"#
    );
    Ok(splice(&text, &[stream(&function), entry.parameters, requirements, name.into(), entry.arguments]))
}

#[derive(Default)]
struct Entry {
    count: usize,
    has_local: bool,
    /// The function's own parameters, without our attribute.
    kept: TokenStream,
    parameters: TokenStream,
    arguments: TokenStream,
}

impl Entry {
    fn add(&mut self, parameter: &[TokenTree]) -> Result<(), Mistake> {
        let names_local =
            |token| inside(token, Delimiter::Bracket).is_some_and(|it| it.len() == 1 && is(&it[0], "local"));
        let is_local = parameter.len() > 2 && is(&parameter[0], "#") && names_local(&parameter[1]);
        let parameter = &parameter[if is_local { 2 } else { 0 }..];
        // The first colon that is not half of a `::`.
        let is_colon =
            |index: Option<usize>| index.and_then(|index| parameter.get(index)).is_some_and(|it| is(it, ":"));
        let in_path = |index: usize| {
            let is_joint =
                matches!(&parameter[index], TokenTree::Punct(it) if it.spacing() == proc_macro::Spacing::Joint);
            (is_joint && is_colon(Some(index + 1))) || is_colon(index.checked_sub(1))
        };
        let Some(colon) = (0..parameter.len()).find(|&index| is_colon(Some(index)) && !in_path(index)) else {
            return refuse(&parameter[0], "a kernel cannot be a method");
        };
        let (ty, name) = (unwrapped(&parameter[colon + 1..]), format!("__argument{}", self.count));
        let (parameters, argument, ty) = match (slice_element(&ty)?, is_local) {
            (Some(_), true) if self.has_local => return refuse(&ty[0], "a kernel has one `#[local]` slice; split it"),
            (Some(element), true) => (format!("{name}: usize,"), format!("{PRIVATE}::dynamic_local({name}),"), element),
            (None, true) => return refuse(&ty[0], "`#[local]` is for a slice, such as `&[Shared<f32>]`"),
            (Some(element), false) => (
                format!("{name}: *const __0, {name}_count: usize,"),
                format!("::core::slice::from_raw_parts({name}, {name}_count),"),
                element,
            ),
            (None, false) => (format!("{name}: __0,"), format!("{name},"), ty),
        };
        self.kept.extend([stream(parameter), code(",")]);
        self.parameters.extend(splice(&parameters, &[stream(&ty)]));
        self.arguments.extend(code(&argument));
        (self.count, self.has_local) = (self.count + 1, self.has_local || is_local);
        Ok(())
    }
}

/// `T`, if the type is `&[T]`.
fn slice_element(ty: &[TokenTree]) -> Result<Option<Vec<TokenTree>>, Mistake> {
    let referent = match ty {
        [reference, tick, _, rest @ ..] if is(reference, "&") && is(tick, "'") => unwrapped(rest),
        [reference, rest @ ..] if is(reference, "&") => unwrapped(rest),
        _ => return Ok(None),
    };
    match &referent[..] {
        [first, ..] if is(first, "mut") => {
            refuse(first, "all work-items get this buffer, so it cannot be `&mut`; use `&[Shared<T>]` or `&Shared<T>`")
        }
        [first, ..] if is(first, "str") || is(first, "dyn") => refuse(first, "a host cannot pass this; use a slice"),
        [only] => Ok(inside(only, Delimiter::Bracket).filter(|inner| !inner.iter().any(|token| is(token, ";")))),
        _ => Ok(None),
    }
}

/// The calls that state the sizes.
fn requirements(settings: &[TokenTree]) -> Result<TokenStream, Mistake> {
    let constant = |value: &[TokenTree]| splice("const { (__0) as u32 }", &[stream(value)]);
    let call = |setting: &[TokenTree]| match assignment(setting) {
        Some((name, value)) if name == "work_group_size" => {
            let listed = inside(&value[0], Delimiter::Bracket).or(inside(&value[0], Delimiter::Parenthesis));
            let listed = listed.filter(|_| value.len() == 1).unwrap_or(value.to_vec());
            let mut sizes: Vec<_> = split_list(&listed, false).into_iter().map(constant).collect();
            if !(1..=3).contains(&sizes.len()) {
                return refuse(&value[0], "a work-group has one to three dimensions");
            }
            sizes.resize(3, code("1"));
            Ok(splice(&format!("{PRIVATE}::require_work_group_size(__0, __1, __2);"), &sizes))
        }
        Some((name, value)) if name == "sub_group_size" => {
            Ok(splice(&format!("{PRIVATE}::require_sub_group_size(__0);"), &[constant(value)]))
        }
        _ => refuse(&setting[0], "expected `work_group_size = [X, Y, Z]` or `sub_group_size = N`"),
    };
    split_list(settings, false).into_iter().map(call).collect()
}
