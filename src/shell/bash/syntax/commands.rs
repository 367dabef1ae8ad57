//! The parser's commands as our own tree.

use std::ops::Range;
use std::rc::Rc;

use shuck_ast::{
    self as ast, BinaryOp, BuiltinCommand, Command, CompoundCommand, Span, Stmt, StmtSeq,
};

use super::names::{Parsed, name_len};
use super::tree::{
    Argument, Assignment, CaseArm, Node, Part, Redirect, RedirectKind, Simple, Word,
};
use super::words::{Context, Reader};
use super::{coverage, heredoc};
use crate::model::text;
use crate::shell::bash::limits::Budget;

/// How much of a command is kept for messages.
const SOURCE_CHARS: usize = 200;

pub fn lower(tree: &StmtSeq, source: &str, budget: &Budget) -> Parsed<Node> {
    let mut lowering = Lowering { source, budget, read: Vec::new() };
    let node = lowering.sequence(tree)?;
    coverage::check(source, lowering.read)?;
    Ok(node)
}

struct Lowering<'a> {
    source: &'a str,
    budget: &'a Budget,
    /// The parts of the source that the tree accounts for.
    read: Vec<Range<usize>>,
}

fn range(span: Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

fn between(before: Span, after: Span) -> Range<usize> {
    before.end.offset()..after.start.offset()
}

impl<'a> Lowering<'a> {
    fn text(&mut self, range: Range<usize>) -> Parsed<&'a str> {
        self.read.push(range.clone());
        Ok(self.source.get(range).ok_or("the parser lost its place")?)
    }

    fn reader(&mut self, range: Range<usize>) -> Parsed<Reader<'a>> {
        Ok(Reader::new(self.text(range)?, self.budget, lower))
    }

    fn word(&mut self, span: Span) -> Parsed<Word> {
        self.reader(range(span))?.word()
    }

    fn words(&mut self, words: &[ast::Word]) -> Parsed<Vec<Word>> {
        words.iter().map(|word| self.word(word.span)).collect()
    }

    fn excerpt(&self, span: Span) -> String {
        text::clip(self.source.get(range(span)).unwrap_or_default().trim(), SOURCE_CHARS)
            .into_owned()
    }

    fn sequence(&mut self, sequence: &StmtSeq) -> Parsed<Node> {
        let mut nodes = sequence
            .iter()
            .map(|statement| self.statement(statement))
            .collect::<Parsed<Vec<_>>>()?;
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) })
    }

    fn boxed(&mut self, sequence: &StmtSeq) -> Parsed<Box<Node>> {
        self.sequence(sequence).map(Box::new)
    }

    fn statement(&mut self, statement: &Stmt) -> Parsed<Node> {
        let _level = self.budget.descend().ok_or("past a limit")?;
        let redirects = statement
            .redirects
            .iter()
            .map(|each| self.redirect(each))
            .collect::<Parsed<Vec<_>>>()?;
        let mut node = match self.command(&statement.command)? {
            Node::Simple(mut simple) => {
                simple.redirects.splice(..0, redirects);
                Node::Simple(simple)
            }
            node if redirects.is_empty() => node,
            node => Node::Redirected(Box::new(node), redirects),
        };
        if statement.negated {
            node = Node::Not(Box::new(node));
        }
        if matches!(statement.terminator, Some(ast::StmtTerminator::Background(_))) {
            node = Node::Background(Box::new(node));
        }
        Ok(node)
    }

    fn command(&mut self, command: &Command) -> Parsed<Node> {
        match command {
            Command::Simple(simple) => {
                let name = Some(&simple.name).filter(|name| !range(name.span).is_empty());
                let typed = self.source.get(range(simple.name.span)).unwrap_or_default();
                if name_len(typed) > 0
                    && typed[name_len(typed)..].starts_with('[')
                    && !typed.contains(']')
                {
                    return Err("a ] is missing".into());
                }
                let words = name
                    .into_iter()
                    .chain(&simple.args)
                    .map(|word| self.word(word.span).map(Argument::Word));
                let arguments = words.collect::<Parsed<_>>()?;
                self.simple(simple.span, &simple.assignments, arguments)
            }
            Command::Builtin(builtin) => self.jump(builtin),
            Command::Decl(clause) => self.declaration(clause),
            Command::Binary(binary) => self.chain(binary),
            Command::Compound(compound) => self.compound(compound),
            Command::Function(function) => {
                let [name] = function.header.entries.as_slice() else {
                    return Err("a function needs one name".into());
                };
                let name = self.text(range(name.word.span))?.to_owned();
                Ok(Node::Function(name, Rc::new(self.statement(&function.body)?)))
            }
            Command::AnonymousFunction(_) => Err("a function needs a name".into()),
        }
    }

    fn simple(
        &mut self,
        span: Span,
        assignments: &[ast::Assignment],
        arguments: Vec<Argument>,
    ) -> Parsed<Node> {
        let assignments =
            assignments.iter().map(|each| self.assignment(each)).collect::<Parsed<_>>()?;
        Ok(Node::Simple(Simple {
            source: self.excerpt(span),
            assignments,
            arguments,
            redirects: Vec::new(),
        }))
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Parsed<Assignment> {
        self.reader(range(assignment.span))?.assignment()
    }

    fn jump(&mut self, builtin: &BuiltinCommand) -> Parsed<Node> {
        let (name, first, rest, assignments, span) = match builtin {
            BuiltinCommand::Break(it) => {
                ("break", &it.depth, &it.extra_args, &it.assignments, it.span)
            }
            BuiltinCommand::Continue(it) => {
                ("continue", &it.depth, &it.extra_args, &it.assignments, it.span)
            }
            BuiltinCommand::Return(it) => {
                ("return", &it.code, &it.extra_args, &it.assignments, it.span)
            }
            BuiltinCommand::Exit(it) => {
                ("exit", &it.code, &it.extra_args, &it.assignments, it.span)
            }
        };
        let mut arguments = vec![Argument::Word(vec![Part::Bare(name.into())])];
        for word in first.iter().chain(rest) {
            arguments.push(Argument::Word(self.word(word.span)?));
        }
        self.simple(span, assignments, arguments)
    }

    fn declaration(&mut self, clause: &ast::DeclClause) -> Parsed<Node> {
        let mut arguments = vec![Argument::Word(self.word(clause.variant_span)?)];
        for operand in &clause.operands {
            arguments.push(match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    Argument::Word(self.word(word.span)?)
                }
                ast::DeclOperand::Name(name) => Argument::Word(self.word(name.span)?),
                ast::DeclOperand::Assignment(assignment) => match self.assignment(assignment) {
                    Ok(assignment) => Argument::Assignment(assignment),
                    // As in `export "A=b"`.
                    Err(_) => Argument::Word(self.word(assignment.span)?),
                },
            });
        }
        self.simple(clause.span, &clause.assignments, arguments)
    }

    /// Flattens a chain: the parser gives `a && b && c` as `(a && b) && c`.
    fn chain(&mut self, last: &ast::BinaryCommand) -> Parsed<Node> {
        let is_pipe =
            |link: &ast::BinaryCommand| matches!(link.op, BinaryOp::Pipe | BinaryOp::PipeAll);
        let mut links = vec![last];
        let mut first = &last.left;
        while let Command::Binary(link) = &first.command
            && is_pipe(link) == is_pipe(last)
            && !first.negated
            && first.redirects.is_empty()
        {
            links.push(link);
            first = &link.left;
        }
        let first = self.statement(first)?;
        let rest = links
            .iter()
            .rev()
            .map(|link| Ok((link.op == BinaryOp::And, self.statement(&link.right)?)));
        let rest = rest.collect::<Parsed<Vec<_>>>()?;
        Ok(if is_pipe(last) {
            Node::Pipeline(
                [first].into_iter().chain(rest.into_iter().map(|(_, node)| node)).collect(),
            )
        } else {
            Node::Chain(Box::new(first), rest)
        })
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Parsed<Node> {
        Ok(match compound {
            CompoundCommand::If(it) => {
                let mut arms =
                    vec![(self.sequence(&it.condition)?, self.sequence(&it.then_branch)?)];
                for (condition, body) in &it.elif_branches {
                    arms.push((self.sequence(condition)?, self.sequence(body)?));
                }
                let otherwise =
                    it.else_branch.as_ref().map(|body| self.sequence(body)).transpose()?;
                Node::If(arms, Box::new(otherwise.unwrap_or(Node::Sequence(Vec::new()))))
            }
            CompoundCommand::For(it) => {
                let [target] = it.targets.as_slice() else {
                    return Err("a loop needs one variable".into());
                };
                let name = self.text(range(target.span))?.to_owned();
                let words = it.words.as_deref().map(|words| self.words(words)).transpose()?;
                Node::For { name, words, body: self.boxed(&it.body)? }
            }
            CompoundCommand::Select(it) => {
                let name = self.text(range(it.variable_span))?.to_owned();
                let choice = Reader::new("$REPLY", self.budget, lower).word()?;
                let words = [self.words(&it.words)?, vec![choice]].concat();
                Node::For { name, words: Some(words), body: self.boxed(&it.body)? }
            }
            CompoundCommand::ArithmeticFor(it) => {
                let condition = Box::new(self.arithmetic(it.left_paren_span, it.right_paren_span)?);
                Node::While { condition, body: self.boxed(&it.body)? }
            }
            CompoundCommand::While(it) => {
                Node::While { condition: self.boxed(&it.condition)?, body: self.boxed(&it.body)? }
            }
            CompoundCommand::Until(it) => Node::While {
                condition: Box::new(Node::Not(self.boxed(&it.condition)?)),
                body: self.boxed(&it.body)?,
            },
            CompoundCommand::Case(it) => {
                let arms = it.cases.iter().map(|arm| self.case_arm(arm)).collect::<Parsed<_>>()?;
                Node::Case(self.word(it.word.span)?, arms)
            }
            CompoundCommand::Subshell(body) => Node::Subshell(self.boxed(body)?),
            CompoundCommand::BraceGroup(body) => Node::Sequence(vec![self.sequence(body)?]),
            CompoundCommand::Arithmetic(it) => {
                self.arithmetic(it.left_paren_span, it.right_paren_span)?
            }
            CompoundCommand::Conditional(it) => {
                self.read.extend([range(it.left_bracket_span), range(it.right_bracket_span)]);
                Node::Test(
                    self.reader(between(it.left_bracket_span, it.right_bracket_span))?.list()?,
                )
            }
            CompoundCommand::Time(it) => match &it.command {
                Some(timed) => self.statement(timed)?,
                None => Node::Sequence(Vec::new()),
            },
            CompoundCommand::Coproc(it) => {
                self.read.extend(it.name_span.map(range));
                Node::Subshell(Box::new(self.statement(&it.body)?))
            }
            CompoundCommand::Repeat(_)
            | CompoundCommand::Foreach(_)
            | CompoundCommand::Always(_) => {
                return Err("this is zsh".into());
            }
        })
    }

    fn arithmetic(&mut self, open: Span, close: Span) -> Parsed<Node> {
        Ok(Node::Arithmetic(self.reader(between(open, close))?.all(Context::Nested)?))
    }

    fn case_arm(&mut self, arm: &ast::CaseItem) -> Parsed<CaseArm> {
        let patterns =
            arm.patterns.iter().map(|pattern| self.word(pattern.span)).collect::<Parsed<_>>()?;
        Ok(CaseArm {
            patterns,
            body: self.sequence(&arm.body)?,
            goes_on: arm.terminator != ast::CaseTerminator::Break,
        })
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Parsed<Redirect> {
        use ast::RedirectKind as Kind;
        let (kind, default_fd) = match redirect.kind {
            Kind::Output | Kind::Clobber | Kind::OutputBoth => (RedirectKind::Write, 1),
            Kind::Append => (RedirectKind::Append, 1),
            Kind::Input => (RedirectKind::Read, 0),
            Kind::ReadWrite => (RedirectKind::ReadWrite, 0),
            Kind::HereDoc | Kind::HereDocStrip | Kind::HereString => (RedirectKind::Text, 0),
            Kind::DupOutput => (RedirectKind::Duplicate, 1),
            Kind::DupInput => (RedirectKind::Duplicate, 0),
        };
        self.read
            .extend([Some(redirect.span), redirect.fd_var_span].into_iter().flatten().map(range));
        let mut target = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word.span)?,
            ast::RedirectTarget::Heredoc(document) => self.heredoc(document)?,
        };
        if redirect.kind == Kind::HereString {
            target.push(Part::Quoted("\n".into()));
        }
        let fd = redirect.fd_var.is_none().then(|| redirect.fd.unwrap_or(default_fd));
        Ok(Redirect { source: self.excerpt(redirect.span), fd, kind, target })
    }

    fn heredoc(&mut self, document: &ast::Heredoc) -> Parsed<Word> {
        let typed = &document.delimiter;
        let seen = range(document.body.span);
        let mut text = String::new();
        let mut is_quoted = false;
        for part in self.word(typed.span)? {
            is_quoted |= matches!(part, Part::Quoted(_));
            match part {
                Part::Bare(piece) | Part::Quoted(piece) => text.push_str(&piece),
                Part::Expansion(_) => {
                    return Err("a here-document's delimiter holds an expansion".into());
                }
            }
        }
        let rest = self.source.get(seen.start..).ok_or("the parser lost its place")?;
        let body = heredoc::body(
            rest,
            &heredoc::Delimiter { text: &text, is_quoted, strips_tabs: typed.strip_tabs },
        );
        if body.len != seen.len() {
            return Err("it is unclear where a here-document ends".into());
        }
        self.read.push(seen.start..seen.start + body.whole_len);
        if is_quoted {
            Ok(vec![Part::Quoted(body.text)])
        } else {
            Reader::new(&body.text, self.budget, lower).all(Context::Heredoc)
        }
    }
}
