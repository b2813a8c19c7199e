//! An HTTP server on a free loopback port, which records its requests and can misbehave.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The body as JSON, or null.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let (method, rest) = first.split_once(' ')?;
        let headers = lines.filter_map(|line| line.split_once(':').map(|(key, text)| (key.into(), text.trim().into())));
        let (method, path) = (method.to_owned(), rest.split_once(' ')?.0.to_owned());
        let mut request = Self { method, path, headers: headers.collect(), body: Vec::new() };
        request.body = vec![0; request.header("content-length").unwrap_or("0").parse().ok()?];
        reader.read_exact(&mut request.body).ok()?;
        Some(request)
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delivery: Delivery,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Delivery {
    Whole,
    Half,
    Never,
}

impl Response {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), delivery: Delivery::Whole }
    }

    /// Says nothing until the client hangs up.
    pub fn silence() -> Self {
        Self { delivery: Delivery::Never, ..Self::new(200, "") }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Promises the whole body, and hangs up after half.
    pub fn cut_short(self) -> Self {
        Self { delivery: Delivery::Half, ..self }
    }

    fn write(&self, mut stream: &TcpStream) -> std::io::Result<()> {
        if self.delivery == Delivery::Never {
            return std::io::copy(&mut stream, &mut std::io::sink()).map(drop);
        }
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (status, length) = (self.status, self.body.len());
        let head = format!("HTTP/1.1 {status} Mock\r\ncontent-length: {length}\r\nconnection: close\r\n{headers}\r\n");
        let sent = if self.delivery == Delivery::Half { length / 2 } else { length };
        stream.write_all(&[head.as_bytes(), &self.body[..sent]].concat())
    }
}

/// Stops listening when it is dropped.
pub struct Server {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    stopped: Arc<AtomicBool>,
    listener: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Response + Send + 'static) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        let mut server = Self { address, requests: Arc::default(), stopped: Arc::default(), listener: None };
        let (requests, stopped) = (server.requests.clone(), server.stopped.clone());
        server.listener = Some(thread::spawn(move || {
            for stream in socket.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                let Some(request) = Request::read(&stream) else { continue };
                requests.lock().unwrap().push(request.clone());
                let response = answer(&request);
                // A response that never ends must not hold up the next request.
                thread::spawn(move || drop(response.write(&stream)));
            }
        }));
        server
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // A connection wakes the listener, which then sees the flag.
        if let (Ok(_connection), Some(listener)) = (TcpStream::connect(self.address), self.listener.take()) {
            let _ = listener.join();
        }
    }
}
