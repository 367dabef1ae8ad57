//! GraphQL over the HTTP client: named operations, cursors, and errors that come with status 200.

use anyhow::Context;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::http::{Client, Request, retrying};

/// The comment above an operation that names the permission which it takes.
const NEEDS: &str = "# Needs ";

/// What an error's type, code or message may hold, and the HTTP status that it then stands for.
const SIGNS: [(u16, &[&str]); 5] = [
    (429, &["ratelimit"]),
    (401, &["authenticationerror"]),
    (404, &["notfound"]),
    (403, &["forbidden", "insufficientscopes", "notaccessibleby"]),
    (500, &["internalerror", "internalservererror", "networkerror", "timeout", "wentwrong"]),
];

/// An older server lacks a field that the operation names.
#[derive(Debug, thiserror::Error)]
#[error("{0}; the server may be too old for this")]
pub struct NoSuchField(String);

/// One page of a list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    /// GitHub puts a null where the token may not see an item.
    nodes: Vec<Option<T>>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The whole list, if it fits this page.
    pub fn whole(self) -> Option<Vec<T>> {
        (!self.page_info.has_next_page).then(|| self.nodes.into_iter().flatten().collect())
    }
}

pub struct GraphQl {
    pub http: Client,
    pub url: String,
    /// The operations, with a blank line between them.
    pub document: &'static str,
    /// The fields that callers can do without. Where the token may not read one, it is null.
    pub optional: &'static [&'static str],
}

impl GraphQl {
    /// Runs an operation that is safe to repeat, and reads the value at `pointer` in its data.
    pub fn ask<T: DeserializeOwned>(
        &self,
        operation: &str,
        variables: &Value,
        pointer: &str,
    ) -> anyhow::Result<T> {
        retrying(|| self.ask_once(operation, variables, pointer))
    }

    pub fn ask_once<T: DeserializeOwned>(
        &self,
        operation: &str,
        variables: &Value,
        pointer: &str,
    ) -> anyhow::Result<T> {
        self.read(&self.request(operation, variables)?, pointer)
    }

    /// Every item of the list at `pointer`, which is empty if something on the way there is null.
    pub fn list<T: DeserializeOwned>(
        &self,
        operation: &str,
        variables: Value,
        pointer: &str,
    ) -> anyhow::Result<Vec<T>> {
        self.http.pages(self.request(operation, &variables)?, |request| {
            let Some(Page { nodes, page_info }) = self.read(request, pointer)? else {
                return Ok((Vec::new(), None));
            };
            let mut variables = variables.clone();
            variables["after"] = page_info.end_cursor.into();
            let next = page_info.has_next_page.then(|| self.request(operation, &variables));
            Ok((nodes.into_iter().flatten().collect(), next.transpose()?))
        })
    }

    fn request(&self, operation: &str, variables: &Value) -> anyhow::Result<Request> {
        let mut parts = self.document.split("\n\n").map(|paragraph| {
            let commented = paragraph.strip_prefix(NEEDS).and_then(|rest| rest.split_once('\n'));
            commented.unwrap_or(("", paragraph))
        });
        let (needs, query) = parts
            .find(|(_, query)| query.split([' ', '(']).nth(1) == Some(operation))
            .with_context(|| format!("no operation {operation}"))?;
        let body = json!({"query": query, "operationName": operation, "variables": variables});
        Ok(Request::post(&self.url, body).needs(needs))
    }

    /// Errors come beside partial data, which must not be used.
    fn read<T: DeserializeOwned>(&self, request: &Request, pointer: &str) -> anyhow::Result<T> {
        let mut reply = self.http.exchange(request)?;
        let errors = reply.body["errors"].as_array().into_iter().flatten();
        let errors: Vec<_> = errors.filter(|error| !self.is_about_optional_field(error)).collect();
        if reply.status == 200 && errors.is_empty() {
            let Some(data) = reply.body.get_mut("data").filter(|data| data.is_object()) else {
                return Err(self.http.transient("gave an empty answer", None));
            };
            return self.http.read(take(data, pointer).unwrap_or_default());
        }
        let signs = errors.into_iter().chain([&reply.body]).flat_map(|error| {
            let more = &error["extensions"];
            [&error["type"], &error["message"], &more["code"], &more["type"]]
        });
        let signs: Vec<_> = signs.filter_map(Value::as_str).collect();
        let signs = signs.join("|").to_lowercase().replace([' ', '_'], "");
        let meant = SIGNS.iter().find(|(_, words)| words.iter().any(|word| signs.contains(word)));
        let status = match reply.status {
            200 | 400 | 403 => meant.map_or(reply.status, |(status, _)| *status),
            status => status,
        };
        let failure = self.http.failure(status, request, &reply);
        Err(if signs.contains("undefinedfield") {
            NoSuchField(failure.to_string()).into()
        } else {
            failure
        })
    }

    fn is_about_optional_field(&self, error: &Value) -> bool {
        let field = error["path"].as_array().and_then(|path| path.last()?.as_str());
        error["type"] == "FORBIDDEN" && field.is_some_and(|field| self.optional.contains(&field))
    }
}

/// The value at a JSON pointer, in which `*` is the first item of a list that has the rest.
fn take(data: &mut Value, pointer: &str) -> Option<Value> {
    let Some((list, rest)) = pointer.split_once("/*") else {
        return data.pointer_mut(pointer).map(Value::take);
    };
    data.pointer_mut(list)?.as_array_mut()?.iter_mut().find_map(|item| take(item, rest))
}
