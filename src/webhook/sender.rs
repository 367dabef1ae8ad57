//! One signed request, by the Standard Webhooks scheme.

use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use uuid::Uuid;

use super::event::Message;
use crate::http::{Client, Request, host_of};
use crate::os::{read_if_present, variable};
use crate::policy::settings::WebhookSettings;
use crate::store::{Store, write_atomically};

/// Marks a secret whose rest is the key in Base64.
const SECRET_PREFIX: &str = "whsec_";

pub struct Sender {
    http: Client,
    /// Whoever has it can post, so only its host is ever shown.
    url: String,
    settings: WebhookSettings,
    store: Store,
}

/// An address as it may be shown.
pub fn redacted(url: &str) -> String {
    format!("{}/[hidden]", host_of(url).unwrap_or_default())
}

/// No setting is quoted back in a message: people paste the secret itself there.
fn variable_named_by(key: &str, name: &str) -> anyhow::Result<String> {
    let value = variable(name).map(|value| value.trim().to_owned());
    value.with_context(|| format!("the variable that `[webhook] {key}` names is empty: set it"))
}

impl Sender {
    /// Checks the settings. Nothing is sent or written.
    pub fn new(store: &Store, settings: &WebhookSettings) -> anyhow::Result<Self> {
        let url = match &settings.url_env {
            Some(name) => variable_named_by("url_env", name)?,
            None => settings.url.clone().context("no webhook is set: set `[webhook] url`")?,
        };
        if let Some(name) = &settings.secret_env {
            variable_named_by("secret_env", name)?;
        }
        // The short parts of an address, such as `api`, are no secret and are common in messages.
        let parts = url.splitn(4, '/').nth(3).unwrap_or_default().split(['/', '?', '&', '=']);
        let http = Client::new("the webhook", &url, None)?;
        let http = parts.filter(|part| part.len() > 3).fold(http, |http, part| http.hiding(part));
        Ok(Self { http, url, settings: settings.clone(), store: store.clone() })
    }

    /// Where it sends, and where the key that it signs with is.
    pub fn describe(&self) -> String {
        let key = match self.settings.secret_env {
            Some(_) => "the variable that `secret_env` names".to_owned(),
            None => self.key_file().display().to_string(),
        };
        format!("{}, signed with the secret in {key}", redacted(&self.url))
    }

    pub(super) fn send(&self, message: &Message) -> anyhow::Result<()> {
        let body = serde_json::to_string(message)?;
        // The time of this try, so that a receiver which refuses old requests takes a replay.
        let now = UNIX_EPOCH.elapsed()?.as_secs();
        let mut signer = Hmac::<Sha256>::new_from_slice(&self.key()?)?;
        signer.update(format!("{}.{now}.{body}", message.id).as_bytes());
        let signature = BASE64_STANDARD.encode(signer.finalize().into_bytes());
        let request = Request::post(&self.url, body)
            .header("webhook-id", &message.id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", format!("v1,{signature}"));
        self.http.send(&request).map(drop)
    }

    fn key(&self) -> anyhow::Result<Vec<u8>> {
        let secret = match &self.settings.secret_env {
            Some(name) => variable_named_by("secret_env", name)?,
            None => self.stored_secret()?,
        };
        let Some(encoded) = secret.strip_prefix(SECRET_PREFIX) else { return Ok(secret.into()) };
        let key = BASE64_STANDARD.decode(encoded).unwrap_or_default();
        ensure!(!key.is_empty(), "the webhook's secret is not Base64 after whsec_: copy it again");
        Ok(key)
    }

    fn key_file(&self) -> PathBuf {
        self.store.dir().join("webhook.key")
    }

    /// The repository's own secret, which is made on first use.
    fn stored_secret(&self) -> anyhow::Result<String> {
        let _held = self.store.lock("webhook-key")?;
        if let Some(bytes) = read_if_present(&self.key_file())? {
            return Ok(String::from_utf8_lossy(&bytes).trim().to_owned());
        }
        let random = [Uuid::new_v4().into_bytes(), Uuid::new_v4().into_bytes()].concat();
        let secret = format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(random));
        write_atomically(&self.key_file(), format!("{secret}\n").as_bytes(), 0o600)?;
        Ok(secret)
    }
}
