//! Follows a tree of Python or JavaScript. One walk serves both, by matching the node names of
//! either grammar.

use std::collections::HashMap;

use tree_sitter::Node;

use super::calls::{self, Arguments};
use super::value::{Language, Value};
use crate::model::Act;
use crate::shell::programs::encodings;
use crate::shell::programs::invocation::Invocation;
use crate::shell::table::lists;
use crate::shell::word::Word;

const MAX_DEPTH: usize = 200;

/// A loop over more literals is followed once, with its variable unknown.
const MAX_ROUNDS: usize = 32;

pub struct Reader<'a> {
    call: Invocation<'a>,
    language: Language,
    code: &'a Word,
    variables: HashMap<&'a str, Value>,
    depth: usize,
    /// How many nodes have been visited, each round of a loop counted, and how many may be.
    visits: usize,
    max_visits: usize,
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

/// The first of the fields `names` that the node has.
fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

impl<'a> Reader<'a> {
    pub fn new(
        call: Invocation<'a>,
        language: Language,
        code: &'a Word,
        max_visits: usize,
    ) -> Self {
        Self { call, language, code, variables: HashMap::new(), depth: 0, visits: 0, max_visits }
    }

    /// Gives the number of nodes that it visited.
    pub fn follow(mut self, root: Node<'_>) -> usize {
        // `node -p` prints the value of the last statement.
        let last =
            children(root).into_iter().map(|node| self.value(node)).fold(None, |_, it| Some(it));
        if self
            .call
            .command
            .words
            .iter()
            .any(|word| ["-p", "-pe", "--print"].contains(&&*word.text))
        {
            calls::print(&mut self.call, last.as_slice());
        }
        if self.visits > self.max_visits {
            self.call.act(Act::Unparsed);
        }
        self.visits.min(self.max_visits)
    }

    fn source(&self, node: Node<'_>) -> &'a str {
        self.code.text.get(node.byte_range()).unwrap_or_default()
    }

    fn value_of(&mut self, node: Node<'_>, names: &[&str]) -> Value {
        field(node, names).map_or(Value::Unknown, |child| self.value(child))
    }

    fn values(&mut self, node: Node<'_>) -> Vec<Value> {
        children(node).into_iter().map(|child| self.value(child)).collect()
    }

    fn value(&mut self, node: Node<'_>) -> Value {
        self.visits += if self.depth >= MAX_DEPTH { self.max_visits } else { 1 };
        if self.visits > self.max_visits {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.evaluate(node);
        self.depth -= 1;
        value
    }

    fn evaluate(&mut self, node: Node<'_>) -> Value {
        match node.kind() {
            "identifier" | "true" | "import" => self.variable(self.source(node)),
            "string" | "template_string" => self.string(node),
            "concatenated_string" => Value::concatenated(&self.values(node)),
            "list" | "tuple" | "array" => Value::List(self.values(node).into()),
            "object" | "dictionary" => {
                Value::Members(children(node).into_iter().map(|it| self.member(it)).collect())
            }
            "attribute" | "member_expression" => {
                let object = self.value_of(node, &["object"]);
                let name = field(node, &["attribute", "property"]).map(|name| self.source(name));
                calls::member(&self.call, &object, name.unwrap_or_default())
            }
            "subscript" | "subscript_expression" => {
                let object = self.value_of(node, &["value", "object"]);
                let key = self.value_of(node, &["subscript", "index"]);
                key.text().map_or(Value::Unknown, |key| calls::member(&self.call, &object, key))
            }
            "binary_operator" | "binary_expression" => self.operation(node),
            "call" | "call_expression" => self.invoke(node),
            "parenthesized_expression"
            | "await"
            | "await_expression"
            | "expression_statement"
            | "interpolation"
            | "template_substitution" => {
                <[Value; 1]>::try_from(self.values(node)).map_or(Value::Unknown, |[only]| only)
            }
            _ => {
                self.statement(node);
                Value::Unknown
            }
        }
    }

    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "assignment" | "assignment_expression" | "variable_declarator" | "named_expression" => {
                let value = self.value_of(node, &["right", "value"]);
                field(node, &["left", "name"]).into_iter().for_each(|to| self.bind(to, &value));
            }
            "augmented_assignment" | "augmented_assignment_expression" => {
                self.values(node);
                field(node, &["left"]).into_iter().for_each(|to| self.bind(to, &Value::Unknown));
            }
            "as_pattern" => {
                let value = node.named_child(0).map_or(Value::Unknown, |it| self.value(it));
                field(node, &["alias"]).into_iter().for_each(|to| self.bind(to, &value));
            }
            "for_statement" | "for_in_statement" if let Some(target) = field(node, &["left"]) => {
                let items = self.value_of(node, &["right"]);
                self.repeat(target, &items, field(node, &["body"]));
            }
            "list_comprehension" | "generator_expression" | "set_comprehension" => {
                let clause = children(node).into_iter().find(|it| it.kind() == "for_in_clause");
                if let Some((clause, target)) =
                    clause.and_then(|it| Some((it, field(it, &["left"])?)))
                {
                    let items = self.value_of(clause, &["right"]);
                    self.repeat(target, &items, field(node, &["body"]));
                }
            }
            "import_statement" | "import_from_statement" => self.import(node),
            _ => match field(node, &["parameters", "parameter"]) {
                Some(parameters) => self.function(node, parameters),
                None => _ = self.values(node),
            },
        }
    }

    /// A name that the code never sets is a built-in one, or a module that `node -e` provides.
    fn variable(&self, name: &str) -> Value {
        self.variables.get(name).cloned().unwrap_or_else(|| self.language.module(name))
    }

    /// Sets a variable, or those of a pattern such as `{ rmSync: remove }`.
    fn bind(&mut self, target: Node<'_>, value: &Value) {
        let mut pending = vec![(target, value.clone())];
        while let Some((target, value)) = pending.pop() {
            self.visits += 1;
            let name = self.source(target);
            match target.kind() {
                "identifier" => _ = self.variables.insert(name, value),
                "shorthand_property_identifier_pattern" => {
                    self.variables.insert(name, calls::member(&self.call, &value, name));
                }
                "pair_pattern" => {
                    let key = field(target, &["key"]).map_or("", |key| self.source(key));
                    let member = calls::member(&self.call, &value, key);
                    pending.extend(field(target, &["value"]).map(|inner| (inner, member)));
                }
                "attribute" | "member_expression" | "subscript" | "subscript_expression" => {}
                kind => {
                    let value = if ["object_pattern", "as_pattern_target"].contains(&kind) {
                        value
                    } else {
                        Value::Unknown
                    };
                    pending.extend(children(target).into_iter().map(|it| (it, value.clone())));
                }
            }
        }
    }

    fn repeat(&mut self, target: Node<'_>, items: &Value, body: Option<Node<'_>>) {
        // In `for name, value in os.environ.items()`, the second may be any secret.
        let secret = target.named_child(1).filter(|_| *items == Value::Environment);
        let items = match items {
            Value::List(items) if (1..=MAX_ROUNDS).contains(&items.len()) => items,
            _ => &[Value::Unknown][..],
        };
        for item in items {
            self.bind(target, item);
            secret.into_iter().for_each(|target| self.bind(target, &Value::Secret));
            body.into_iter().for_each(|body| _ = self.value(body));
        }
    }

    /// A function's body is read where it stands, and its parameters are not known.
    fn function(&mut self, node: Node<'_>, parameters: Node<'_>) {
        field(node, &["name"]).into_iter().for_each(|name| self.bind(name, &Value::Unknown));
        self.visits += self.variables.len() / 16;
        let outer = self.variables.clone();
        self.bind(parameters, &Value::Unknown);
        self.value_of(node, &["body"]);
        self.variables = outer;
    }

    fn import(&mut self, node: Node<'_>) {
        let from = field(node, &["module_name", "source"]);
        let module =
            from.map(|from| self.language.module(self.source(from).trim_matches(['"', '\''])));
        let mut pending = children(node);
        while let Some(part) = pending.pop() {
            let imported = field(part, &["name"]).unwrap_or(part);
            let name = self.source(imported);
            let local = field(part, &["alias"]).map_or(name, |alias| self.source(alias));
            let value = match (part.kind(), &module) {
                _ if Some(part) == from => continue,
                ("identifier", Some(module)) => module.clone(),
                ("dotted_name" | "aliased_import" | "import_specifier", Some(module)) => {
                    calls::member(&self.call, module, name)
                }
                ("dotted_name" | "aliased_import", None) => self.language.module(name),
                _ => {
                    pending.extend(children(part));
                    continue;
                }
            };
            self.variables.insert(local, value);
        }
    }

    fn string(&mut self, node: Node<'_>) -> Value {
        let mut parts = Vec::new();
        for part in children(node) {
            let text = self.source(part);
            // The shell, Ruby, Perl or PHP may interpolate here, so the real text is not known.
            let is_filled = (self.code.known().is_none() || self.language == Language::Other)
                && (text.contains(['$', '`']) || text.contains("#{"));
            parts.push(match part.kind() {
                "string_start" | "string_end" => continue,
                "interpolation" | "template_substitution" => self.value(part),
                _ if is_filled => Value::Unknown,
                _ => unescape(text).map_or(Value::Unknown, |text| Value::of_text(&text)),
            });
        }
        Value::concatenated(&parts)
    }

    fn operation(&mut self, node: Node<'_>) -> Value {
        // `a + b + c` nests to the left, and a long text may be made of hundreds of parts.
        let mut chain = vec![node];
        while let Some(left) =
            chain.last().and_then(|it| field(*it, &["left"])).filter(|it| it.kind() == node.kind())
        {
            chain.push(left);
        }
        let mut value = self.value_of(chain[chain.len() - 1], &["left"]);
        for link in chain.into_iter().rev() {
            let sides = [value, self.value_of(link, &["right"])];
            value = match field(link, &["operator"]).map(|operator| operator.kind()) {
                Some("+") => Value::concatenated(&sides),
                Some("/") => Value::joined(&sides, true).into_path(),
                _ => Value::Unknown,
            };
        }
        value
    }

    /// A keyword argument, or a member of an object. Anything else has no name.
    fn member(&mut self, node: Node<'_>) -> (String, Value) {
        match (node.kind(), field(node, &["name", "key"])) {
            ("pair" | "keyword_argument", Some(key)) => {
                (self.source(key).trim_matches(['"', '\'']).into(), self.value_of(node, &["value"]))
            }
            _ => (String::new(), self.value(node)),
        }
    }

    fn invoke(&mut self, node: Node<'_>) -> Value {
        let Some(function) = field(node, &["function"]) else { return Value::Unknown };
        let method = field(function, &["attribute", "property"]).map(|name| self.source(name));
        let receiver = self.value_of(function, &["object"]);
        let mut arguments = Arguments::default();
        let callee = match (method, &receiver) {
            (Some(method), Value::Path(_)) => {
                arguments.positional.push(receiver.clone());
                Value::Name(format!("path.{method}").into())
            }
            (Some(method), Value::Environment) => {
                Value::Name(format!("os.environ.{method}").into())
            }
            (Some(method), _) => calls::member(&self.call, &receiver, method),
            (None, _) if field(function, &["object"]).is_some() => Value::Unknown,
            (None, _) => self.value(function),
        };
        let given = match field(node, &["arguments"]) {
            Some(list) if ["arguments", "argument_list"].contains(&list.kind()) => children(list),
            only => Vec::from_iter(only),
        };
        // `["a", "b"].forEach(name => ...)` is a loop. `.then(value => ...)` is a loop of one
        // round.
        if let (Some(method @ ("forEach" | "map" | "then")), [callback]) = (method, &given[..])
            && let Some(parameters) = field(*callback, &["parameter", "parameters"])
        {
            let first = parameters.named_child(0).unwrap_or(parameters);
            let items = if method == "then" { Value::List([receiver].into()) } else { receiver };
            self.repeat(first, &items, field(*callback, &["body"]));
            return Value::Unknown;
        }
        given.into_iter().for_each(|argument| arguments.add(self.member(argument)));
        match (callee, method, receiver) {
            (Value::Name(name), ..) => {
                calls::invoke(&mut self.call, self.language, &name, &arguments)
            }
            (_, Some("execute" | "executescript"), Value::Database(file)) => {
                let statement = arguments.positional.first().unwrap_or(&Value::Unknown);
                calls::execute(&mut self.call, file.as_deref(), statement);
                Value::Unknown
            }
            (_, Some("split"), Value::Text(text)) if arguments.positional.is_empty() => {
                Value::List(text.split_whitespace().map(Value::of_text).collect())
            }
            (_, Some(method), receiver) if lists::PLAIN_METHODS.holds(method) => receiver,
            _ => Value::Unknown,
        }
    }
}

/// `None` if `text` has a rare escape.
fn unescape(text: &str) -> Option<String> {
    encodings::unescape(&text.replace("\\'", "'").replace("\\\"", "\""))
}
