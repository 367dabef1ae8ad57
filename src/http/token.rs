//! A credential, with the header that carries it.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::os;

/// It has no `Debug`, so that it cannot slip into a message.
pub struct Token {
    secret: String,
    /// Where it came from, for the person who must replace it.
    pub(super) source: String,
    pub(super) header: &'static str,
    /// What stands before the secret in the header.
    scheme: &'static str,
    /// The account, where the service wants it beside the secret.
    user: Option<String>,
}

impl Token {
    /// A bearer token; `None` if `secret` is blank.
    pub fn new(secret: &str, source: &str) -> Option<Self> {
        let secret = Some(secret.trim()).filter(|secret| !secret.is_empty())?;
        Some(Self {
            secret: secret.to_owned(),
            source: source.to_owned(),
            header: "Authorization",
            scheme: "Bearer ",
            user: None,
        })
    }

    pub fn from_variable(name: &str) -> Option<Self> {
        Self::new(&os::variable(name)?, name)
    }

    pub fn starts_with(&self, prefix: &str) -> bool {
        self.secret.starts_with(prefix)
    }

    /// The same, sent as `HEADER: SCHEMEsecret`.
    pub fn sent_as(self, header: &'static str, scheme: &'static str) -> Self {
        Self { header, scheme, ..self }
    }

    /// The same, as the password of `user` if there is one.
    pub fn of_user(self, user: Option<String>) -> Self {
        let scheme = if user.is_some() { "Basic " } else { self.scheme };
        Self { user, scheme, ..self }
    }

    pub(super) fn header_value(&self) -> String {
        [self.scheme, &self.as_sent()].concat()
    }

    /// Each form in which a service could echo it.
    pub(super) fn spellings(&self) -> [String; 2] {
        [self.as_sent(), self.secret.clone()]
    }

    fn as_sent(&self) -> String {
        match &self.user {
            Some(user) => BASE64_STANDARD.encode(format!("{}:{}", user.trim(), self.secret)),
            None => self.secret.clone(),
        }
    }
}
