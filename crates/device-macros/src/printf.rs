//! Turns the arguments of `print!` into a call of `printf` on the device, and of `std`'s own on the host.

use proc_macro::{Ident, Literal, TokenStream, TokenTree};

use crate::tokens::{Mistake, assignment, refuse, splice, split_list, stream, unwrapped};

pub fn expand(input: TokenStream) -> Result<TokenStream, Mistake> {
    let input = Vec::from_iter(input);
    let [device_crate, ending, format, rest @ ..] = &input[..] else { unreachable!("`print!` passes these") };
    let literal = &unwrapped(std::slice::from_ref(format))[0];
    let Some(text) = string_value(literal).zip(string_value(ending)).map(|(text, ending)| text + &ending) else {
        return refuse(literal, "the format must be a string literal");
    };
    let name_and_value = |tokens| assignment(tokens).map_or((String::new(), stream(tokens)), |it| (it.0, stream(it.1)));
    let mut arguments: Vec<_> = split_list(rest, false).into_iter().map(name_and_value).collect();

    let mut call = Call::default();
    call.read(&text, |name| {
        let given = name.parse().ok().or(arguments.iter().position(|argument| argument.0 == name));
        let is_identifier = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        given.map(|index: usize| (index < arguments.len()).then_some(index)).unwrap_or_else(|| {
            is_identifier.then(|| {
                arguments.push((name.into(), TokenTree::from(Ident::new(name, literal.span())).into()));
                arguments.len() - 1
            })
        })
    })
    .or_else(|problem| refuse(literal, &problem))?;

    let list = |item: &dyn Fn(usize) -> String| (0..arguments.len()).map(item).collect::<String>();
    let (types, parameters) = (list(&|n| format!("T{n}: __0::Printable,")), list(&|n| format!("a{n}: &T{n},")));
    let (Call { template, holes, passed }, values) = (call, list(&|n| format!("&(__{}),", n + 4)));
    let template = Literal::byte_string(&[template.as_bytes(), b"\0"].concat());
    let text = format!(
        "__0::__device_or_host!({{ {{
            #[inline(always)]
            fn __print<{types}>({parameters}) {{
                unsafe {{
                    __0::__private::printf(
                        const {{ (&const {{ __0::__private::fill_template(*{template}, &[{holes}]) }}).as_ptr() }},
                        {passed}
                    );
                }}
            }}
            __print({values})
        }} }} {{ __0::__private::print(::core::format_args!(__2 __3), __1) }})"
    );
    let pieces = [device_crate, ending, format].map(|token| TokenStream::from(token.clone())).into_iter();
    Ok(splice(&text, &pieces.chain([stream(rest)]).chain(arguments.into_iter().map(|it| it.1)).collect::<Vec<_>>()))
}

/// The parts of the call of `printf`, as code.
#[derive(Default)]
struct Call {
    template: String,
    holes: String,
    passed: String,
}

impl Call {
    /// `find` gives the argument of a name or an index.
    fn read(&mut self, mut text: &str, mut find: impl FnMut(&str) -> Option<usize>) -> Result<(), String> {
        let mut unnamed = 0..;
        while let Some(letter) = text.chars().next() {
            text = &text[letter.len_utf8()..];
            match letter {
                '{' | '}' if text.starts_with(letter) => {
                    self.template.push(letter);
                    text = &text[1..];
                }
                '{' => {
                    let (inside, rest) = text.split_once('}').ok_or("a `{` is not closed")?;
                    let (name, options) = inside.split_once(':').unwrap_or((inside, ""));
                    let name =
                        if name.is_empty() { unnamed.next().unwrap_or_default().to_string() } else { name.into() };
                    let argument = find(&name).ok_or(format!("there is no argument `{name}`"))?;
                    self.convert(argument, options).ok_or(format!("the device cannot print `{{{inside}}}`"))?;
                    text = rest;
                }
                '}' => return Err("a `}` is not opened; write `}}`".into()),
                '\0' => return Err("the device cannot print a zero byte".into()),
                '%' => self.template += "%%",
                _ => self.template.push(letter),
            }
        }
        Ok(())
    }

    fn convert(&mut self, argument: usize, options: &str) -> Option<()> {
        let (flag, options) = options.strip_prefix('<').map_or(("", options.trim_start_matches('>')), |it| ("-", it));
        let hexadecimal = options.chars().last().filter(|letter| "xX".contains(*letter));
        let layout = options.strip_suffix(['x', 'X', '?']).unwrap_or(options);
        let numbers = layout.strip_prefix('+').unwrap_or(layout).replacen('.', "", 1);
        numbers.bytes().all(|byte| byte.is_ascii_digit()).then_some(())?;
        // xelower drops the `l` where the conversion has no use for it.
        self.template += &format!("%{flag}{layout}l");
        self.holes += &format!("({}, T{argument}::CONVERSION),", self.template.len());
        self.template.push(hexadecimal.unwrap_or(if layout.contains('.') { 'f' } else { '?' }));
        self.passed +=
            &format!("T{argument}::{}(*a{argument}),", if hexadecimal.is_some() { "bits" } else { "promote" });
        Some(())
    }
}

fn string_value(literal: &TokenTree) -> Option<String> {
    let source = literal.to_string();
    if let Some(raw) = source.strip_prefix('r') {
        return Some(raw.trim_matches('#').strip_prefix('"')?.strip_suffix('"')?.into());
    }
    let (mut rest, mut text) = (source.strip_prefix('"')?.strip_suffix('"')?, String::new());
    while let Some((plain, escape)) = rest.split_once('\\') {
        let from_hex = |digits: &str| char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?);
        let (letter, after) = match escape.split_at_checked(1)? {
            ("x", after) => (from_hex(after.get(..2)?), &after[2..]),
            ("u", after) => after[1..].split_once('}').map(|(digits, after)| (from_hex(digits), after))?,
            ("\n", after) => (None, after.trim_start()),
            ("n", after) => (Some('\n'), after),
            ("r", after) => (Some('\r'), after),
            ("t", after) => (Some('\t'), after),
            ("0", after) => (Some('\0'), after),
            (itself, after) => (itself.chars().next(), after),
        };
        text.extend(plain.chars().chain(letter));
        rest = after;
    }
    Some(text + rest)
}
