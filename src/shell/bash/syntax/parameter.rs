//! `$name` and `${name...}`.

use super::names::{Parsed, name_len};
use super::tree::{Operator, Parameter};
use super::words::{Context, Reader};

impl Reader<'_> {
    /// The parameter after a `$`, if one follows.
    pub fn plain_parameter(&mut self) -> Option<Parameter> {
        let is_special =
            self.rest.starts_with(|c: char| c.is_ascii_digit() || "@*#?-$!".contains(c));
        let name = self.take(if is_special { 1 } else { name_len(self.rest) });
        (!name.is_empty()).then(|| Parameter {
            name: name.to_owned(),
            index: None,
            operator: Operator::None,
        })
    }

    /// Reads from after `${` to after `}`.
    pub fn braced_parameter(&mut self, is_quoted: bool) -> Parsed<Parameter> {
        let has_prefix = self.rest.get(1..).is_some_and(|rest| !rest.starts_with('}'));
        let is_length = has_prefix && self.eat("#");
        let is_indirect = has_prefix && self.eat("!");
        let name = match self.rest.bytes().take_while(u8::is_ascii_digit).count() {
            0 => self.plain_parameter().ok_or("a ${ } has no name")?.name,
            digits => self.take(digits).to_owned(),
        };
        let index = self.index()?;
        let context = if is_quoted { Context::Nested } else { Context::Bare };
        let operator = if is_length && self.rest.starts_with('}') {
            Operator::Length
        } else if self.eat("@P") {
            Operator::Prompt
        } else if is_length || is_indirect {
            Operator::Other(self.until(context, "}")?)
        } else {
            self.operator(context)?
        };
        self.expect("}")?;
        Ok(Parameter { name, index, operator })
    }

    fn operator(&mut self, context: Context) -> Parsed<Operator> {
        let has_colon = self.eat(":");
        let sign = self.rest.chars().next().unwrap_or('}');
        Ok(match sign {
            '-' | '=' | '+' | '?' => {
                self.take(1);
                Operator::Fallback { sign, has_colon, word: self.until(context, "}")? }
            }
            _ if has_colon => Operator::Slice(self.until(Context::Nested, "}")?),
            '}' => Operator::None,
            // Quotes around the whole expansion do not quote a pattern.
            '#' | '%' => {
                let again = self.take(1);
                let is_longest = self.eat(again);
                Operator::Trim {
                    is_suffix: sign == '%',
                    is_longest,
                    pattern: self.until(Context::Bare, "}")?,
                }
            }
            '/' if !self.rest[1..].starts_with(['#', '%']) => {
                self.take(1);
                let is_global = self.eat("/");
                let pattern = self.until(Context::Bare, "/}")?;
                self.eat("/");
                Operator::Replace { is_global, pattern, with: self.until(Context::Bare, "}")? }
            }
            _ if self.rest.starts_with("^^}") || self.rest.starts_with(",,}") => {
                Operator::Case { is_upper: self.take(2) == "^^" }
            }
            _ => Operator::Other(self.until(context, "}")?),
        })
    }
}
