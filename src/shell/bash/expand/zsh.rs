//! Where zsh reads a word otherwise than bash. A host on macOS runs its commands in zsh, and a hook
//! cannot tell which it will be. Such a word is judged as bash reads it, and is not approved.

use super::fields::Field;
use crate::model::Facts;
use crate::shell::bash::run::Interpreter;
use crate::shell::bash::syntax::{Expansion, ExpansionKind, Part};
use crate::shell::word::Word;

/// The letters of zsh's modifiers, as in `$file:h`.
const MODIFIERS: &str = "aAcehlPqQrstugfF&";

impl Interpreter<'_> {
    pub fn differs_in_zsh(&mut self, typed: &str) {
        if self.state.scope.may_be_zsh {
            self.record_unresolved(&format!(
                "`{typed}` means one thing in bash and another in zsh"
            ));
        }
    }

    /// zsh reads `$files[1]` as a subscript and `$file:h` as a modifier. Bash sees plain text.
    pub(super) fn check_after_parameter(&mut self, expansion: &Expansion, next: Option<&Part>) {
        let ExpansionKind::Parameter(parameter) = &expansion.kind else { return };
        let Some(Part::Bare(text) | Part::Quoted(text)) = next else { return };
        let is_modifier =
            text.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c| MODIFIERS.contains(c)));
        if (is_modifier || text.starts_with('['))
            && !expansion.typed.starts_with("${")
            && self.scalar(&parameter.name).known().is_some()
        {
            self.differs_in_zsh(&format!("{}{text}", expansion.typed));
        }
    }

    /// Checks the `fields` that one word expanded to for globs and splits that zsh treats
    /// differently.
    pub(super) fn check_fields(&mut self, fields: &[Field]) {
        // Only bash has `shopt`, so a script that has used it is not in zsh.
        let has_groups = self.state.scope.options.get("extglob") == Some(true);
        for field in fields {
            // In zsh `*(.)` picks plain files, `***/` follows links, and `=ls` is the path of `ls`.
            let name = field.word.text.strip_prefix('=').filter(|_| field.starts_bare());
            if field.has_bare("(") && !has_groups
                || field.has_bare("***/")
                || name.is_some_and(|name| name.starts_with(char::is_alphabetic))
            {
                self.differs_in_zsh(&field.word.text);
            }
        }
        // zsh does not split a variable's value, so `$file` may name one file with a blank in it.
        if self.state.scope.may_be_zsh && fields.len() > 1 {
            let texts: Vec<_> = fields.iter().map(|field| field.word.text.as_str()).collect();
            let whole = Word::literal(texts.join(" "));
            if self.path(&whole).is_some_and(|path| self.overlay.kind(&path).is_some()) {
                self.differs_in_zsh(&whole.text);
            }
        }
    }
}
