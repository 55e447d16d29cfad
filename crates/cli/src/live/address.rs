//! URLs that users give. A key can sit in a URL's user name, path or query, so none is printed whole.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use hyper::Uri;

#[derive(Clone)]
pub struct Address(Uri);

impl Address {
    /// Not an option's own parser, because clap repeats a value that it refuses.
    pub fn parse(text: &str) -> Result<Self> {
        const EXPECTED: &str = "expected a URL that starts with http:// or https://";
        let uri: Uri = text.trim().parse().ok().context(EXPECTED)?;
        let (Some("http" | "https"), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            bail!(EXPECTED)
        };
        ensure!(
            !authority.as_str().contains('@'),
            "a user name or password in the URL would not be sent; use an Authorization header"
        );
        // Otherwise a mistyped port would count as the default one.
        let has_good_port = authority.port_u16().is_some() || authority.as_str() == authority.host();
        ensure!(has_good_port && !authority.host().is_empty(), "the URL's host or port cannot be read");
        Ok(Self(uri))
    }

    pub fn uri(&self) -> &Uri {
        &self.0
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    /// Scheme, host and port.
    pub fn origin(&self) -> String {
        let authority = self.0.authority().map_or("", |authority| authority.as_str());
        format!("{}://{}", self.0.scheme_str().unwrap_or_default(), authority.to_lowercase())
    }

    /// Its path, with no slash at the end.
    pub fn base_path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    /// A request's path below this one's, with both queries. The host is always this one's.
    pub fn join(&self, request: &Uri) -> Result<Uri> {
        // `OPTIONS *` addresses the server and not a resource, so it has no path to join (RFC 9112, 3.2.4).
        if request.path() == "*" {
            let mut parts = self.0.clone().into_parts();
            parts.path_and_query = request.path_and_query().cloned();
            return Ok(Uri::from_parts(parts)?);
        }
        let queries: Vec<&str> = [self.0.query(), request.query()].into_iter().flatten().collect();
        let query = if queries.is_empty() { String::new() } else { format!("?{}", queries.join("&")) };
        let path = request.path().strip_prefix('/').unwrap_or_default();
        Ok(format!("{}{}/{path}{query}", self.origin(), self.base_path()).parse()?)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.origin(), masked_path(self.base_path()))
    }
}

/// Keeps the parts that are short plain words, such as `v1` and `completions`, and puts `*` for the rest.
pub fn masked_path(path: &str) -> String {
    let is_plain = |part: &str| {
        part.len() <= 16
            && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.'))
            && part.bytes().filter(u8::is_ascii_digit).count() <= 2
    };
    path.split('/').take(16).map(|part| if is_plain(part) { part } else { "*" }).collect::<Vec<_>>().join("/")
}
