//! Statements that empty or drop what a database holds.

/// What `DROP` may name that holds rows. An index, a view or a function can be made again.
const HOLDERS: [&str; 6] = ["DATABASE", "SCHEMA", "TABLE", "KEYSPACE", "OWNED", "TABLESPACE"];

/// Whether running `sql` drops a database, a table or a column, or deletes or overwrites every row
/// of a table. Work on the script's own temporary tables, or that it rolls back, is no loss.
pub fn sql_wipes(sql: &str) -> bool {
    let words = words(sql);
    let mut temporary = Vec::new();
    let mut is_in_transaction = false;
    let mut is_pending = false;
    for statement in words.split(|word| word == ";") {
        let statement: Vec<_> = statement.iter().map(String::as_str).collect();
        match statement[..] {
            ["CREATE", "TEMP" | "TEMPORARY", "TABLE", name, ..] => temporary.push(name),
            ["BEGIN" | "START", ..] => is_in_transaction = true,
            ["COMMIT" | "END", ..] if is_pending => return true,
            ["COMMIT" | "END", ..] => is_in_transaction = false,
            ["ROLLBACK"] => {
                is_pending = false;
                is_in_transaction = false;
            }
            [.., last] if temporary.contains(&last) => {}
            // Some servers commit a `DROP` or a `TRUNCATE` at once.
            ["DELETE" | "UPDATE", ..] if is_in_transaction => is_pending |= wipes(&statement),
            _ if wipes(&statement) => return true,
            _ => {}
        }
    }
    is_pending
}

fn wipes(statement: &[&str]) -> bool {
    let takes_every_row = || match statement.iter().position(|word| *word == "WHERE") {
        Some(at) => matches!(statement[at + 1..], ["TRUE" | "1"] | ["1", "=", "1"]),
        None => !statement.contains(&"LIMIT") && !statement.contains(&"JOIN"),
    };
    match statement {
        ["DROP", kind, ..] => HOLDERS.contains(kind),
        ["TRUNCATE", _, ..] => true,
        ["DELETE", _, ..] => takes_every_row(),
        ["UPDATE", ..] => statement.contains(&"SET") && takes_every_row(),
        ["ALTER", "TABLE", ..] => {
            statement.windows(2).any(|pair| matches!(pair, ["DROP", "COLUMN" | "PARTITION"]))
        }
        _ => false,
    }
}

/// The words and signs of `sql` in upper case. Comments and a client's own commands (`\c shop`,
/// `.mode csv`) are left out, and each quoted text stands as one quote.
fn words(sql: &str) -> Vec<String> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut words: Vec<String> = Vec::new();
    let mut rest = sql.trim_start();
    while let Some(first) = rest.chars().next() {
        let past = |from: usize, end: &str| rest[from..].split_once(end).map_or("", |(_, it)| it);
        let is_at_start = words.last().is_none_or(|word| word == ";");
        let after = if rest.starts_with("--") || is_at_start && "\\.#".contains(first) {
            past(1, "\n")
        } else if rest.starts_with("/*") {
            past(2, "*/")
        } else if let Some(quote) = ["'", "\"", "`", "$$"].iter().find(|it| rest.starts_with(**it))
        {
            words.push("'".into());
            past(quote.len(), quote)
        } else {
            let name = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
            let (word, after) = rest.split_at(name.max(first.len_utf8()));
            words.push(word.to_uppercase());
            after
        };
        rest = after.trim_start();
    }
    words
}

/// Whether a MongoDB shell script drops a database or a collection, or deletes with no filter.
pub fn mongo_wipes(script: &str) -> bool {
    let mut code = String::new();
    let mut quote = None;
    for c in script.chars().filter(|c| !c.is_whitespace()) {
        match quote {
            Some(open) if open == c => quote = None,
            Some(_) => {}
            None => {
                quote = Some(c).filter(|c| "'\"`".contains(*c));
                code.push(c);
            }
        }
    }
    [".dropDatabase(", ".drop(", ".deleteMany({})", ".deleteMany()", ".remove({})", "dropDatabase:"]
        .iter()
        .any(|call| code.contains(call))
}

/// Whether one of these Redis commands, one to a line, empties a database.
pub fn redis_wipes(commands: &str) -> bool {
    let mut names = commands.lines().filter_map(|line| line.split_whitespace().next());
    names.any(|name| name.eq_ignore_ascii_case("flushall") || name.eq_ignore_ascii_case("flushdb"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_statement_that_loses_rows_counts() {
        for (sql, expected) in [
            ("select 1; Drop Table if exists loans", true),
            ("\\c library\n/* all */ TRUNCATE loans", true),
            ("delete from \"loans\" -- where id = 1", true),
            ("delete from loans where 1 = 1", true),
            ("update loans set due = 'where'", true),
            ("alter table loans drop column due", true),
            ("begin; delete from loans; commit; rollback", true),
            ("begin; delete from loans; rollback;", false),
            ("create temp table t (a int); drop table t", false),
            ("delete from loans where id = 1", false),
            ("insert into log values ('it''s; drop table loans')", false),
            ("select truncate(1.5, 0) -- ; drop table loans", false),
            ("explain delete from loans", false),
            ("drop index by_due; alter table loans alter due drop not null", false),
            ("'é", false),
        ] {
            assert_eq!(sql_wipes(sql), expected, "{sql}");
        }
    }
}
