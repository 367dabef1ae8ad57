//! As much of bash's syntax as decides what a script does.

use std::rc::Rc;

#[derive(Debug)]
pub enum Node {
    Simple(Simple),
    Sequence(Vec<Node>),
    /// A command, and those that `&&` (true) or `||` (false) join to it.
    Chain(Box<Node>, Vec<(bool, Node)>),
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    Subshell(Box<Node>),
    Background(Box<Node>),
    Redirected(Box<Node>, Vec<Redirect>),
    /// Conditions with their arms, and the `else` arm.
    If(Vec<(Node, Node)>, Box<Node>),
    /// With no words it goes through the arguments.
    For {
        name: String,
        words: Option<Vec<Word>>,
        body: Box<Node>,
    },
    While {
        condition: Box<Node>,
        body: Box<Node>,
    },
    Case(Word, Vec<CaseArm>),
    /// `[[ ]]`, split at blanks.
    Test(Vec<Word>),
    Arithmetic(Word),
    Function(String, Rc<Node>),
    /// Text that is not read as bash, with the reason.
    Unparsed(String),
}

#[derive(Debug)]
pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: Node,
    /// It ends in `;&` or `;;&`.
    pub goes_on: bool,
}

#[derive(Debug, Default)]
pub struct Simple {
    pub source: String,
    pub assignments: Vec<Assignment>,
    pub arguments: Vec<Argument>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum Argument {
    Word(Word),
    /// An operand of `export`, `declare` and their kin.
    Assignment(Assignment),
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub appends: bool,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Scalar(Word),
    Array(Vec<Word>),
}

#[derive(Debug)]
pub struct Redirect {
    pub source: String,
    /// The descriptor that it changes; none for `{name}>`.
    pub fd: Option<i32>,
    pub kind: RedirectKind,
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    Read,
    Write,
    Append,
    ReadWrite,
    /// `>&` and `<&`.
    Duplicate,
    /// A here-document or here-string. The target is its text.
    Text,
}

pub type Word = Vec<Part>;

#[derive(Debug, Clone)]
pub enum Part {
    /// Unquoted text, in which globs, braces and `~` count.
    Bare(String),
    Quoted(String),
    Expansion(Rc<Expansion>),
}

#[derive(Debug)]
pub struct Expansion {
    pub typed: String,
    pub is_quoted: bool,
    pub kind: ExpansionKind,
}

#[derive(Debug)]
pub enum ExpansionKind {
    Parameter(Parameter),
    Command(Node),
    /// `<( )`, or else `>( )`.
    Process {
        body: Node,
        is_input: bool,
    },
    Arithmetic(Word),
    /// `$'..'` with bytes that are no text.
    Bytes,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub index: Option<Word>,
    pub operator: Operator,
}

#[derive(Debug)]
pub enum Operator {
    None,
    Length,
    /// `-`, `=`, `+` or `?`. After a colon an empty value counts as unset.
    Fallback {
        sign: char,
        has_colon: bool,
        word: Word,
    },
    Trim {
        is_suffix: bool,
        is_longest: bool,
        pattern: Word,
    },
    Replace {
        is_global: bool,
        pattern: Word,
        with: Word,
    },
    /// `:offset` or `:offset:length`.
    Slice(Word),
    /// `^^`, or else `,,`.
    Case {
        is_upper: bool,
    },
    /// `@P`, which runs the substitutions that the value holds.
    Prompt,
    /// Any other, with the text that follows the name.
    Other(Word),
}
