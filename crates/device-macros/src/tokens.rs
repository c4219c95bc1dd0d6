//! Reading and writing tokens.

use proc_macro::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};

/// What is wrong with the input, and where.
pub struct Mistake(pub Span, pub String);

impl Mistake {
    pub fn report(self) -> TokenStream {
        let placed = |mut token: TokenTree| {
            token.set_span(self.0);
            token
        };
        code(&format!("::core::compile_error! {{ {:?} }}", self.1)).into_iter().map(placed).collect()
    }
}

pub fn refuse<T>(at: &TokenTree, message: &str) -> Result<T, Mistake> {
    Err(Mistake(at.span(), message.into()))
}

pub fn code(text: &str) -> TokenStream {
    text.parse().expect("the macro writes valid tokens")
}

/// The code, with each `__N` replaced by the tokens at that index. Those keep their places in the user's source.
pub fn splice(text: &str, pieces: &[TokenStream]) -> TokenStream {
    fn fill(stream: TokenStream, pieces: &[TokenStream]) -> TokenStream {
        let fill_token = |token: TokenTree| match token {
            TokenTree::Group(group) => {
                TokenTree::from(Group::new(group.delimiter(), fill(group.stream(), pieces))).into()
            }
            _ => match token.to_string().strip_prefix("__").and_then(|index| index.parse::<usize>().ok()) {
                Some(index) => pieces[index].clone(),
                None => token.into(),
            },
        };
        stream.into_iter().map(fill_token).collect()
    }
    fill(code(text), pieces)
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

pub fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

pub fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream().into_iter().collect()),
        _ => None,
    }
}

/// Without the invisible group that `macro_rules!` puts around a fragment.
pub fn unwrapped(tokens: &[TokenTree]) -> Vec<TokenTree> {
    match tokens {
        [only] => inside(only, Delimiter::None).map_or_else(|| tokens.to_vec(), |inner| unwrapped(&inner)),
        _ => tokens.to_vec(),
    }
}

/// Splits at the commas outside generic arguments. In expressions, those start with `::<`.
pub fn split_list(tokens: &[TokenTree], has_types: bool) -> Vec<&[TokenTree]> {
    let (mut depth, mut previous) = (0usize, String::new());
    let parts = tokens.split(|token| {
        let text = if let TokenTree::Punct(mark) = token { mark.to_string() } else { String::new() };
        match &*text {
            "<" if has_types || depth > 0 || previous == ":" => depth += 1,
            ">" if previous != "-" => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = text;
        previous == "," && depth == 0
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// The two sides of `name = value`.
pub fn assignment(tokens: &[TokenTree]) -> Option<(String, &[TokenTree])> {
    match tokens {
        [TokenTree::Ident(name), TokenTree::Punct(sign), value @ ..] if sign.as_char() == '=' && !value.is_empty() => {
            (sign.spacing() == Spacing::Alone || !is(&value[0], "=")).then(|| (name.to_string(), value))
        }
        _ => None,
    }
}
