//! A loopback HTTP server that can also hang up in the middle of a reply.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

pub struct Server {
    pub url: String,
    is_over: Arc<AtomicBool>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    /// As it was sent, with no query.
    pub path: String,
    pub query: BTreeMap<String, String>,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub text: String,
    pub body: Value,
}

#[derive(Default)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// Null is sent as nothing at all.
    pub body: Value,
    /// Only half of the body is sent.
    pub is_cut: bool,
}

impl Server {
    pub fn start(answer: impl Fn(&Call) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let is_over = Arc::new(AtomicBool::new(false));
        let stop = is_over.clone();
        thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !stop.load(Ordering::SeqCst)) {
                // A client that is killed in mid-request is no fault of the server's.
                let _ = stream.and_then(|stream| answer(&Call::read(&stream)?).write(&stream));
            }
        });
        Self { url, is_over }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.url.trim_start_matches("http://"));
    }
}

impl Call {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let words: Vec<_> = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').collect();
        let (path, query) = words[1].split_once('?').unwrap_or((words[1], ""));
        let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let headers = head.iter().filter_map(|line| line.split_once(": "));
        let headers: BTreeMap<_, _> =
            headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
        let text = io::read_to_string(reader.take(length))?;
        Ok(Self {
            method: words[0].to_owned(),
            path: path.to_owned(),
            query: pairs.map(|(name, value)| (decode(name), decode(value))).collect(),
            headers,
            body: serde_json::from_str(&text).unwrap_or_default(),
            text,
        })
    }

    pub fn number(&self, parameter: &str) -> Option<usize> {
        self.query.get(parameter).map(|value| value.parse().unwrap())
    }

    /// Appends the exchange to the file that `FIREGATE_TRAFFIC` names, for `.ci/steps/apis`.
    pub fn record(&self, answer: &Answer) {
        let Some(file) = env::var_os("FIREGATE_TRAFFIC") else { return };
        let line = json!({
            "method": self.method, "path": self.path, "query": self.query, "body": self.body,
            "status": answer.status, "reply": answer.body,
        });
        let mut file = File::options().create(true).append(true).open(file).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

impl Answer {
    pub fn of(status: u16, body: Value) -> Self {
        Self { status, body, ..Self::default() }
    }

    pub fn ok(body: Value) -> Self {
        Self::of(200, body)
    }

    pub fn with(mut self, header: &'static str, value: impl ToString) -> Self {
        self.headers.push((header, value.to_string()));
        self
    }

    fn write(&self, mut stream: &TcpStream) -> io::Result<()> {
        let body = if self.body.is_null() { String::new() } else { self.body.to_string() };
        let mut head = format!("HTTP/1.1 {} Status\r\nConnection: close\r\n", self.status);
        for (name, value) in
            self.headers.iter().chain([&("Content-Length", body.len().to_string())])
        {
            head += &format!("{name}: {value}\r\n");
        }
        let sent = &body.as_bytes()[..if self.is_cut { body.len() / 2 } else { body.len() }];
        stream.write_all(&[head.as_bytes(), b"\r\n", sent].concat())
    }
}
