//! The HTTP client that the proxy, the drill and `probe` share. It follows no redirect and retries nothing.

use std::error::Error;
use std::time::Duration;

use anyhow::{Context, Result};
use http_body_util::Full;
use hyper::body::{Body, Bytes};
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, Request};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use retry_storm_formats::headers::Hints;

use super::address::Address;
use super::clock::unix_now_s;

pub type Client<B> = hyper_util::client::legacy::Client<HttpsConnector<HttpConnector>, B>;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// It trusts the system's certificates, or those in `SSL_CERT_FILE`.
pub fn client<B: Body<Data: Send> + Send>(address: &Address) -> Result<Client<B>> {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum exchange, but the other provider needs a long C build"
    )]
    let tls = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()?;
    let tls = if address.is_https() {
        tls.with_native_roots().context("found no root certificates; name a file of them in SSL_CERT_FILE")?
    } else {
        tls.with_root_certificates(rustls::RootCertStore::empty())
    };
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
    let connector = connector.https_or_http().enable_http1().wrap_connector(tcp);
    let mut builder = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
    Ok(builder.pool_timer(TokioTimer::new()).build(connector))
}

/// The innermost cause, such as "Connection refused". It never holds the URL.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

pub fn hints(headers: &HeaderMap) -> Hints {
    let readable = headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
    Hints::read(&readable.collect::<Vec<_>>(), Some(unix_now_s()))
}

#[derive(clap::Args)]
#[command(next_help_heading = "The request")]
pub struct RequestArgs {
    /// Default GET, or POST with --data
    #[arg(long, short = 'X', value_name = "METHOD")]
    method: Option<String>,
    /// A header to send, which is never printed or logged
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// The body, sent as JSON unless a header says otherwise
    #[arg(long, short = 'd', value_name = "TEXT")]
    data: Option<String>,
}

impl RequestArgs {
    /// Whether there is a header or a body, neither of which may be printed.
    pub fn has_private_values(&self) -> bool {
        !self.header.is_empty() || self.data.is_some()
    }

    /// The method, if the options settle it.
    pub fn method(&self) -> Result<Option<Method>> {
        let named = self.method.as_ref().map(|name| name.to_uppercase().parse().context("--method"));
        Ok(named.transpose()?.or(self.data.as_ref().map(|_| Method::POST)))
    }

    pub fn request(&self, address: &Address, usual: Method) -> Result<Request<Full<Bytes>>> {
        let mut request = Request::new(Full::from(self.data.clone().unwrap_or_default()));
        *request.method_mut() = self.method()?.unwrap_or(usual);
        *request.uri_mut() = address.uri().clone();
        let headers = request.headers_mut();
        for (number, line) in (1..).zip(&self.header) {
            let parse = |(name, value): (&str, &str)| {
                Some((name.trim().parse::<HeaderName>().ok()?, value.trim().parse::<HeaderValue>().ok()?))
            };
            let pair = line.split_once(':').and_then(parse);
            let (name, value) =
                pair.with_context(|| format!("--header number {number} is not `Name: value` on one line"))?;
            headers.append(name, value);
        }
        let agent = HeaderValue::from_static(concat!("retry-storm-lab/", env!("CARGO_PKG_VERSION")));
        headers.entry(header::USER_AGENT).or_insert(agent);
        if self.data.is_some() {
            headers.entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
        }
        Ok(request)
    }
}
