//! Arithmetic. Sums and products of known numbers are worked out; of the rest only the assignments
//! matter.

use super::unknown_value;
use crate::model::{Doubt, Effect};
use crate::shell::bash::run::Interpreter;
use crate::shell::bash::syntax::{Part, name_len};
use crate::shell::word::Word;

/// Longer expressions are not worked out, which also bounds their nesting.
const MAX_EXPRESSION_BYTES: usize = 200;

impl Interpreter<'_> {
    pub fn arithmetic(&mut self, expression: &[Part]) -> Option<i64> {
        let expression = self.expand_value(expression);
        self.evaluate(&expression)
    }

    /// Reports commands hidden in values: with `x='a[$(cmd)]'`, bash runs `cmd` in `$((x))`.
    pub fn check_arithmetic(&mut self, expression: &Word) {
        let hides_command = |value: &Word| {
            value.known().is_some_and(|text| text.contains("$(") || text.contains('`'))
        };
        if hides_command(expression)
            || names(expression).any(|name| hides_command(&self.scalar(name)))
        {
            self.record(Effect::Unknown(
                Doubt::Beyond,
                "arithmetic runs a command that a value holds".into(),
            ));
        }
    }

    pub fn evaluate(&mut self, expression: &Word) -> Option<i64> {
        self.check_arithmetic(expression);
        let without_comparisons = ["==", "!=", " <=", " >="]
            .iter()
            .fold(expression.text.clone(), |text, sign| text.replace(sign, " "));
        if ["=", "++", "--"].iter().any(|sign| without_comparisons.contains(sign)) {
            for name in names(expression) {
                self.set_variable(name, vec![unknown_value(format!("${name}"))]);
            }
            return None;
        }
        let mut rest = expression.known().filter(|text| text.len() <= MAX_EXPRESSION_BYTES)?;
        self.sum(&mut rest).filter(|_| rest.trim().is_empty())
    }

    fn sum(&self, rest: &mut &str) -> Option<i64> {
        let mut sum = self.product(rest)?;
        while let Some(sign) = take_sign(rest, "+-") {
            let term = self.product(rest)?;
            sum = if sign == '+' { sum.checked_add(term) } else { sum.checked_sub(term) }?;
        }
        Some(sum)
    }

    fn product(&self, rest: &mut &str) -> Option<i64> {
        let mut product = self.factor(rest)?;
        while let Some(sign) = take_sign(rest, "*/%") {
            let factor = self.factor(rest)?;
            product = match sign {
                '*' => product.checked_mul(factor),
                '/' => product.checked_div(factor),
                _ => product.checked_rem(factor),
            }?;
        }
        Some(product)
    }

    fn factor(&self, rest: &mut &str) -> Option<i64> {
        match take_sign(rest, "(-") {
            Some('(') => self.sum(rest).filter(|_| take_sign(rest, ")").is_some()),
            Some(_) => self.factor(rest)?.checked_neg(),
            None => {
                let len = name_len(rest).max(rest.bytes().take_while(u8::is_ascii_digit).count());
                let (token, after) = rest.split_at(len);
                *rest = after;
                if name_len(token) > 0 {
                    decimal(self.scalar(token).known()?)
                } else {
                    decimal(token)
                }
            }
        }
    }
}

/// Parses a plain decimal. `010` is refused, since bash reads it as octal.
fn decimal(text: &str) -> Option<i64> {
    text.parse().ok().filter(|number: &i64| number.to_string() == text)
}

fn take_sign(rest: &mut &str, signs: &str) -> Option<char> {
    *rest = rest.trim_start();
    let sign = rest.chars().next().filter(|c| signs.contains(*c))?;
    *rest = &rest[1..];
    Some(sign)
}

fn names(expression: &Word) -> impl Iterator<Item = &str> {
    expression
        .text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|name| name_len(name) > 0)
}
